// The profile model that every source feeds and every view reads. Its numbers are written to
// recordings, so they never change.
#ifndef DUNLIN_AGENT_PROFILE_MODEL_H
#define DUNLIN_AGENT_PROFILE_MODEL_H

#include <stdint.h>

#include "agent/base/text.h"

enum event_kind {
  EVENT_CPU = 0,    // values: samples, ns
  EVENT_ALLOC = 1,  // values: bytes, objects; the leaf frame is the allocated class
  EVENT_KIND_COUNT
};

enum { SAMPLE_VALUES = 2 };

enum frame_kind {
  FRAME_MARK = 0,  // `[truncated]`, `[overflow]`, `[unknown: REASON]`
  FRAME_JAVA = 1,  // in a tier that the walker cannot tell
  FRAME_INTERPRETED = 2,
  FRAME_C1 = 3,
  FRAME_C2 = 4,
  FRAME_INLINED = 5,
  FRAME_JAVA_NATIVE = 6,  // a Java method declared `native`
  FRAME_STUB = 7,         // code that the JVM generated, outside any method
  FRAME_JVM = 8,          // a function of libjvm
  FRAME_NATIVE = 9,
  FRAME_CLASS = 10,  // what was allocated
  FRAME_KIND_COUNT
};

// All text is UTF-8; what does not apply is empty.
struct function {
  struct text holder;     // `java.util.HashMap`, `byte[]`, or a native library's file name
  struct text name;       // `put`, a demangled symbol, a stub, a whole mark; empty for a class
  struct text signature;  // a JVM descriptor: `(I)V`
  struct text file;       // `HashMap.java`
};

// The calling-context tree's root, which has no frame.
enum { CONTEXT_ROOT = 0 };

struct sample {
  uint64_t time_ns;  // since the Unix epoch; recordings keep milliseconds
  uint32_t thread;
  uint32_t context;
  enum event_kind event;
  uint64_t values[SAMPLE_VALUES];
};

#endif
