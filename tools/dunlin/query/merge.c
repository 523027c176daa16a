#include "tools/dunlin/query/merge.h"

#include <stdlib.h>

#include "tools/dunlin/query/groups.h"
#include "tools/dunlin/query/naming.h"

// Which patterns a frame matches, or any frame of a stack.
enum { INCLUDED = 1, EXCLUDED = 2 };

enum verdict { UNSEEN, CHOSEN, PASSED_OVER };

// Samples of one group and context. Ids start at 1.
struct sum {
  uint32_t group;
  uint32_t context;
  uint32_t next;  // in the same group
  uint32_t cohort;
  uint64_t values[ROW_VALUES];
  double variance;
};

struct group {
  uint32_t symbol;
  uint32_t first_sum;
};

struct named_frame {
  uint32_t symbol;  // 0: not named yet
  uint16_t matches;
  uint16_t kind;
};

struct placed_context {
  uint32_t group;  // the one for which the rest holds
  uint32_t node;
  uint32_t matches;
};

struct merge {
  struct segment *segment;
  const struct recording *recording;
  const struct query *query;
  struct symbols *symbols;
  struct tree *stacks;
  struct cohorts *cohorts;
  struct variances *variances;
  struct scatter scatter;
  struct builder scratch;

  enum verdict *threads;
  struct id_map group_ids;  // by thread, by minute, or under 0
  struct group *groups;
  size_t group_count, group_capacity;
  uint32_t *latest_sums;  // by context
  struct sum *sums;
  size_t sum_count, sum_capacity;

  struct named_frame *frames;
  struct named_frame *functions;  // for their frames without a line
  struct placed_context *contexts;
  uint32_t *path;
};

static uint32_t name_group(struct merge *merge, const struct sample *sample) {
  switch (merge->query->grouping) {
    case BY_THREAD:
      return group_of_thread(merge->symbols, &merge->segment->threads[sample->thread]);
    case BY_JVM:
      return group_of_run(merge->symbols, merge->segment);
    case BY_MINUTE:
      return group_of_minute(merge->symbols, sample->time_ns);
    default:
      return 0;
  }
}

static uint32_t find_group(struct merge *merge, uint64_t key, const struct sample *sample) {
  uint32_t id = id_map_get(&merge->group_ids, key);
  if (id != 0) return id;
  id = (uint32_t)++merge->group_count;
  merge->groups = reserve(merge->groups, &merge->group_capacity, id + 1, sizeof *merge->groups);
  merge->groups[id] = (struct group){.symbol = name_group(merge, sample)};
  map_put(&merge->group_ids, key, id);
  return id;
}

// 0 for a thread that is out of scope. A pause or a stall is of them all.
static uint32_t group_of(struct merge *merge, const struct sample *sample) {
  enum grouping grouping = merge->query->grouping;
  enum verdict *verdict = &merge->threads[sample->thread];
  if (*verdict == UNSEEN) {
    const struct thread *thread = &merge->segment->threads[sample->thread];
    *verdict = scope_has_thread(merge->recording->scope, thread) ? CHOSEN : PASSED_OVER;
  }
  if (*verdict == PASSED_OVER && !event_is_of_process(sample->event)) return 0;
  if (grouping == BY_MINUTE) return find_group(merge, sample->time_ns / NS_PER_MINUTE, sample);
  return find_group(merge, grouping == BY_THREAD ? sample->thread : 0, sample);
}

static uint32_t cohort_of(const struct merge *merge, const struct sample *sample) {
  if (merge->cohorts == NULL) return 0;
  return (uint32_t)
      sample->values[sample->event == EVENT_LIVE ? LIVE_GENERATION : ALLOC_PAUSES_BEFORE];
}

// A context that goes back and forth between groups gets several sums, which costs less than
// hashing.
static void add_sample(struct merge *merge, const struct sample *sample, int first_value) {
  uint32_t group = group_of(merge, sample), cohort = cohort_of(merge, sample);
  if (group == 0) return;
  uint32_t id = merge->latest_sums[sample->context];
  if (id == 0 || merge->sums[id].group != group || merge->sums[id].cohort != cohort) {
    id = merge->latest_sums[sample->context] = (uint32_t)++merge->sum_count;
    merge->sums = reserve(merge->sums, &merge->sum_capacity, id + 1, sizeof *merge->sums);
    merge->sums[id] = (struct sum){group, sample->context, .next = merge->groups[group].first_sum,
                                   .cohort = cohort};
    merge->groups[group].first_sum = id;
  }
  values_add_sample(merge->sums[id].values, first_value, sample);
  if (merge->variances != NULL) merge->sums[id].variance += scatter_of(&merge->scatter, sample);
}

static struct named_frame name_anew(struct merge *merge, const struct frame *frame) {
  const struct query *query = merge->query;
  const struct function *function = &merge->segment->functions[frame->function];
  struct named_frame named = {.kind = frame->kind};
  if (frame_matches(function, frame, &query->includes, &merge->scratch)) named.matches |= INCLUDED;
  if (frame_matches(function, frame, &query->excludes, &merge->scratch)) named.matches |= EXCLUDED;
  struct symbol symbol = frame_symbol(function, frame, query, &merge->scratch);
  named.symbol = symbols_add(merge->symbols, &symbol);
  return named;
}

static struct named_frame name_frame(struct merge *merge, uint32_t id) {
  if (merge->frames[id].symbol != 0) return merge->frames[id];
  struct frame frame = frame_simplify(merge->segment->frames[id], merge->query);
  struct named_frame *shared = &merge->functions[frame.function];
  if (frame.line != 0) return merge->frames[id] = name_anew(merge, &frame);
  if (shared->symbol == 0 || shared->kind != frame.kind) *shared = name_anew(merge, &frame);
  return merge->frames[id] = *shared;
}

// Above the level of methods, a callee with its caller's name folds into the caller.
static uint32_t descend(struct merge *merge, uint32_t node, struct named_frame frame) {
  const struct node *caller = &merge->stacks->nodes[node];
  bool folds = merge->query->level != LEVEL_METHOD && frame.kind != FRAME_MARK &&
               frame.kind != FRAME_LABEL && caller->symbol == frame.symbol;
  return folds ? node : tree_child(merge->stacks, node, frame.symbol);
}

// Climbs to a context whose place is known, then places those on the way back down.
static struct placed_context place(struct merge *merge, uint32_t group, uint32_t context) {
  const struct context *contexts = merge->segment->contexts;
  size_t depth = 0;
  for (; merge->contexts[context].group != group; context = contexts[context].parent) {
    merge->path[depth++] = context;
  }
  struct placed_context placed = merge->contexts[context];
  while (depth > 0) {
    context = merge->path[--depth];
    struct named_frame frame = name_frame(merge, contexts[context].frame);
    placed.matches |= frame.matches;
    if (!(placed.matches & EXCLUDED)) placed.node = descend(merge, placed.node, frame);
    merge->contexts[context] = placed;
  }
  return placed;
}

// So that every sample has a row.
static uint32_t place_stackless(struct merge *merge, uint32_t top) {
  struct symbol mark = {.name = text_of("[unknown: no stack]"), .kind = FRAME_MARK};
  mark.function_size = mark.name.size;
  return tree_child(merge->stacks, top, symbols_add(merge->symbols, &mark));
}

static void add_cohort(struct cohorts *cohorts, uint32_t node, const struct sum *sum) {
  cohorts->items =
      reserve(cohorts->items, &cohorts->capacity, cohorts->count + 1, sizeof *cohorts->items);
  cohorts->items[cohorts->count++] = (struct cohort){
      cohorts->base + sum->cohort, node, sum->values[ALLOC_BYTES], sum->values[ALLOC_OBJECTS]};
}

static void merge_group(struct merge *merge, uint32_t group) {
  uint32_t top = tree_child(merge->stacks, TREE_ROOT, merge->groups[group].symbol);
  bool takes_all =
      merge->query->includes.count == 0 || event_is_of_process(kind_of(merge->query->event));
  uint32_t matches = takes_all ? INCLUDED : 0;
  merge->contexts[CONTEXT_ROOT] = (struct placed_context){group, top, matches};
  for (uint32_t id = merge->groups[group].first_sum; id != 0; id = merge->sums[id].next) {
    struct placed_context placed = place(merge, group, merge->sums[id].context);
    if (placed.matches != INCLUDED) continue;
    if (placed.node == top) placed.node = place_stackless(merge, top);
    values_add(merge->stacks->nodes[placed.node].self, merge->sums[id].values);
    if (merge->cohorts != NULL) add_cohort(merge->cohorts, placed.node, &merge->sums[id]);
    if (merge->variances != NULL)
      variances_add(merge->variances, placed.node, merge->sums[id].variance);
  }
}

static void merge_histograms(struct merge *merge, struct latencies *latencies) {
  for (struct histogram histogram; segment_next_histogram(merge->segment, &histogram);) {
    if (&events[histogram.event] != merge->query->event) continue;
    struct sample origin = {.time_ns = histogram.time_ns, .thread = histogram.thread};
    uint32_t group = recording_wants(merge->recording, &origin) ? group_of(merge, &origin) : 0;
    if (group == 0) continue;
    latencies_add(latencies, merge->groups[group].symbol, name_frame(merge, histogram.frame).symbol,
                  &histogram);
  }
}

static void merge_release(struct merge *merge) {
  id_map_release(&merge->group_ids);
  void *arrays[] = {merge->scratch.bytes, merge->threads, merge->groups,
                    merge->sums,          merge->frames,  merge->functions,
                    merge->contexts,      merge->path,    merge->latest_sums};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
}

static struct merge merge_start(struct segment *segment, const struct recording *recording,
                                const struct query *query, struct merge_target target) {
  struct merge merge = {
      .segment = segment,
      .recording = recording,
      .query = query,
      .symbols = target.symbols,
      .stacks = target.stacks,
      .cohorts = target.cohorts,
      .variances = target.variances,
      .threads = allocate(segment->thread_count, sizeof *merge.threads),
      .group_ids = map_create(),
      .latest_sums = allocate(segment->context_count, sizeof *merge.latest_sums),
      .frames = allocate(segment->frame_count, sizeof *merge.frames),
      .functions = allocate(segment->function_count, sizeof *merge.functions),
      .contexts = allocate(segment->context_count, sizeof *merge.contexts),
      .path = allocate(segment->context_count, sizeof *merge.path),
  };
  if (merge.variances != NULL) merge.scatter = scatter_start(segment, recording, query);
  merge.groups = reserve(NULL, &merge.group_capacity, 1, sizeof *merge.groups);
  merge.sums = reserve(NULL, &merge.sum_capacity, 1, sizeof *merge.sums);
  return merge;
}

uint64_t merge_segment(struct segment *segment, const struct recording *recording,
                       const struct query *query, struct merge_target target) {
  struct merge merge = merge_start(segment, recording, query, target);
  uint64_t found = 0;
  for (struct sample sample; segment_next_sample(segment, &sample);) {
    if (&events[sample.event] != query->event) continue;
    found++;
    if (!recording_wants(recording, &sample)) continue;
    if (target.requests == NULL || span_window_admits(target.requests, sample.span)) {
      add_sample(&merge, &sample, 0);
    }
  }
  for (uint32_t group = 1; group <= merge.group_count; group++) merge_group(&merge, group);
  if (target.latencies != NULL) merge_histograms(&merge, target.latencies);
  merge_release(&merge);
  return found;
}

void merge_snapshot(const struct snapshot *snapshot, uint64_t time_ns,
                    const struct recording *recording, const struct query *query,
                    struct merge_target target) {
  struct merge merge = merge_start(snapshot->segment, recording, query, target);
  for (size_t i = 0; i < snapshot->state.count; i++) {
    struct sample level = snapshot->state.levels[i];
    if (level.time_ns == 0 || &events[level.event] != query_levels(query)) continue;
    level.time_ns = time_ns;
    add_sample(&merge, &level, first_level_value(query->event));
  }
  for (uint32_t group = 1; group <= merge.group_count; group++) merge_group(&merge, group);
  merge_release(&merge);
}
