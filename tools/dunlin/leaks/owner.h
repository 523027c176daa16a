// Whose memory a native site's is. The JVM allocates for itself, but also for the application.
#ifndef DUNLIN_TOOLS_DUNLIN_LEAKS_OWNER_H
#define DUNLIN_TOOLS_DUNLIN_LEAKS_OWNER_H

#include "agent/profile/model.h"

enum owner {
  OWNER_APPLICATION,
  OWNER_METASPACE,
  OWNER_CODE,
  OWNER_STACKS,
  OWNER_COMPILER,
  OWNER_GC,
  OWNER_JVM,          // for some other use
  OWNER_JVM_MAPPING,  // in a libjvm without symbols, where it may be metaspace or code
  OWNERS,
  OWNER_ON_BEHALF = OWNERS,  // within a stack only: the JVM, serving the application
};

// What a frame says by itself, which is worked out once for all stacks.
struct owner_hint {
  enum { HINT_NONE, HINT_SETS, HINT_IS_JVM } kind;
  enum owner owner;
};

struct owner_hint owner_hint(const struct function *function, enum frame_kind kind);

// Goes down a stack from its root, which is the application's, to the allocating function's caller.
enum owner owner_after(enum owner caller, struct owner_hint hint);

// The site's owner, from that caller's.
enum owner owner_of_site(enum owner caller, struct text allocating_function);

// Whether it reserves addresses that take memory only as they are touched.
bool is_mapping_function(struct text allocating_function);

bool is_thread_function(struct text allocating_function);

#endif
