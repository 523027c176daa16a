// A page's threads, which are grouped ever further when there is no room for each.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_THREADS_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_THREADS_H

#include "tools/dunlin/query/symbols.h"

enum thread_detail {
  THREADS_EACH,
  THREADS_BY_POOL,      // names that differ only in their numbers are one
  THREADS_ACROSS_JVMS,  // and so are those of different JVMs
  THREADS_BUSIEST,      // and the rest, with all that come later, are OTHER_THREADS
};

enum { OTHER_THREADS = 0 };

// A thread is a symbol, whose descriptor is its JVM's name.
struct threads {
  struct symbols symbols;
  enum thread_detail detail;
  struct id_map busiest;  // by the hash of a name
};

struct threads threads_create(void);
void threads_release(struct threads *threads);

uint32_t threads_find(struct threads *threads, struct text name, struct text jvm);

// Goes on to the next detail, or stays at the last, which keeps the `most` with the highest
// `weights`. Gives the new id for each old one. Free that.
uint32_t *threads_group(struct threads *threads, const double *weights, size_t most);

#endif
