#include "tools/dunlin/query/span_rows.h"

#include <stdlib.h>
#include <sys/param.h>

#include "lockfree/log_buckets.h"

struct span_rows span_rows_create(struct span_names *names) {
  return (struct span_rows){names,
                            {names->symbols, .grouping = names->query->grouping},
                            .places = map_create(),
                            .latencies = latencies_create()};
}

static uint64_t key_of(uint32_t group, uint32_t name) {
  return (uint64_t)group << 32 | name;
}

static struct span_row *find_row(struct span_rows *rows, uint32_t group, uint32_t name) {
  uint32_t place = id_map_get(&rows->places, key_of(group, name));
  if (place != 0) return &rows->items[place - 1];
  rows->items = reserve(rows->items, &rows->capacity, rows->count + 1, sizeof *rows->items);
  rows->items[rows->count++] = (struct span_row){.group = group, .name = name};
  map_put(&rows->places, key_of(group, name), (uint32_t)rows->count);
  return &rows->items[rows->count - 1];
}

struct addition {
  uint32_t name;  // among the span_names
  struct named_thread thread;
  uint64_t time_ns;
  uint64_t values[ROW_VALUES];
  uint64_t longest_ns;
  const struct histogram *histogram;  // or NULL
};

static void add(struct span_rows *rows, const struct addition *added) {
  const struct span_name *name = &rows->names->items[added->name];
  if (!name->is_chosen || !added->thread.is_in_scope) return;
  uint32_t group = groups_find(&rows->groups, added->thread.symbol, added->time_ns);
  for (;; group = 0) {
    struct span_row *row = find_row(rows, group, name->symbol);
    values_add(row->values, added->values);
    row->longest_ns = MAX(row->longest_ns, added->longest_ns);
    if (added->histogram != NULL && rows->names->query->wants_latency) {
      latencies_add(&rows->latencies, group, name->symbol, added->histogram);
    }
    if (group == 0) return;
  }
}

static struct addition addition_of(struct span_namer *namer, uint32_t frame, uint32_t thread,
                                   uint64_t time_ns) {
  return (struct addition){span_namer_name(namer, frame), span_namer_thread(namer, thread),
                           .time_ns = time_ns};
}

void span_rows_add_segment(struct span_rows *rows, struct segment *segment,
                           const struct recording *recording) {
  const struct query *query = rows->names->query;
  if (query->grouping == BY_JVM) rows->groups.run = group_of_run(rows->names->symbols, segment);
  if (selects_by_tags(&query->spans)) return;
  bool counts_slow = query->spans.has_threshold && !query->wants_latency;
  struct span_namer namer = span_namer_create(rows->names, segment);
  for (struct sample sample; !counts_slow && segment_next_sample(segment, &sample);) {
    if (sample.event != EVENT_SPAN || !recording_wants(recording, &sample)) continue;
    struct addition added =
        addition_of(&namer, segment->contexts[sample.context].frame, sample.thread, sample.time_ns);
    values_add_sample(added.values, 0, &sample);
    add(rows, &added);
  }
  for (struct histogram histogram; segment_next_histogram(segment, &histogram);) {
    if (histogram.event != EVENT_SPAN || !recording_wants_time(recording, histogram.time_ns))
      continue;
    struct addition added =
        addition_of(&namer, histogram.frame, histogram.thread, histogram.time_ns);
    added.histogram = &histogram;
    if (counts_slow) {
      threshold_count_matches(&rows->names->items[added.name].threshold, &histogram, added.values);
    }
    add(rows, &added);
  }
  for (struct span span; query->wants_latency && segment_next_span(segment, &span);) {
    if (span.is_open || !recording_wants_time(recording, span.end_ns)) continue;
    struct addition added = addition_of(&namer, span.name, span.thread, span.end_ns);
    added.longest_ns = span.duration_ns;
    add(rows, &added);
  }
  span_namer_release(&namer);
  segment_rewind(segment);
}

void span_rows_add_span(struct span_rows *rows, const struct kept_span *span) {
  struct bucket_count bucket = {log_bucket_of(span->duration_ns), 1};
  add(rows, &(struct addition){span->name,
                               span->thread,
                               span->end_ns,
                               {[SPAN_COUNT] = 1, [SPAN_NS] = span->duration_ns},
                               span->duration_ns,
                               &(struct histogram){.buckets = &bucket, .bucket_count = 1}});
}

// The slowest span of each second is kept, unless it was lost or ended just outside the row.
static void set_latency(const struct span_rows *rows, struct span_row *row) {
  const struct latency *latency = latencies_find(&rows->latencies, row->group, row->name);
  if (latency == NULL) return;
  row->latency = *latency;
  uint64_t *ns = row->latency.ns;
  row->has_exact_max = log_bucket_of(row->longest_ns) >= log_bucket_of(ns[QUANTILE_MAX]);
  if (!row->has_exact_max) return;
  for (int i = 0; i < QUANTILES; i++) {
    bool is_last = quantile_rank(&quantiles[i], latency->count) == latency->count;
    ns[i] = is_last ? row->longest_ns : MIN(ns[i], row->longest_ns);
  }
}

static int rising(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

struct ordering {
  const struct symbol *symbols;
  const uint64_t *names_ns;  // by symbol
};

static int compare_rows(const void *left, const void *right, void *state) {
  const struct ordering *ordering = state;
  const struct symbol *symbols = ordering->symbols;
  const struct span_row *a = left, *b = right;
  int order = rising(ordering->names_ns[b->name], ordering->names_ns[a->name]);
  if (order == 0) order = strcmp(symbols[a->name].name.bytes, symbols[b->name].name.bytes);
  if (order == 0) order = rising(a->name, b->name);
  if (order == 0) order = rising(a->group != 0, b->group != 0);
  if (order == 0) order = rising(symbols[a->group].rank, symbols[b->group].rank);
  if (order == 0) order = rising(b->values[SPAN_NS], a->values[SPAN_NS]);
  return order != 0 ? order : strcmp(symbols[a->group].name.bytes, symbols[b->group].name.bytes);
}

void span_rows_finish(struct span_rows *rows, struct tree *stacks) {
  const struct symbols *symbols = rows->names->symbols;
  uint64_t *names_ns = allocate(symbols->count, sizeof *names_ns);
  latencies_finish(&rows->latencies);
  size_t count = 0;
  for (size_t i = 0; i < rows->count; i++) {
    struct span_row row = rows->items[i];
    if (!values_any(row.values)) continue;
    set_latency(rows, &row);
    rows->items[count++] = row;
    if (row.group == 0) names_ns[row.name] = row.values[SPAN_NS];
    if (stacks == NULL || (row.group == 0 && rows->groups.grouping != BY_NOTHING)) continue;
    uint32_t node = tree_child(stacks, tree_child(stacks, TREE_ROOT, row.group), row.name);
    values_add(stacks->nodes[node].self, row.values);
  }
  rows->count = count;
  if (count > 1) {
    qsort_r(rows->items, count, sizeof *rows->items, compare_rows,
            &(struct ordering){symbols->items, names_ns});
  }
  free(names_ns);
}

void span_rows_release(struct span_rows *rows) {
  if (rows->names == NULL) return;
  free(rows->items);
  id_map_release(&rows->places);
  latencies_release(&rows->latencies);
}
