// The profile model that every source feeds and every view reads. Its numbers are written to
// recordings, so they never change.
#ifndef DUNLIN_AGENT_PROFILE_MODEL_H
#define DUNLIN_AGENT_PROFILE_MODEL_H

#include <stdint.h>

#include "agent/base/text.h"

enum event_kind {
  EVENT_CPU = 0,          // values: samples, ns
  EVENT_ALLOC = 1,        // values: enum alloc_value; the leaf frame is the allocated class
  EVENT_TIME = 2,         // values: enum time_value
  EVENT_LIVE = 3,         // a level: enum live_value; the leaf frame is the class
  EVENT_NATIVE = 4,       // values: bytes, calls; the leaf frame is the allocating function
  EVENT_NATIVE_LIVE = 5,  // a level: enum native_live_value, with the same stacks
  EVENT_GC = 6,           // values: enum gc_value; at the pause's start, with no stack
  EVENT_COUNTER = 7,      // values: count; the stack is a title, then what was counted
  EVENT_FOOTPRINT = 8,    // a level: bytes; the stack names a part of the process's memory
  EVENT_KIND_COUNT
};

enum alloc_value {
  ALLOC_BYTES,
  ALLOC_OBJECTS,
  ALLOC_PAUSES_BEFORE,  // the number of the latest GC pause, plus one; 0 when unknown
};

// One sampled object, and all that it stands for.
enum live_value {
  LIVE_BYTES,
  LIVE_OBJECTS,
  LIVE_SURVIVED_BYTES,  // LIVE_BYTES, once a collection has passed it over
  LIVE_GENERATION,      // the number of the latest GC pause when it was made
};

// One site.
enum native_live_value {
  NATIVE_LIVE_BYTES,
  NATIVE_LIVE_BLOCKS,
  NATIVE_PEAK_BYTES,
  NATIVE_RESIDENT_BYTES,
};

enum gc_value {
  GC_NS,
  GC_PAUSES,  // 1, unless some found no room
  GC_NUMBER,  // from 1, of the last of them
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

// A level's samples do not add up. Each replaces the one before with its key, which is its last
// value and is shared by all such events. One with no other value ends it. A segment starts with
// all the levels that hold then.
enum { LEVEL_KEY = SAMPLE_VALUES - 1, LEVEL_VALUES = LEVEL_KEY };

static inline bool event_is_level(enum event_kind event) {
  return event == EVENT_LIVE || event == EVENT_NATIVE_LIVE || event == EVENT_FOOTPRINT;
}

// How many of its first values are amounts, which can be added. The others are numbers and keys.
static inline int event_amount_count(enum event_kind event) {
  static const int counts[EVENT_KIND_COUNT] = {2, 2, TIME_VALUES, 3, 2, 4, 2, 1, 1};
  return counts[event];
}

static inline int event_value_count(enum event_kind event) {
  if (event_is_level(event)) return SAMPLE_VALUES;
  return event_amount_count(event) + (event == EVENT_ALLOC || event == EVENT_GC);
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
  FRAME_LABEL = 11,  // a title, or a name that is not code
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
