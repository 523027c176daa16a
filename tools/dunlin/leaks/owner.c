#include "tools/dunlin/leaks/owner.h"

#include "tools/dunlin/query/pattern.h"

// The innermost match counts.
static const struct {
  const char *pattern;
  enum owner owner;
} jvm_functions[] = {
    {"Unsafe_AllocateMemory*", OWNER_ON_BEHALF},
    {"Unsafe_ReallocateMemory*", OWNER_ON_BEHALF},
    {"jni_Get*ArrayElements", OWNER_ON_BEHALF},
    {"jni_GetString*", OWNER_ON_BEHALF},
    {"jni_New*GlobalRef", OWNER_ON_BEHALF},
    {"*etaspace*::*", OWNER_METASPACE},
    {"VirtualSpaceList::*", OWNER_METASPACE},
    {"CodeHeap::*", OWNER_CODE},
    {"CompileBroker::*", OWNER_COMPILER},
    {"Compile::*", OWNER_COMPILER},
    {"Compilation::*", OWNER_COMPILER},
    {"G1*", OWNER_GC},
    {"PS*", OWNER_GC},
    {"Z*::*", OWNER_GC},
    {"X*::*", OWNER_GC},
    {"Shenandoah*", OWNER_GC},
    {"CardTable*", OWNER_GC},
    {"ConcurrentGCThread::*", OWNER_GC},
    {"GCTaskThread::*", OWNER_GC},
    {"GangWorker::*", OWNER_GC},
    {"WorkerThread::*", OWNER_GC},
    {"*CollectedHeap::*", OWNER_GC},
    {"ParallelScavengeHeap::*", OWNER_GC},
    {"SerialHeap::*", OWNER_GC},
    {"os::*", OWNER_JVM},
};

static bool is_runtime_library(struct text library) {
  return pattern_matches("libc.so*", library) || pattern_matches("libc-*", library) ||
         pattern_matches("libpthread*", library) || pattern_matches("libstdc++*", library) ||
         pattern_matches("ld-*", library);
}

static struct owner_hint hint_in_jvm(struct text name) {
  for (size_t i = 0; i < sizeof jvm_functions / sizeof *jvm_functions; i++) {
    enum owner owner = jvm_functions[i].owner;
    if (!pattern_matches(jvm_functions[i].pattern, name)) continue;
    return (struct owner_hint){owner == OWNER_JVM ? HINT_IS_JVM : HINT_SETS, owner};
  }
  return (struct owner_hint){HINT_IS_JVM, OWNER_JVM_MAPPING};
}

struct owner_hint owner_hint(const struct function *function, enum frame_kind kind) {
  if (kind == FRAME_JVM) return hint_in_jvm(function->name);
  if (kind == FRAME_MARK || kind == FRAME_STUB ||
      (kind == FRAME_NATIVE && is_runtime_library(function->holder))) {
    return (struct owner_hint){HINT_NONE, OWNER_APPLICATION};
  }
  // This holds even where libjvm has no symbols.
  bool is_unsafe = pattern_matches("*.misc.Unsafe", function->holder) &&
                   pattern_matches("*allocateMemory*", function->name);
  return (struct owner_hint){HINT_SETS, is_unsafe ? OWNER_ON_BEHALF : OWNER_APPLICATION};
}

enum owner owner_after(enum owner caller, struct owner_hint hint) {
  bool knows_little = caller == OWNER_APPLICATION || caller == OWNER_JVM_MAPPING;
  return hint.kind == HINT_SETS || (hint.kind == HINT_IS_JVM && knows_little) ? hint.owner : caller;
}

bool is_thread_function(struct text allocating_function) {
  return pattern_matches("pthread_create*", allocating_function);
}

bool is_mapping_function(struct text allocating_function) {
  return is_thread_function(allocating_function) || pattern_matches("mmap*", allocating_function) ||
         pattern_matches("mremap", allocating_function);
}

enum owner owner_of_site(enum owner caller, struct text allocating_function) {
  if (caller == OWNER_APPLICATION || caller == OWNER_ON_BEHALF) return OWNER_APPLICATION;
  if (is_thread_function(allocating_function)) return OWNER_STACKS;
  if (is_mapping_function(allocating_function)) return caller;
  // Metaspace and code lie in mappings, and what malloc gives there is their book-keeping.
  return caller == OWNER_COMPILER || caller == OWNER_GC ? caller : OWNER_JVM;
}
