// The profile model that every source feeds and every view reads. Its numbers are written to
// recordings, so they never change.
#ifndef DUNLIN_AGENT_PROFILE_MODEL_H
#define DUNLIN_AGENT_PROFILE_MODEL_H

#include <stdint.h>

#include "agent/base/text.h"

enum event_kind {
  EVENT_CPU = 0,    // values: samples, ns
  EVENT_ALLOC = 1,  // values: bytes, objects; the leaf frame is the allocated class
  EVENT_TIME = 2,   // values: enum time_value
  EVENT_KIND_COUNT
};

// What one thread added to one calling context. Wall time in it is TIME_NS plus TIME_GC_NS.
enum time_value {
  TIME_NS,        // self time, without GC pauses and the probes' cost
  TIME_CALLS,     // counted as they begin
  TIME_CPU_NS,    // self time on the thread's CPU clock, without the probes' cost; 0 if not read
  TIME_GC_NS,     // what stop-the-world pauses took from the self time
  TIME_PROBE_NS,  // what was taken out of the self time as the probes' cost
  TIME_VALUES
};

// The most that any event has. The rest of a sample's are 0.
enum { SAMPLE_VALUES = TIME_VALUES };

static inline int event_value_count(enum event_kind event) {
  return event == EVENT_TIME ? TIME_VALUES : 2;
}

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

struct bucket_count {
  uint32_t bucket;  // see lockfree/log_buckets.h
  uint64_t count;
};

// How long the calls of one method took that ended on one thread since its previous histogram.
struct histogram {
  uint64_t time_ns;
  uint32_t thread;
  uint32_t frame;
  enum event_kind event;
  const struct bucket_count *buckets;  // in rising order, in nanoseconds
  size_t bucket_count;
};

#endif
