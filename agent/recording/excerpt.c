#include "agent/recording/excerpt.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "agent/recording/dictionary_encoder.h"
#include "agent/recording/facts.h"
#include "agent/recording/level_state.h"
#include "agent/recording/lists.h"
#include "agent/recording/notes.h"
#include "agent/recording/sample_queue.h"

// Several times what a recorder may have had, so that nothing becomes `[overflow]`.
enum { DICTIONARY_BYTES = 1 << 30, QUEUE_BYTES = 16 << 20, LIST_BYTES = 8 << 20 };

struct copier {
  struct segment *segment;
  const struct excerpt *excerpt;
  uint32_t *contexts;  // the new id of each old one, or 0
  uint32_t *frames;
  uint32_t *threads;
  uint32_t *path;
  uint64_t level_time_ns;

  struct dictionary dictionary;
  struct dictionary_progress progress;
  struct sample_queue queue;
  struct facts facts;
  struct lists lists;
  struct segment_file file;
  struct block_writer writer;
};

// Each segment has ids of its own.
static bool turn_to(struct copier *copier, struct segment *segment) {
  free(copier->contexts);
  copier->segment = segment;
  copier->contexts =
      calloc(2 * segment->context_count + segment->frame_count + segment->thread_count,
             sizeof *copier->contexts);
  if (!copier->contexts) return false;
  copier->path = copier->contexts + segment->context_count;
  copier->frames = copier->path + segment->context_count;
  copier->threads = copier->frames + segment->frame_count;
  return true;
}

static bool is_within(const struct excerpt *excerpt, uint64_t time_ns) {
  return time_ns >= excerpt->from_ns && time_ns < excerpt->to_ns;
}

static uint32_t copy_frame(struct copier *copier, uint32_t id) {
  if (copier->frames[id]) return copier->frames[id];
  const struct frame *frame = &copier->segment->frames[id];
  uint32_t function =
      dictionary_function(&copier->dictionary, &copier->segment->functions[frame->function]);
  return copier->frames[id] =
             dictionary_frame(&copier->dictionary, function, frame->kind, frame->line);
}

// Climbs to a context that was copied, then copies those on the way back down.
static uint32_t copy_context(struct copier *copier, uint32_t id) {
  const struct context *contexts = copier->segment->contexts;
  size_t depth = 0;
  for (; id != CONTEXT_ROOT && !copier->contexts[id]; id = contexts[id].parent) {
    copier->path[depth++] = id;
  }
  uint32_t copy = copier->contexts[id];
  while (depth > 0) {
    id = copier->path[--depth];
    copy = dictionary_context(&copier->dictionary, copy, copy_frame(copier, contexts[id].frame));
    copier->contexts[id] = copy;
  }
  return copy;
}

static uint32_t copy_thread(struct copier *copier, uint32_t id) {
  if (copier->threads[id]) return copier->threads[id];
  const struct thread *thread = &copier->segment->threads[id];
  return copier->threads[id] = dictionary_thread(&copier->dictionary, thread->tid, thread->name);
}

static void write_queue(struct copier *copier) {
  dictionary_encode(&copier->dictionary, &copier->progress, &copier->writer);
  sample_queue_encode(&copier->queue, &copier->writer);
  sample_queue_clear(&copier->queue);
}

static void copy_sample(struct copier *copier, struct sample sample) {
  // The end of a level names no thread.
  if (!copier->excerpt->threads[sample.thread] && !level_has_ended(&sample)) return;
  sample.context = copy_context(copier, sample.context);
  sample.thread = copy_thread(copier, sample.thread);
  // A key may pass from one event to another, and the queue sorts by event.
  if (event_is_level(sample.event) && sample.time_ns != copier->level_time_ns) {
    write_queue(copier);
    copier->level_time_ns = sample.time_ns;
  }
  sample_queue_add(&copier->queue, &sample);
  if (sample_queue_is_crowded(&copier->queue)) write_queue(copier);
}

static bool copy_earlier_levels(struct copier *copier) {
  struct level_state state = {0};
  bool fits = true;
  for (struct sample sample; fits && segment_next_sample(copier->segment, &sample);) {
    if (sample.time_ns < copier->excerpt->from_ns) fits = level_state_update(&state, &sample);
  }
  for (size_t i = 0; i < state.count; i++) {
    if (!state.levels[i].time_ns) continue;
    state.levels[i].time_ns = copier->excerpt->from_ns;
    copy_sample(copier, state.levels[i]);
  }
  write_queue(copier);
  level_state_release(&state);
  segment_rewind(copier->segment);
  return fits;
}

static void copy_samples(struct copier *copier) {
  for (struct sample sample; segment_next_sample(copier->segment, &sample);) {
    if (is_within(copier->excerpt, sample.time_ns)) copy_sample(copier, sample);
  }
  write_queue(copier);
}

static void copy_histograms(struct copier *copier) {
  for (struct histogram next; segment_next_histogram(copier->segment, &next);) {
    if (!is_within(copier->excerpt, next.time_ns) || !copier->excerpt->threads[next.thread])
      continue;
    next.frame = copy_frame(copier, next.frame);
    next.thread = copy_thread(copier, next.thread);
    histogram_queue_add(&copier->queue.histograms, &next);
    if (sample_queue_is_crowded(&copier->queue)) write_queue(copier);
  }
  write_queue(copier);
}

// A span that reaches into the range may have samples there.
static void copy_spans(struct copier *copier, const bool *threads) {
  const struct excerpt *excerpt = copier->excerpt;
  for (struct span next; segment_next_span(copier->segment, &next);) {
    bool overlaps =
        next.end_ns >= excerpt->from_ns && next.end_ns - next.duration_ns < excerpt->to_ns;
    if (!overlaps || !threads[next.thread]) continue;
    next.name = copy_frame(copier, next.name);
    next.labels = copy_context(copier, next.labels);
    next.thread = copy_thread(copier, next.thread);
    span_queue_add(&copier->queue.spans, &next);
    if (sample_queue_is_crowded(&copier->queue)) write_queue(copier);
  }
  write_queue(copier);
}

static void copy_lists(struct copier *copier) {
  for (size_t i = 0; i < copier->segment->list_count; i++) {
    lists_set(&copier->lists, copier->segment->lists[i].key, copier->segment->lists[i].value);
  }
  lists_encode(&copier->lists, true, &copier->writer);
}

static void copy_facts(struct copier *copier) {
  const struct segment *segment = copier->segment;
  for (size_t i = 0; i < segment->counter_count; i++) {
    facts_set_counter(&copier->facts, segment->counters[i].name.bytes, segment->counters[i].value);
  }
  for (size_t i = 0; i < segment->revision_count; i++) {
    const struct revision *revision = &segment->revisions[i];
    if (!revision_overlaps(revision, copier->excerpt->from_ns, copier->excerpt->to_ns)) continue;
    facts_release(&copier->facts);
    for (size_t p = 0; p < revision->property_count; p++) {
      const struct property *property = &revision->properties[p];
      facts_set_property(&copier->facts, property->key.bytes, property->value.bytes);
    }
    copier->facts.revised_ms = revision->from_ns / NS_PER_MS;
    facts_encode(&copier->facts, true, &copier->writer);
  }
  facts_encode(&copier->facts, false, &copier->writer);  // the counters, if nothing else was left
}

static void copy_totals(struct copier *copier) {
  for (int event = 0; event < EVENT_KIND_COUNT; event++) {
    const struct event_totals *totals = &copier->segment->totals[event];
    struct tally total = {.records = totals->records};
    struct tally unwritten = {.records = totals->unwritten_records};
    memcpy(total.values, totals->values, sizeof total.values);
    memcpy(unwritten.values, totals->unwritten, sizeof unwritten.values);
    totals_encode(event, &total, &unwritten, &copier->writer);
  }
}

static void copy_notes(struct copier *copier) {
  for (size_t i = 0; i < copier->segment->note_count; i++) {
    const struct note *note = &copier->segment->notes[i];
    if (!is_within(copier->excerpt, note->time_ns)) continue;
    note_encode(note->time_ns / NS_PER_MS, text_cut(note->text, MAX_NOTE_BYTES), &copier->writer);
  }
}

static int copy(struct copier *copier) {
  const struct segment *segment = copier->segment;
  const struct excerpt *excerpt = copier->excerpt;
  int error = block_writer_start(&copier->writer);
  if (!error) {
    uint64_t start_ns = MAX(segment->identity.start_ns, excerpt->from_ns);
    error = segment_file_begin(&copier->file, start_ns / NS_PER_MS);
  }
  if (error) return error;
  segment_file_cover(&copier->file, MIN(segment->identity.end_ns, excerpt->to_ns) / NS_PER_MS);
  copy_facts(copier);
  copy_lists(copier);
  copy_totals(copier);
  copy_notes(copier);
  if (!copy_earlier_levels(copier)) return ENOMEM;
  copy_samples(copier);
  copy_histograms(copier);
  copy_spans(copier, excerpt->threads);
  if (excerpt->next) {
    if (!turn_to(copier, excerpt->next)) return ENOMEM;
    copy_spans(copier, excerpt->next_threads);
  }
  if (segment->ended_cleanly && excerpt->to_ns >= segment->identity.end_ns) {
    record_begin(&copier->writer, RECORD_END, 0);
    record_end(&copier->writer);
  }
  return block_writer_finish(&copier->writer);
}

int excerpt_write(struct segment *segment, const struct excerpt *excerpt, int fd) {
  struct copier copier = {
      .excerpt = excerpt,
      .file = {.run_start_ns = segment->run_start_ns,
               .fd = fd,
               .run_id = segment->identity.run_id,
               .sequence = segment->identity.sequence},
      .writer.file = &copier.file,
  };
  dictionary_init(&copier.dictionary, DICTIONARY_BYTES);
  sample_queue_init(&copier.queue, QUEUE_BYTES);
  facts_init(&copier.facts);
  lists_init(&copier.lists, LIST_BYTES);
  int error = turn_to(&copier, segment) ? copy(&copier) : ENOMEM;
  block_writer_release(&copier.writer);
  facts_release(&copier.facts);
  lists_release(&copier.lists);
  sample_queue_release(&copier.queue);
  dictionary_release(&copier.dictionary);
  free(copier.contexts);
  return error;
}
