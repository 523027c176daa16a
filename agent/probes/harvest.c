#include "agent/probes/harvest.h"

#include <sys/param.h>

#include "agent/aggregate/aggregator.h"
#include "agent/aggregate/frames.h"

struct reaping {
  struct harvest *harvest;
  struct thread *thread;
  const char *group;  // for no thread
  int64_t time;
  uint32_t thread_id, generation;
};

// A flush may end the generation, so this comes before any id is fetched.
static void make_room(struct reaping *reaping) {
  aggregator_make_room();
  if (reaping->generation == aggregator_generation()) return;
  reaping->generation = aggregator_generation();
  reaping->thread_id = reaping->group ? aggregator_thread_group(reaping->group)
                                      : aggregator_thread(reaping->thread, reaping->time);
}

static uint32_t frame_of(const struct reaping *reaping, uint32_t index) {
  if (index >= CALL_OVERFLOW) {
    return frames_mark(index == CALL_OVERFLOW ? MARK_OVERFLOW : MARK_TRUNCATED);
  }
  struct method *method = methods_at(reaping->harvest->tracker->methods, index);
  if (!method) return frames_mark(MARK_UNLOADED);
  if (method->generation != reaping->generation) {
    struct method_names names = method_names_of(method);
    struct function spelled = {names.holder, names.name, names.descriptor, names.source_file};
    method->frame = frames_method(&spelled, PEEK(method->first_line));
    method->generation = reaping->generation;
  }
  return method->frame;
}

// The table is ours now, and a node's links to its siblings can hold its context instead.
enum { CONTEXT, GENERATION };

static uint32_t context_of(const struct reaping *reaping, struct call_node *node) {
  const struct call_store *store = &reaping->harvest->tracker->tables;
  struct call_node **unnamed = (struct call_node **)aggregator_scratch();
  size_t count = 0;
  for (; node->parent && node->branch.siblings[GENERATION] != reaping->generation; count++) {
    unnamed[count] = node;
    node = call_store_at(store, node->parent);
  }
  uint32_t context = node->parent ? node->branch.siblings[CONTEXT] : CONTEXT_ROOT;
  while (count--) {
    struct call_branch *branch = &unnamed[count]->branch;
    context = aggregator_callee(context, frame_of(reaping, branch->method));
    branch->siblings[CONTEXT] = context;
    branch->siblings[GENERATION] = reaping->generation;
  }
  return context;
}

static int64_t cost_of(const struct probe_cost *cost, uint64_t calls, uint64_t calls_made) {
  return ((int64_t)calls * cost->inner_ps + (int64_t)calls_made * cost->outer_ps + 500) / 1000;
}

static void add_sample(const struct reaping *reaping, uint32_t context,
                       const struct call_node *node) {
  struct harvest *harvest = reaping->harvest;
  const struct calibration *costs = &harvest->calibration;
  int64_t removed = MIN(cost_of(&costs->wall, node->calls, node->calls_made), node->ns);
  int64_t cpu_ns = node->cpu_ns - cost_of(&costs->cpu, node->calls, node->calls_made);
  harvest->totals.calls += node->calls;
  harvest->totals.cost_ns += cost_of(&costs->wall, node->calls, node->calls);
  aggregator_add_sample(&(struct sample){
      .time_ns = aggregator_epoch_time(reaping->time),
      .thread = reaping->thread_id,
      .context = context,
      .event = EVENT_TIME,
      .values = {[TIME_NS] = (uint64_t)(node->ns - removed),
                 [TIME_CALLS] = node->calls,
                 [TIME_CPU_NS] = (uint64_t)MAX(cpu_ns, 0),
                 [TIME_GC_NS] = (uint64_t)node->paused_ns,
                 [TIME_PROBE_NS] = (uint64_t)removed},
  });
}

static void reap_node(void *context, struct call_node *node) {
  struct reaping *reaping = context;
  node->branch.siblings[GENERATION] = 0;
  if (!node->calls && !node->ns && !node->paused_ns && !node->cpu_ns) return;
  make_room(reaping);
  add_sample(reaping, context_of(reaping, node), node);
  reaping->harvest->totals.nodes += node->calls != 0;
  const struct call_node *parent = call_store_at(&reaping->harvest->tracker->tables, node->parent);
  if (parent->branch.method == CALL_OVERFLOW) {
    reaping->harvest->totals.calls_in_overflow += node->calls;
  }
}

static void reap_histogram(struct reaping *reaping, const struct call_histogram *histogram) {
  static struct bucket_count buckets[LOG_BUCKETS];
  size_t count = 0;
  for (uint32_t octave = 0; octave < LOG_OCTAVES; octave++) {
    if (!histogram->octaves[octave]) continue;
    const uint32_t *counts =
        call_store_at(&reaping->harvest->tracker->tables, histogram->octaves[octave]);
    for (uint32_t i = 0; i < LOG_BUCKETS_PER_OCTAVE; i++) {
      if (!counts[i]) continue;
      buckets[count++] = (struct bucket_count){octave * LOG_BUCKETS_PER_OCTAVE + i, counts[i]};
    }
  }
  if (!count) return;
  make_room(reaping);
  aggregator_add_histogram(&(struct histogram){
      .time_ns = aggregator_epoch_time(reaping->time),
      .thread = reaping->thread_id,
      .frame = frame_of(reaping, histogram->branch.method),
      .event = EVENT_TIME,
      .buckets = buckets,
      .bucket_count = count,
  });
}

void harvest_table(struct harvest *harvest, struct call_table *table, struct thread *thread) {
  if (!table) return;
  struct call_store *store = &harvest->tracker->tables;
  struct reaping reaping = {harvest, thread, thread ? NULL : "[virtual threads]",
                            .time = clock_now()};
  call_table_flush(table, store);
  call_table_each_node(table, store, reap_node, &reaping);
  for (uint32_t offset = table->latest_histogram; offset;) {
    const struct call_histogram *histogram = call_store_at(store, offset);
    reap_histogram(&reaping, histogram);
    offset = histogram->next;
  }
  struct harvest_totals *totals = &harvest->totals;
  for (int i = 0; i < CALL_COUNTS; i++) totals->counts[i] += table->counts[i];
  totals->peak_depth = MAX(totals->peak_depth, table->peak_depth);
  call_table_destroy(table, store);
}

void harvest_strays(struct harvest *harvest) {
  struct tracker *tracker = harvest->tracker;
  // Acquire: pairs with the release in place_stray.
  if (!atomic_exchange_explicit(&tracker->has_strays, false, memory_order_acquire)) return;
  struct reaping reaping = {harvest, .time = clock_now()};
  for (uint32_t index = methods_count(tracker->methods); index; index--) {
    struct method *method = methods_at(tracker->methods, index);
    if (!method || (!PEEK(method->stray_calls) && !PEEK(method->stray_ns))) continue;
    struct call_node node = {
        .calls = (uint64_t)atomic_exchange_explicit(&method->stray_calls, 0, memory_order_relaxed),
        .ns = atomic_exchange_explicit(&method->stray_ns, 0, memory_order_relaxed)};
    make_room(&reaping);
    add_sample(&reaping,
               aggregator_callee(aggregator_mark(MARK_OVERFLOW), frame_of(&reaping, index)), &node);
    harvest->totals.calls_in_overflow += node.calls;
  }
}
