// Builds the calling-context tree of one run and appends it to a recording folder.
// For one thread, the agent's background thread. It never aborts and never raises a signal.
#ifndef DUNLIN_AGENT_RECORDING_RECORDER_H
#define DUNLIN_AGENT_RECORDING_RECORDER_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/profile/model.h"

struct recorder;

struct recorder_config {
  const char *folder;  // absolute; made, with its parents, at the first flush
  uint64_t start_ns;   // since the Unix epoch
  uint64_t disk_bytes;
  uint64_t keep_ns;
  size_t memory_bytes;  // at least 1 MiB, for everything that the recorder holds
  bool share_with_group;
  void (*warn)(const char *message);  // called once, when writing first fails
};

// Does no I/O. NULL when memory is short.
struct recorder *recorder_create(const struct recorder_config *config);
void recorder_destroy(struct recorder *recorder);

// Ids hold within one generation, which only recorder_flush ends. The first generation is 1.
uint32_t recorder_generation(const struct recorder *recorder);

// Equal arguments give equal ids, which are never 0. None of these fails: when memory is spent they
// give the `[overflow]` function, frame, context or thread. Invalid UTF-8 becomes U+FFFD on
// reading.
uint32_t recorder_function(struct recorder *recorder, const struct function *function);
uint32_t recorder_frame(struct recorder *recorder, uint32_t function, enum frame_kind kind,
                        uint32_t line);  // line 0: unknown
uint32_t recorder_context(struct recorder *recorder, uint32_t parent, uint32_t frame);
uint32_t recorder_thread(struct recorder *recorder, uint32_t tid, struct text name);

// Samples may come in any order of time. When memory is spent their values go to `[overflow]`.
void recorder_add(struct recorder *recorder, const struct sample *sample);

// Levels (see model.h) outlast generations and segments, and are dated by the flush that writes
// them. Opening gives the key, or else 0, which the others ignore, and the values start at 0. Each
// open level takes up to RECORDER_LEVEL_MEMORY, which its source must leave of its own share.
enum { RECORDER_LEVEL_MEMORY = 72 };
uint32_t recorder_open_level(struct recorder *recorder, enum event_kind event, uint32_t thread,
                             uint32_t context);
void recorder_set_level(struct recorder *recorder, uint32_t key,
                        const uint64_t values[LEVEL_VALUES]);
void recorder_close_level(struct recorder *recorder, uint32_t key);

// In this generation. The levels' stacks may fill about a quarter of the recorder's memory. Others
// become `[overflow]`, and are counted in `lost.level_stacks`.
uint32_t recorder_level_context(const struct recorder *recorder, uint32_t key);

// Its text holds until the next id is made. Empty for `[overflow]`.
struct function recorder_function_of(const struct recorder *recorder, uint32_t frame);

// Copies the buckets. The counts of what does not fit or cannot be written add to the counter
// `lost.unwritten_durations`.
void recorder_add_histogram(struct recorder *recorder, const struct histogram *histogram);

// What does not fit or cannot be written adds to the counter `lost.unwritten_spans`.
void recorder_add_span(struct recorder *recorder, const struct span *span);

// Facts about the run, and its running totals. Each segment repeats the latest of both. A value is
// cut at 8 KiB. Properties under `time.skipped.` are lists: up to 256 of them share a thirty-second
// of the recorder's memory, and recorder_each_fact leaves them out.
void recorder_set_property(struct recorder *recorder, const char *key, const char *value);
void recorder_set_counter(struct recorder *recorder, const char *name, uint64_t value);

// Gives every property and counter, the recorder's own too, with counters as decimal text. The
// strings last for the call. While writing fails, and after it has resumed, `note.disk` says so.
void recorder_each_fact(const struct recorder *recorder,
                        void (*visit)(const char *key, const char *value));

// Records a sentence about a moment, such as a change of settings. It waits until a flush succeeds.
// Beyond 32 waiting notes the oldest are dropped, and counted in `notes.dropped`.
void recorder_note(struct recorder *recorder, uint64_t time_ns, const char *text);

// Whether to flush now, before memory runs out.
bool recorder_is_crowded(const struct recorder *recorder);

// Appends what was added, starts a new segment when one is due, and prunes the folder. What cannot
// be written is counted as lost, and the next flush tries again. `last` marks a clean end.
void recorder_flush(struct recorder *recorder, uint64_t now_ns, bool last);

size_t recorder_memory(const struct recorder *recorder);

// For the child of a fork: closes the descriptors and does nothing else. Async-signal-safe.
void recorder_close_in_child(struct recorder *recorder);

#endif
