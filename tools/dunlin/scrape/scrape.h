// The profiles under /debug/pprof, as Go's own runtime gives them.
#ifndef DUNLIN_TOOLS_DUNLIN_SCRAPE_SCRAPE_H
#define DUNLIN_TOOLS_DUNLIN_SCRAPE_SCRAPE_H

#include <stdio.h>

#include "tools/dunlin/follow/roster.h"
#include "tools/dunlin/query/scope.h"

struct scrape_kind;

// For the last part of a path, such as `allocs`. NULL when there is no such profile.
const struct scrape_kind *scrape_kind_named(const char *name);

// The names, to a NULL.
extern const char *const scrape_names[];

struct scrape {
  const struct scrape_kind *kind;
  uint64_t asked_ns;   // when the request came, since the Unix epoch
  uint64_t length_ns;  // `seconds`, or 0 when it was not given
  struct scope scope;  // only its JVMs, services and labels count, within those that are served
};

// The totals that cumulative profiles need. It holds nothing for a kind that nobody asks for.
struct scrapes;

// `served` outlives it.
struct scrapes *scrapes_create(const struct scope *served);
void scrapes_free(struct scrapes *scrapes);

// Works for a few milliseconds at most, or on one segment. True while there is more to do at once.
// Otherwise call it each second.
bool scrapes_follow(struct scrapes *scrapes, const struct roster *roster);

// Whether the profile can be written now. Ask until it is, and follow in between.
bool scrapes_prepare(struct scrapes *scrapes, const struct scrape *scrape,
                     const struct roster *roster);

// Writes gzipped pprof, which may be empty, or says why not. It may take long, and spoils
// `scrapes`, so it is for a child process.
enum status scrapes_write(struct scrapes *scrapes, const struct scrape *scrape, FILE *out);

#endif
