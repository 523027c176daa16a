// Where the sources put what they captured: it turns raw stacks into calling contexts and threads
// into names, and hands the samples to the recorder. For the background thread.
#ifndef DUNLIN_AGENT_AGGREGATE_AGGREGATOR_H
#define DUNLIN_AGENT_AGGREGATE_AGGREGATOR_H

#include "agent/recording/recorder.h"
#include "agent/stack/raw_stack.h"
#include "agent/threads/thread.h"

bool aggregator_start(struct recorder *recorder, uint32_t depth, size_t memory);
void aggregator_release(void);

// Contexts hold while aggregator_generation stays the same, which only a flush changes.
uint32_t aggregator_generation(void);
uint32_t aggregator_stack(const uint64_t *words, size_t size);
// The same without the innermost frames that are passed over, and any marks among them.
uint32_t aggregator_trimmed_stack(const uint64_t *words, size_t size,
                                  bool (*passes_over)(struct text holder, struct text name));
// The frames that one of these two has just named, from the leaf at 0. Empty past the root.
struct function aggregator_function_at(size_t depth);
// A context of one frame: the innermost that is not passed over, or else the innermost.
uint32_t aggregator_first_frame(const uint64_t *words, size_t size,
                                bool (*passes_over)(struct text holder, struct text name));
uint32_t aggregator_mark(enum mark mark);
uint32_t aggregator_allocation(uint32_t caller, struct text type_signature);

// `time` is monotonic. `thread` is NULL for what belongs to no known thread.
void aggregator_add(struct thread *thread, int64_t time, enum event_kind event, uint32_t context,
                    uint64_t first_value, uint64_t second_value);

// The same in steps, for a source that has many samples at a time. A thread's id holds as long as
// the contexts do. A group stands for threads that have no record.
uint32_t aggregator_callee(uint32_t caller, uint32_t frame);
uint32_t aggregator_thread(struct thread *thread, int64_t time);
uint32_t aggregator_thread_group(const char *name);
uint64_t aggregator_epoch_time(int64_t time);
void aggregator_add_sample(const struct sample *sample);
void aggregator_add_histogram(const struct histogram *histogram);
void aggregator_add_span(const struct span *span);

// As in recorder.h.
uint32_t aggregator_open_level(enum event_kind event, uint32_t thread, uint32_t context);
void aggregator_set_level(uint32_t key, const uint64_t values[LEVEL_VALUES]);
void aggregator_close_level(uint32_t key);
uint32_t aggregator_level_context(uint32_t key);

// Room for the longest raw stack, free between calls of a source.
uint64_t *aggregator_scratch(void);

void aggregator_set_property(const char *key, const char *value);
void aggregator_set_number(const char *key, uint64_t value);
void aggregator_set_counter(const char *name, uint64_t value);
void aggregator_each_fact(void (*visit)(const char *key, const char *value));

// Notes in the recording what has just happened.
void aggregator_note(const char *sentence);

// Notes in the recording why something is off or reduced, and warns of it.
void aggregator_warn(const char *key, const char *sentence);

// Flushes if memory is running out.
void aggregator_make_room(void);
void aggregator_flush(bool last);
size_t aggregator_memory(void);

#endif
