#include "tools/dunlin/query/span_window.h"

#include <stdlib.h>

// The segments' tables, and then the far spans.
enum { TABLES = WINDOW_SEGMENTS + 1 };

static struct span_table *table_at(struct span_window *window, int place) {
  return place < WINDOW_SEGMENTS ? &window->tables[place] : &window->survey->far[window->run_first];
}

static struct kept_span *find(struct span_window *window, uint64_t id) {
  struct kept_span *best = NULL;
  for (int place = 0; place < TABLES; place++) {
    struct kept_span *span = span_table_find(table_at(window, place), id);
    if (span != NULL && (best == NULL || span_supersedes(span, best))) best = span;
  }
  return best;
}

// Each span goes by the end of its best record, so no other record of it can go again.
static void retire_until(struct span_window *window, uint64_t until_ns) {
  if (window->retire == NULL || until_ns <= window->retired_until_ns) return;
  for (int place = 0; place < TABLES; place++) {
    const struct span_table *table = table_at(window, place);
    for (size_t i = 0; i < table->count; i++) {
      const struct kept_span *span = &table->items[i];
      if (span->end_ns >= window->retired_until_ns && span->end_ns < until_ns &&
          span_overlaps(span, window->recording->wanted) && find(window, span->id) == span) {
        window->retire(window->state, span);
      }
    }
  }
  window->retired_until_ns = until_ns;
}

static void leave_run(struct span_window *window) {
  if (window->has_entered) retire_until(window, UINT64_MAX);
  for (int i = 0; i < WINDOW_SEGMENTS; i++) span_table_release(&window->tables[i]);
  window->retired_until_ns = 0;
  window->has_entered = false;
}

static void load(struct span_window *window, struct span_table *table, size_t index) {
  if (index < window->run_first || index >= window->run_end) return;
  struct segment *segment = recording_peek(window->recording, index);
  if (segment == NULL) return;
  span_table_add_segment(table, segment, &window->survey->names);
  segment_free(segment);
}

void span_window_enter(struct span_window *window, const struct segment_entry *entry,
                       struct segment *segment) {
  size_t index = (size_t)(entry - window->recording->list.entries);
  struct span_table *tables = window->tables;
  if (index >= window->run_end) {
    leave_run(window);
    while (index >= window->run_end) {
      window->run_first = window->run_end;
      window->run_end = recording_run_end(window->recording, window->run_first);
    }
  } else if (entry[-1].identity.end_ns > SPAN_SLACK_NS) {
    retire_until(window, entry[-1].identity.end_ns - SPAN_SLACK_NS);
  }
  bool slides = window->has_entered && index == window->index + 1;
  span_table_release(&tables[0]);
  if (slides) {
    tables[0] = tables[1];
    tables[1] = tables[2];
    tables[2] = (struct span_table){0};
  } else {
    span_table_release(&tables[1]);
    span_table_release(&tables[2]);
    if (index > 0) load(window, &tables[0], index - 1);
  }
  // The last segment may have grown since it was read as the next one.
  if (!slides || index + 1 == window->run_end) {
    span_table_add_segment(&tables[1], segment, &window->survey->names);
  }
  load(window, &tables[2], index + 1);
  window->index = index;
  window->has_entered = true;
}

// Parents that go round in a circle end where it closes.
struct span_chain span_window_chain(struct span_window *window, uint64_t id) {
  size_t count = 0;
  uint64_t visit = ++window->survey->visits;
  for (struct kept_span *span; id != 0 && (span = find(window, id)) != NULL; id = span->parent) {
    if (span->visit == visit) break;
    span->visit = visit;
    window->chain =
        reserve(window->chain, &window->chain_capacity, count + 1, sizeof(struct kept_span *));
    window->chain[count++] = span;
  }
  return (struct span_chain){window->chain, count};
}

bool span_window_finds_tags(const struct span_window *window, struct span_chain chain) {
  uint32_t missing = tags_wanted(&window->survey->names.query->spans);
  for (size_t i = 0; i < chain.count; i++) missing &= ~chain.spans[i]->tags;
  return missing == 0;
}

bool span_window_admits(struct span_window *window, uint64_t id) {
  struct span_chain chain = span_window_chain(window, id);
  window->orphans += id != 0 && chain.count == 0;
  for (size_t i = 0; i < chain.count; i++) {
    if (span_survey_chooses(window->survey, chain.spans[i])) {
      return span_window_finds_tags(window, chain);
    }
  }
  return false;
}

void span_window_finish(struct span_window *window) {
  leave_run(window);
  free(window->chain);
}
