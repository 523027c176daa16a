// Spans that the application begins and ends itself. They are recorded whenever a run is, and nest
// with those of methods.
//
// For any thread of an initialised JVM, in a run or between runs, after span_api_prepare. Not in a
// signal handler, and the gate is not needed. Nothing calls Java code, and only the first virtual
// threads to get into a span take locks, which are the JVM's. `virtual_thread` is the id of the
// calling thread if that is a virtual one, or else 0. Text is in modified UTF-8, as JNI gives it.
#ifndef DUNLIN_AGENT_SPANS_API_H
#define DUNLIN_AGENT_SPANS_API_H

#include <jni.h>

#include "agent/spans/limits.h"

// Any number of times. The first call takes a lock, and about 3 ms. False when the system has no
// memory.
bool span_api_prepare(void);

// Equal text gives equal numbers, which hold as long as the process and are never 0. Text is cut at
// SPAN_TEXT_BYTES. Past the limits they give SPAN_OVERFLOW, which is used like any other.
uint32_t span_api_name(struct text name);
uint32_t span_api_label(struct text key, struct text value);

// A span is known by a handle, and 0 is none. Whatever takes a handle ignores 0, a span that has
// ended and one of an earlier run.

// The new span lies in the thread's current one, and takes its place. Gives 0 between runs, and
// when there is no room.
uint64_t span_api_begin(JNIEnv *jni, uint64_t virtual_thread, uint32_t name);

// From any thread and in any order. Where the span was current, the nearest open one around it is
// current again. A method's span ends only with its call.
void span_api_end(uint64_t virtual_thread, uint64_t span);

// It may be a method's.
uint64_t span_api_current(uint64_t virtual_thread);

// Makes `span` the thread's current one, if it is open. Gives the one that was current. Any number
// of threads may be in one span.
uint64_t span_api_join(JNIEnv *jni, uint64_t virtual_thread, uint64_t span);

// The same for going back: with 0, or a span that has ended, the thread still leaves its current
// one.
uint64_t span_api_adopt(uint64_t virtual_thread, uint64_t span);

// `trace` is cut at SPAN_TRACE_BYTES, and what is not printable ASCII becomes `?`.
void span_api_set_trace(uint64_t span, struct text trace, uint64_t id_in_trace);

// Replaces a label with the same key. Those past SPAN_LABELS are counted in `lost.span_labels`.
void span_api_add_label(uint64_t span, uint32_t label);

#endif
