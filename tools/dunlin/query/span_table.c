#include "tools/dunlin/query/span_table.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "agent/options/words.h"

static char *copy_trace(const char *trace) {
  if (trace == NULL || *trace == '\0') return NULL;
  size_t size = strlen(trace) + 1;
  return memcpy(allocate(size, 1), trace, size);
}

struct kept_span kept_span_copy(const struct kept_span *span) {
  struct kept_span copy = *span;
  copy.trace = copy_trace(span->trace);
  json_incref(copy.labels);
  return copy;
}

void kept_span_release(struct kept_span *span) {
  free(span->trace);
  json_decref(span->labels);
}

struct kept_span *span_table_find(const struct span_table *table, uint64_t id) {
  if (id < table->least_id || id > table->most_id) return NULL;
  uint32_t place = id_map_get(&table->places, id);
  return place != 0 ? &table->items[place - 1] : NULL;
}

void span_table_put(struct span_table *table, const struct kept_span *span) {
  if (table->count == 0) *table = (struct span_table){.places = map_create(), .least_id = span->id};
  struct kept_span *known = span_table_find(table, span->id);
  if (known == NULL) {
    table->items = reserve(table->items, &table->capacity, table->count + 1, sizeof *span);
    table->items[table->count++] = kept_span_copy(span);
    map_put(&table->places, span->id, (uint32_t)table->count);
    table->least_id = MIN(table->least_id, span->id);
    table->most_id = MAX(table->most_id, span->id);
  } else if (span_supersedes(span, known)) {
    kept_span_release(known);
    *known = kept_span_copy(span);
  }
}

// Of a key that was set twice, the later value holds.
static json_t *read_labels(const struct segment *segment, uint32_t context) {
  json_t *labels = json_object();
  for (; context != CONTEXT_ROOT; context = segment->contexts[context].parent) {
    const struct frame *frame = &segment->frames[segment->contexts[context].frame];
    const struct function *label = &segment->functions[frame->function];
    // A mark, such as `[overflow]`, has only a name.
    struct text key = frame->kind == FRAME_LABEL ? label->holder : label->name;
    struct text value = frame->kind == FRAME_LABEL ? label->name : text_of("");
    if (json_object_getn(labels, key.bytes, key.size) == NULL) {
      json_object_setn_new(labels, key.bytes, key.size, json_from_text(value));
    }
  }
  return labels;
}

static uint32_t tag_labels(const struct patterns *wanted, const json_t *labels) {
  uint32_t tags = 0;
  for (size_t i = 0; i < wanted->count; i++) {
    const char *typed = wanted->items[i];
    size_t separator = strcspn(typed, ":=");
    struct text key = word_trim((struct text){typed, separator});
    const json_t *value = json_object_getn(labels, key.bytes, key.size);
    if (value != NULL && pattern_matches(typed + separator + 1, json_to_text(value))) {
      tags |= (uint32_t)TAG_FIRST_LABEL << i;
    }
  }
  return tags;
}

static uint32_t tag_trace(const struct patterns *wanted, const char *trace) {
  if (*trace == '\0') return 0;
  for (size_t i = 0; i < wanted->count; i++) {
    if (strcasecmp(wanted->items[i], trace) == 0) return TAG_TRACE;
  }
  return patterns_match_any(wanted, text_of(trace)) ? TAG_TRACE : 0;
}

void span_table_add_segment(struct span_table *table, struct segment *segment,
                            struct span_names *names) {
  const struct span_selectors *selectors = &names->query->spans;
  bool has_details = names->query->event == &events[EVENT_SPAN];
  struct span_namer namer = span_namer_create(names, segment);
  json_t **labels = allocate(segment->context_count, sizeof(json_t *));
  for (struct span span; segment_next_span(segment, &span);) {
    struct kept_span kept = {span.id,
                             span.parent,
                             span.end_ns,
                             span.duration_ns,
                             span.paused_ns,
                             .name = span_namer_name(&namer, span.name),
                             .is_open = span.is_open};
    bool needs_labels = span.labels != CONTEXT_ROOT && (has_details || selectors->labels.count > 0);
    if (needs_labels && labels[span.labels] == NULL) {
      labels[span.labels] = read_labels(segment, span.labels);
    }
    kept.tags = tag_trace(&selectors->traces, span.trace) |
                tag_labels(&selectors->labels, labels[span.labels]);
    if (has_details) {
      kept.thread = span_namer_thread(&namer, span.thread);
      kept.tid = segment->threads[span.thread].tid;
      kept.id_in_trace = span.id_in_trace;
      kept.trace = span.trace;
      kept.labels = labels[span.labels];
    }
    span_table_put(table, &kept);
  }
  for (size_t i = 0; i < segment->context_count; i++) json_decref(labels[i]);
  free(labels);
  span_namer_release(&namer);
  segment_rewind(segment);
}

void span_table_release(struct span_table *table) {
  for (size_t i = 0; i < table->count; i++) kept_span_release(&table->items[i]);
  free(table->items);
  if (table->count > 0) id_map_release(&table->places);
  *table = (struct span_table){0};
}
