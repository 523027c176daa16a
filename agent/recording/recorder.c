#include "agent/recording/recorder.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "agent/recording/dictionary_encoder.h"
#include "agent/recording/dictionary_renewal.h"
#include "agent/recording/facts.h"
#include "agent/recording/ledger_encoder.h"
#include "agent/recording/levels.h"
#include "agent/recording/lists.h"
#include "agent/recording/notes.h"
#include "agent/recording/pruner.h"
#include "agent/recording/run_ledger.h"
#include "agent/recording/sample_queue.h"

enum {
  MIN_MEMORY_BYTES = 1 << 20,
  MAX_QUEUE_BYTES = 16 << 20,
  MAX_LIST_BYTES = 2 << 20,
  MAX_DICTIONARY_BYTES = 128 << 20,
  FULL_SEGMENT_BYTES = 8 << 20,
  FULL_SEGMENT_PAYLOAD_BYTES = 64 << 20,
  FLUSHES_PER_REPEAT = 64,  // of all facts, so that they survive the loss of the first block
};
static const uint64_t SECOND_NS = 1000000000;
// The dictionary only grows until then, so this is also how soon memory use levels off.
static const uint64_t FULL_SEGMENT_NS = 300 * SECOND_NS;
static const char LOST_COUNTER[] = "lost.unwritten";
static const char LOST_DURATIONS_COUNTER[] = "lost.unwritten_durations";
static const char LOST_SPANS_COUNTER[] = "lost.unwritten_spans";
static const char DISK_PROPERTY[] = "note.disk";

struct event_account {
  struct tally total;
  struct tally unwritten;
  struct tally in_segment;
};

struct recorder {
  struct dictionary dictionary;
  uint32_t generation;
  uint64_t generation_start_ns;
  struct sample_queue queue;
  struct levels levels;
  uint64_t lost_level_stacks;
  struct event_account accounts[EVENT_KIND_COUNT];
  uint64_t durations_in_segment;  // the sum of its histograms' counts
  uint64_t unwritten_durations;
  uint64_t spans_in_segment, unwritten_spans;
  struct run_ledger ledger;
  uint32_t ledger_rows_in_segment;

  struct segment_file file;
  struct block_writer writer;
  struct dictionary_progress progress;
  uint32_t segment_flushes;
  uint64_t segment_start_ns;
  bool has_levels;  // the segment has all that held at its start
  uint64_t flushed_ns;
  struct pruner pruner;

  void (*warn)(const char *message);  // NULL once it was called
  char failure[128];                  // why the last flush failed, or empty
  struct facts facts;
  struct lists lists;
  struct notes notes;
  char folder[];
};

static struct context_step context_for_ledger(const void *recorder, uint32_t context) {
  if (context < ID_FIRST) return (struct context_step){CONTEXT_ROOT, ID_OVERFLOW};
  const struct row_table *tables = ((const struct recorder *)recorder)->dictionary.tables;
  const uint32_t *row = row_table_at(&tables[TABLE_CONTEXTS], context);
  return (struct context_step){row[0], row[1]};
}

static struct function function_for_ledger(const void *recorder, uint32_t frame) {
  if (frame < ID_FIRST) return (struct function){.name = text_of(LEDGER_OVERFLOW)};
  return recorder_function_of(recorder, frame);
}

struct recorder *recorder_create(const struct recorder_config *config) {
  size_t folder_size = strlen(config->folder) + 1;
  struct recorder *recorder = calloc(1, sizeof *recorder + folder_size);
  if (!recorder) return NULL;
  memcpy(recorder->folder, config->folder, folder_size);

  size_t memory = MAX(config->memory_bytes, MIN_MEMORY_BYTES);
  size_t queue_bytes = MIN(memory / 8, MAX_QUEUE_BYTES);
  size_t list_bytes = MIN(memory / 32, MAX_LIST_BYTES);
  if (!ledger_table_init(&recorder->ledger.table, (memory - MIN_MEMORY_BYTES / 2) / 16)) {
    free(recorder);
    return NULL;
  }
  recorder->ledger.ids = (struct ledger_ids){recorder, context_for_ledger, function_for_ledger};
  size_t fixed_bytes = sizeof *recorder + PATH_MAX + BLOCK_WRITER_MEMORY + FACTS_MEMORY +
                       list_bytes + recorder->ledger.table.allowance.limit;
  dictionary_init(&recorder->dictionary,
                  MIN(memory - queue_bytes - fixed_bytes, MAX_DICTIONARY_BYTES));
  sample_queue_init(&recorder->queue, queue_bytes);
  levels_init(&recorder->levels);
  facts_init(&recorder->facts);
  lists_init(&recorder->lists, list_bytes);
  facts_set_counter(&recorder->facts, LOST_COUNTER, 0);

  recorder->file = (struct segment_file){.folder = recorder->folder,
                                         .share_with_group = config->share_with_group,
                                         .run_start_ns = config->start_ns,
                                         .fd = -1};
  recorder->writer.file = &recorder->file;
  recorder->pruner = (struct pruner){.folder = recorder->folder,
                                     .disk_bytes = config->disk_bytes,
                                     .keep_ns = config->keep_ns,
                                     .allowance = &recorder->queue.allowance};
  recorder->generation = 1;
  recorder->generation_start_ns = recorder->flushed_ns = config->start_ns;
  recorder->warn = config->warn;
  return recorder;
}

void recorder_destroy(struct recorder *recorder) {
  if (!recorder) return;
  segment_file_close(&recorder->file);
  block_writer_release(&recorder->writer);
  dictionary_release(&recorder->dictionary);
  sample_queue_release(&recorder->queue);
  levels_release(&recorder->levels);
  facts_release(&recorder->facts);
  lists_release(&recorder->lists);
  ledger_table_release(&recorder->ledger.table);
  free(recorder);
}

void recorder_close_in_child(struct recorder *recorder) {
  if (segment_file_is_open(&recorder->file)) close(recorder->file.fd);
  recorder->file.fd = -1;
}

uint32_t recorder_generation(const struct recorder *recorder) {
  return recorder->generation;
}

uint32_t recorder_function(struct recorder *recorder, const struct function *function) {
  return dictionary_function(&recorder->dictionary, function);
}

uint32_t recorder_frame(struct recorder *recorder, uint32_t function, enum frame_kind kind,
                        uint32_t line) {
  return dictionary_frame(&recorder->dictionary, function, kind, line);
}

uint32_t recorder_context(struct recorder *recorder, uint32_t parent, uint32_t frame) {
  return dictionary_context(&recorder->dictionary, parent, frame);
}

uint32_t recorder_thread(struct recorder *recorder, uint32_t tid, struct text name) {
  return dictionary_thread(&recorder->dictionary, tid, name);
}

struct function recorder_function_of(const struct recorder *recorder, uint32_t frame) {
  const struct row_table *frames = &recorder->dictionary.tables[TABLE_FRAMES];
  if (frame < ID_FIRST || frame >= frames->count) return (struct function){0};
  return dictionary_function_at(&recorder->dictionary, row_table_at(frames, frame)[0]);
}

static struct dictionary_ids known_ids(const struct recorder *recorder, uint32_t thread,
                                       uint32_t context) {
  const struct row_table *tables = recorder->dictionary.tables;
  return (struct dictionary_ids){
      thread && thread < tables[TABLE_THREADS].count ? thread : ID_OVERFLOW,
      context < tables[TABLE_CONTEXTS].count ? context : ID_OVERFLOW};
}

void recorder_add(struct recorder *recorder, const struct sample *sample) {
  struct dictionary_ids ids = known_ids(recorder, sample->thread, sample->context);
  struct sample known = *sample;
  known.thread = ids.thread;
  known.context = ids.context;
  sample_queue_add(&recorder->queue, &known);
  if (event_is_in_ledger(known.event)) run_ledger_add_sample(&recorder->ledger, &known);
}

uint32_t recorder_open_level(struct recorder *recorder, enum event_kind event, uint32_t thread,
                             uint32_t context) {
  return levels_open(&recorder->levels, event, known_ids(recorder, thread, context));
}

void recorder_set_level(struct recorder *recorder, uint32_t key,
                        const uint64_t values[LEVEL_VALUES]) {
  if (key) levels_set(&recorder->levels, key, values);
}

void recorder_close_level(struct recorder *recorder, uint32_t key) {
  if (key) levels_close(&recorder->levels, key);
}

uint32_t recorder_level_context(const struct recorder *recorder, uint32_t key) {
  return key ? levels_owner(&recorder->levels, key)->context : ID_OVERFLOW;
}

static uint32_t known_frame(const struct recorder *recorder, uint32_t frame) {
  return frame && frame < recorder->dictionary.tables[TABLE_FRAMES].count ? frame : ID_OVERFLOW;
}

void recorder_add_histogram(struct recorder *recorder, const struct histogram *histogram) {
  struct histogram known = *histogram;
  known.frame = known_frame(recorder, known.frame);
  known.thread = known_ids(recorder, known.thread, CONTEXT_ROOT).thread;
  histogram_queue_add(&recorder->queue.histograms, &known);
  run_ledger_add_histogram(&recorder->ledger, &known);
}

void recorder_add_span(struct recorder *recorder, const struct span *span) {
  struct dictionary_ids ids = known_ids(recorder, span->thread, span->labels);
  struct span known = *span;
  known.name = known_frame(recorder, known.name);
  known.thread = ids.thread;
  known.labels = ids.context;
  span_queue_add(&recorder->queue.spans, &known);
}

void recorder_set_property(struct recorder *recorder, const char *key, const char *value) {
  if (is_list_key(key)) {
    lists_set(&recorder->lists, text_of(key), text_of(value));
  } else {
    facts_set_property(&recorder->facts, key, value);
  }
}

void recorder_set_counter(struct recorder *recorder, const char *name, uint64_t value) {
  facts_set_counter(&recorder->facts, name, value);
}

void recorder_each_fact(const struct recorder *recorder,
                        void (*visit)(const char *key, const char *value)) {
  facts_each(&recorder->facts, visit);
}

void recorder_note(struct recorder *recorder, uint64_t time_ns, const char *text) {
  notes_add(&recorder->notes, time_ns, text);
  uint64_t dropped = recorder->notes.dropped;
  if (dropped) facts_set_counter(&recorder->facts, "notes.dropped", dropped);
}

// A flush that fails frees no notes, so they are no reason to try again early.
bool recorder_is_crowded(const struct recorder *recorder) {
  return dictionary_is_crowded(&recorder->dictionary) ||
         sample_queue_is_crowded(&recorder->queue) ||
         (notes_are_crowded(&recorder->notes) && !recorder->failure[0]);
}

size_t recorder_memory(const struct recorder *recorder) {
  return sizeof *recorder + recorder->dictionary.allowance.used + recorder->queue.allowance.used +
         recorder->facts.allowance.used + recorder->lists.allowance.used +
         recorder->levels.allowance.used + recorder->ledger.table.used +
         block_writer_memory(&recorder->writer);
}

static void report_failure(struct recorder *recorder, const char *cause) {
  (void)snprintf(recorder->failure, sizeof recorder->failure, "%s", cause);
  char message[PATH_MAX + 256];
  (void)snprintf(message, sizeof message,
                 "cannot write the recording in %s: %s; the application runs on, lost samples are "
                 "counted, and recording resumes when it can",
                 recorder->folder, cause);
  facts_set_property(&recorder->facts, DISK_PROPERTY, message);
  if (recorder->warn) recorder->warn(message);
  recorder->warn = NULL;
}

// Said before the write that would make it true, so that the write carries it. A failure unsays it.
static void report_resumption(struct recorder *recorder) {
  char message[256];
  (void)snprintf(message, sizeof message,
                 "writing the recording failed for a time (%s) and has resumed", recorder->failure);
  facts_set_property(&recorder->facts, DISK_PROPERTY, message);
  recorder->failure[0] = '\0';
}

static void count_losses(struct recorder *recorder) {
  uint64_t lost = 0;
  for (int i = 0; i < EVENT_KIND_COUNT; i++) lost += recorder->accounts[i].unwritten.records;
  facts_set_counter(&recorder->facts, LOST_COUNTER, lost);
  if (recorder->unwritten_durations) {
    facts_set_counter(&recorder->facts, LOST_DURATIONS_COUNTER, recorder->unwritten_durations);
  }
  if (recorder->unwritten_spans) {
    facts_set_counter(&recorder->facts, LOST_SPANS_COUNTER, recorder->unwritten_spans);
  }
}

static void encode_status(struct recorder *recorder, bool last) {
  struct block_writer *writer = &recorder->writer;
  for (int event = 0; event < EVENT_KIND_COUNT; event++) {
    const struct event_account *account = &recorder->accounts[event];
    totals_encode(event, &account->total, &account->unwritten, writer);
  }
  count_losses(recorder);
  facts_encode(&recorder->facts, last || recorder->segment_flushes % FLUSHES_PER_REPEAT == 0,
               writer);
  lists_encode(&recorder->lists, last || recorder->segment_flushes == 0, writer);
  if (last) {
    record_begin(writer, RECORD_END, 0);
    record_end(writer);
  }
}

static void end_segment(struct recorder *recorder) {
  segment_file_close(&recorder->file);
  recorder->progress = (struct dictionary_progress){0};
  recorder->segment_flushes = recorder->ledger_rows_in_segment = 0;
  recorder->has_levels = false;
  recorder->durations_in_segment = recorder->spans_in_segment = 0;
  for (int i = 0; i < EVENT_KIND_COUNT; i++) recorder->accounts[i].in_segment = (struct tally){0};
}

static void end_generation(struct recorder *recorder) {
  struct levels *levels = &recorder->levels;
  size_t lost = dictionary_renew(&recorder->dictionary, levels->owners.data, levels_count(levels));
  recorder->lost_level_stacks += lost;
  if (lost) facts_set_counter(&recorder->facts, "lost.level_stacks", recorder->lost_level_stacks);
  recorder->generation++;
  recorder->generation_start_ns = recorder->flushed_ns;
}

struct flush {
  uint64_t since_ns;
  uint64_t now_ns;
  bool last;
  uint64_t written_bytes;
};

// A note tells the moment of a change more exactly than the flush after it does.
static void date_properties(struct recorder *recorder, uint64_t now_ns) {
  struct facts *facts = &recorder->facts;
  if (!facts->has_new_property) return;
  uint64_t since_ms = notes_latest_ms(&recorder->notes);
  if (!since_ms) since_ms = (facts->revised_ms ? now_ns : recorder->file.run_start_ns) / NS_PER_MS;
  facts->revised_ms = MAX(facts->revised_ms, since_ms);
}

// Appends all of it or nothing. Returns 0 or an errno.
static int append(struct recorder *recorder, struct flush *flush, bool with_samples) {
  struct segment_file *file = &recorder->file;
  int error = block_writer_start(&recorder->writer);
  if (!error && !segment_file_is_open(file)) {
    error = segment_file_open(file, flush->since_ns / NS_PER_MS);
    recorder->segment_start_ns = flush->since_ns;
  }
  if (error) return error;

  struct dictionary_progress progress = recorder->progress;
  segment_file_cover(file, flush->now_ns / NS_PER_MS);
  if (with_samples) {
    dictionary_encode(&recorder->dictionary, &progress, &recorder->writer);
    sample_queue_encode(&recorder->queue, &recorder->writer);
    levels_encode(&recorder->levels, flush->now_ns,
                  recorder->has_levels ? NULL : &recorder->segment_start_ns, &recorder->writer);
    ledger_encode(&recorder->ledger.table, flush->last ? 0 : recorder->ledger_rows_in_segment,
                  &recorder->writer);
  } else {
    ledger_encode_mention(&recorder->ledger.table, &recorder->writer);
  }
  notes_encode(&recorder->notes, &recorder->writer);
  date_properties(recorder, flush->now_ns);
  encode_status(recorder, flush->last);
  error = block_writer_finish(&recorder->writer);
  if (error) {
    recorder->segment_flushes = recorder->ledger_rows_in_segment = 0;
    if (segment_file_roll_back(file) != 0) end_segment(recorder);
    return error;
  }
  flush->written_bytes += file->written.bytes - file->committed.bytes;
  segment_file_commit(file, flush->now_ns);
  notes_clear(&recorder->notes);
  if (with_samples) levels_commit(&recorder->levels);
  if (with_samples) recorder->ledger_rows_in_segment = recorder->ledger.table.count;
  recorder->has_levels |= with_samples;
  recorder->progress = progress;
  recorder->segment_flushes++;
  return 0;
}

// The dictionary is kept, and the next segment starts with all of it.
static void leave_broken_segment(struct recorder *recorder) {
  if (!segment_file_is_open(&recorder->file)) return;
  enum segment_health health = segment_file_check(&recorder->file);
  if (health == SEGMENT_DELETED) {
    report_failure(recorder, "the segment in use was deleted");
    for (int i = 0; i < EVENT_KIND_COUNT; i++) {
      tally_add(&recorder->accounts[i].unwritten, &recorder->accounts[i].in_segment);
    }
    recorder->unwritten_durations += recorder->durations_in_segment;
    recorder->unwritten_spans += recorder->spans_in_segment;
  }
  if (health != SEGMENT_SOUND) end_segment(recorder);
}

// A segment that holds part of the dictionary is finished. While writing keeps failing, generations
// last long enough to spare the agent its decoding, yet stay small enough to fit when room returns.
// The totals are far smaller than the samples, so they may still get through to tell of the loss.
static void recover(struct recorder *recorder, struct flush *flush, int error) {
  char cause[128];
  report_failure(
      recorder,
      error == ELOOP
          ? "its path has a symbolic link that loops or that another user left in a shared folder"
          : strerror_r(error, cause, sizeof cause));
  count_losses(recorder);
  bool was_writing = recorder->progress.rows[TABLE_STRINGS] > 0;
  if (was_writing) end_segment(recorder);
  if (was_writing || flush->now_ns - recorder->generation_start_ns >= 10 * SECOND_NS) {
    end_generation(recorder);
  }
  if (append(recorder, flush, false) != 0) end_segment(recorder);
}

// Whole segments are pruned, so each is a small part of what the folder may hold.
static bool is_segment_full(const struct recorder *recorder, uint64_t now_ns) {
  const struct segment_extent *extent = &recorder->file.committed;
  uint64_t full_ns = MIN(recorder->pruner.keep_ns / 8, FULL_SEGMENT_NS);
  return segment_file_is_open(&recorder->file) &&
         (extent->bytes >= MIN(recorder->pruner.disk_bytes / 4, FULL_SEGMENT_BYTES) ||
          extent->payload_bytes >= FULL_SEGMENT_PAYLOAD_BYTES ||
          now_ns - recorder->segment_start_ns >= full_ns);
}

void recorder_flush(struct recorder *recorder, uint64_t now_ns, bool last) {
  struct flush flush = {.since_ns = recorder->flushed_ns, .now_ns = now_ns, .last = last};
  recorder->flushed_ns = now_ns;
  run_ledger_settle(&recorder->ledger);
  leave_broken_segment(recorder);
  if (recorder->failure[0]) report_resumption(recorder);

  const struct tally *added = recorder->queue.tallies;
  for (int i = 0; i < EVENT_KIND_COUNT; i++) tally_add(&recorder->accounts[i].total, &added[i]);
  const struct histogram_queue *histograms = &recorder->queue.histograms;
  recorder->unwritten_durations += histograms->dropped;
  recorder->unwritten_spans += recorder->queue.spans.dropped;
  int error = append(recorder, &flush, true);
  *(error ? &recorder->unwritten_durations : &recorder->durations_in_segment) += histograms->kept;
  *(error ? &recorder->unwritten_spans : &recorder->spans_in_segment) += recorder->queue.spans.kept;
  for (int i = 0; i < EVENT_KIND_COUNT; i++) {
    struct event_account *account = &recorder->accounts[i];
    tally_add(error ? &account->unwritten : &account->in_segment, &added[i]);
  }
  sample_queue_clear(&recorder->queue);
  if (error) recover(recorder, &flush, error);

  // While the segment is still open, so that the latest totals are never pruned.
  pruner_run(&recorder->pruner, now_ns, flush.written_bytes);
  if (dictionary_is_crowded(&recorder->dictionary) || is_segment_full(recorder, now_ns)) {
    end_segment(recorder);
    end_generation(recorder);
  }
}
