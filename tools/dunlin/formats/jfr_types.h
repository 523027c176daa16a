// The types in a Flight Recorder file, which describes them itself. Readers find them by name, but
// async-profiler's converter takes their fields by position, and cannot pass over any others.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_JFR_TYPES_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_JFR_TYPES_H

#include "tools/dunlin/support/memory.h"

enum jfr_type {
  JFR_METADATA = 0,
  JFR_CHECKPOINT = 1,

  // Constants, in the order of their pools. The JDK reads an empty string as null unless another
  // came before it, so the first pool has none.
  JFR_FRAME_TYPE,
  JFR_THREAD_STATE,
  JFR_THREAD,
  JFR_SYMBOL,
  JFR_PACKAGE,
  JFR_CLASS,
  JFR_METHOD,
  JFR_STACK_TRACE,
  JFR_POOLS_END,

  JFR_STACK_FRAME = JFR_POOLS_END,
  JFR_CLASS_LOADER,
  JFR_BOOLEAN,
  JFR_INT,
  JFR_LONG,
  JFR_STRING,

  JFR_FIRST_ANNOTATION,
  JFR_LABEL = JFR_FIRST_ANNOTATION,
  JFR_CATEGORY,
  JFR_CONTENT_TYPE,
  JFR_TIMESTAMP,
  JFR_TIMESPAN,
  JFR_DATA_AMOUNT,
  JFR_MEMORY_ADDRESS,

  JFR_FIRST_EVENT,
  JFR_EXECUTION_SAMPLE = JFR_FIRST_EVENT,
  JFR_WALL_CLOCK_SAMPLE,
  JFR_ALLOCATION_SAMPLE,
  JFR_MONITOR_ENTER,
  JFR_THREAD_PARK,
  JFR_GC_PAUSE,
  JFR_JVM_INFORMATION,
  JFR_ACTIVE_SETTING,
  JFR_TYPES_END
};

// Adds the record that describes them all. Times are shown in the local zone as of `time_ns`.
void jfr_put_metadata(struct builder *bytes, uint64_t time_ns);

#endif
