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
  EVENT_WALL = 9,         // values: enum wall_value
  EVENT_LOCK = 10,   // values: enum lock_value; at the wait's end; the leaf is the lock's class
  EVENT_SPAN = 11,   // values: enum span_value; the stack is the span's name
  EVENT_STALL = 12,  // values: enum stall_value; for the whole process, with no stack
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

// A sample stands for the time up to its own.
enum wall_value {
  WALL_SAMPLES,
  WALL_NS,
  WALL_STATE,  // an enum wall_state
};

enum wall_state {
  WALL_RUNNING = 0,  // or waiting for a core
  WALL_SLEEPING = 1,
  WALL_BLOCKED = 2,  // on a lock
  WALL_IN_IO = 3,    // or in any other native call that does not run
  WALL_PAUSED = 4,   // held by the JVM, as for a collection
  WALL_STATES
};

enum lock_value { LOCK_NS, LOCK_WAITS };

// All the spans of one name that ended since the previous sample. A histogram has their lengths.
enum span_value { SPAN_COUNT, SPAN_NS };

// Since the previous sample.
enum stall_value {
  STALL_SAFEPOINT_NS,  // with the time that it took to stop the threads
  STALL_SAFEPOINTS,
  STALL_RUN_QUEUE_NS,  // summed over the threads
  STALL_THROTTLED_NS,
  STALL_THROTTLINGS,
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
  static const int counts[EVENT_KIND_COUNT] = {2, 2, TIME_VALUES, 3, 2, 4, 2, 1, 1, 2, 2, 2, 5};
  return counts[event];
}

static inline int event_value_count(enum event_kind event) {
  if (event_is_level(event)) return SAMPLE_VALUES;
  return event_amount_count(event) +
         (event == EVENT_ALLOC || event == EVENT_GC || event == EVENT_WALL);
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
  uint64_t span;  // the id of the innermost that it fell in, or 0
};

enum { SPAN_TRACE_BYTES = 64 };

// One request, or part of one, that was sampled or was among the slowest. It may be recorded before
// or after its samples, in any segment of their run. One that runs for long is recorded several
// times, and the longest record holds.
struct span {
  uint64_t id;           // from 1 within the run
  uint64_t parent;       // the id of the span around it, or 0
  uint64_t end_ns;       // since the Unix epoch; recordings keep microseconds
  uint64_t duration_ns;  // with `paused_ns`
  uint64_t paused_ns;    // in GC pauses
  uint32_t thread;       // that it ended on
  uint32_t name;         // a frame: a method, or a label
  uint32_t labels;       // a context of FRAME_LABEL frames: the holder is a key, the name its value
  bool is_open;          // it was still running at `end_ns`
  uint64_t id_in_trace;  // 0: none
  char trace[SPAN_TRACE_BYTES + 1];  // the trace's id in printable ASCII, or empty
};

struct bucket_count {
  uint32_t bucket;  // see lockfree/log_buckets.h
  uint64_t count;
};

// How long the calls of one method, or the spans of one name, took that ended on one thread since
// its previous histogram.
struct histogram {
  uint64_t time_ns;
  uint32_t thread;
  uint32_t frame;
  enum event_kind event;
  const struct bucket_count *buckets;  // in rising order, in nanoseconds
  size_t bucket_count;
};

#endif
