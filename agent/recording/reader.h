// Reads recordings (docs/format.md), one segment at a time, also while they are being written.
// For the command, not for the agent: it uses malloc.
#ifndef DUNLIN_AGENT_RECORDING_READER_H
#define DUNLIN_AGENT_RECORDING_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/profile/model.h"
#include "agent/recording/ledger_layout.h"

// A sentence that names the path and the cause.
struct read_error {
  char message[4352];
};

// Which part of which run a segment is. Times are since the Unix epoch.
struct segment_identity {
  uint64_t run_id;    // random
  uint32_t sequence;  // from 1 within the run; a gap is a segment that was pruned or deleted
  uint64_t start_ns;  // the time that the segment covers; each of its samples lies within it
  uint64_t end_ns;
};

struct segment_entry {
  char *path;
  uint64_t bytes;
  struct segment_identity identity;  // as of the listing: a live segment grows
};

// A run's segments are adjacent and in sequence. Runs are in the order of their first segments.
struct segment_list {
  struct segment_entry *entries;
  size_t count;
};

// Lists a folder, or one segment file, from the two ends of each file. Other files are ignored, so
// the list may be empty. Damaged and unreadable segments are listed; reading them says more.
bool segment_list_load(struct segment_list *list, const char *path, struct read_error *error);
void segment_list_release(struct segment_list *list);

struct frame {
  uint32_t function;
  enum frame_kind kind;  // a kind from a later release reads as FRAME_STUB
  uint32_t line;         // 0: unknown
};

struct context {
  uint32_t parent;  // always less than the context's own id
  uint32_t frame;
};

struct thread {
  uint32_t tid;  // 0 for `[overflow]` and `[unknown: damaged]`
  struct text name;
};

struct property {
  struct text key;
  struct text value;
};

// The properties as they were for a time. A segment's first revision is from 0, and its last is
// until UINT64_MAX.
struct revision {
  uint64_t from_ns;
  uint64_t to_ns;
  const struct property *properties;
  size_t property_count;
};

static inline bool revision_overlaps(const struct revision *revision, uint64_t from_ns,
                                     uint64_t to_ns) {
  return revision->from_ns < to_ns && revision->to_ns > from_ns;
}

struct counter {
  struct text name;
  uint64_t value;
};

struct note {
  uint64_t time_ns;
  struct text text;
};

// Since the run started. The samples of all its segments add up to `values` less `unwritten`.
struct event_totals {
  uint64_t records;  // how many `struct sample`s
  uint64_t values[SAMPLE_VALUES];
  uint64_t unwritten_records;  // the part of the above that could not be written
  uint64_t unwritten[SAMPLE_VALUES];
};

struct damage {
  uint64_t offset;  // in the segment's file
  uint64_t bytes;
  const char *cause;  // a static phrase, such as "a block's checksum is wrong"
};

// Tables are indexed by id, and every id in a table or a sample is in range. Ids mean nothing in
// another segment. Entry 0 of each table is `[unknown: damaged]`, except that context 0 is
// CONTEXT_ROOT. All text is valid UTF-8 and has a NUL after its last byte.
struct segment {
  struct segment_identity identity;
  uint64_t run_start_ns;

  const struct function *functions;
  size_t function_count;
  const struct frame *frames;
  size_t frame_count;
  const struct context *contexts;
  size_t context_count;
  const struct thread *threads;  // a renamed thread has one entry for each name
  size_t thread_count;

  // The latest of each, as of the segment's end.
  const struct property *properties;
  size_t property_count;
  const struct counter *counters;
  size_t counter_count;
  struct event_totals totals[EVENT_KIND_COUNT];
  const struct property *lists;  // long properties, which are in no revision
  size_t list_count;
  bool has_ledger;      // not from earlier releases, nor when it would be empty
  size_t ledger_count;  // more than the highest id in it

  const struct revision *revisions;
  size_t revision_count;
  const struct note *notes;  // those made during this segment, in the order of their making
  size_t note_count;

  uint64_t skipped_records;  // of record and event kinds from a later release
  bool ended_cleanly;        // the run ended in good order with this segment
  uint64_t finished_bytes;   // how much of the file all this came from
  // A last block that is only partly there. This is normal while the JVM runs or after it was
  // killed, so it is not listed as damage, but it is a loss if the run has a later segment.
  uint64_t unfinished_bytes;
  const struct damage *damages;
  size_t damage_count;
};

enum read_status {
  READ_OK,      // with all that is intact, and the rest in `damages`
  READ_GONE,    // pruned since it was listed
  READ_FAILED,  // unreadable, not a segment, too large, or in a newer format
};

// Sets `*segment` on READ_OK, and `*error` otherwise.
enum read_status segment_read(const char *path, struct segment **segment, struct read_error *error);

// The same for a segment's bytes, which need not outlive the call. `path` is only a name here.
enum read_status segment_parse(const char *path, const void *bytes, size_t size,
                               struct segment **segment, struct read_error *error);

// Whether a file that begins so has a segment's name or magic, or else its blocks.
bool segment_recognize(const char *path, const void *bytes, size_t size);

// A segment of tables and samples that came from elsewhere, and must outlive it. NULL when memory
// is short.
struct segment *segment_assemble(const struct segment *tables, const struct sample *samples,
                                 size_t count);

// For a segment that is being written: takes in what was appended to `fd` since the last call, at a
// cost that does not depend on what came before. Start with `*segment` NULL, and free it whatever
// the result. The samples start over, without those that were written before `keep_from_ns`.
// Earlier pointers into the tables become invalid. False when it has no intact header, has shrunk,
// or is too large.
bool segment_follow(int fd, uint64_t keep_from_ns, struct segment **segment);

// Where to stop, always between two blocks. A limit of 0 is none.
struct reach {
  uint64_t bytes;      // once this much of the file is in
  uint64_t length_ns;  // after the flush that covers this much time, counted from the later of
  uint64_t from_ns;    // this and the segment's start
  // Passes over the tables, samples, histograms and spans, at a small part of the cost. It must be
  // the same in each call for a segment.
  bool only_facts;
};

// As segment_follow, but only so far. The samples add up from call to call.
bool segment_advance(int fd, struct reach reach, struct segment **segment);

// Lets go of the samples, histograms and spans so far.
void segment_forget(struct segment *segment);

size_t segment_memory(const struct segment *segment);

struct reading {
  uint64_t time_ns;  // 0: there is none
  uint64_t value;
};

// A counter of a followed segment, as of its first flush since `keep_from_ns`.
struct reading segment_earliest_reading(const struct segment *segment, const char *name);

// Gives each sample once, in no exact order of time, and then false.
bool segment_next_sample(struct segment *segment, struct sample *sample);

// The same for histograms. The buckets hold until the next call.
bool segment_next_histogram(struct segment *segment, struct histogram *histogram);

// And for spans, whose times may lie outside the segment's.
bool segment_next_span(struct segment *segment, struct span *span);

// Starts all three over.
void segment_rewind(struct segment *segment);

// As of the segment's end. False when damage took it, or it is from a later release.
bool segment_ledger_entry(const struct segment *segment, uint32_t id, struct ledger_entry *entry);

// NULL when absent.
const struct property *segment_property(const struct segment *segment, const char *key);
const struct property *revision_property(const struct revision *revision, const char *key);
const struct counter *segment_counter(const struct segment *segment, const char *name);

void segment_free(struct segment *segment);

#endif
