#include "tools/dunlin/top/ranking.h"

#include <stdlib.h>

#include "tools/dunlin/query/merge.h"
#include "tools/dunlin/query/overloads.h"
#include "tools/dunlin/query/telling.h"
#include "tools/dunlin/views/view.h"

static void add_row(struct ranking *ranking, struct rank row) {
  ranking->rows = reserve(ranking->rows, &ranking->capacity, ranking->count + 1, sizeof row);
  ranking->rows[ranking->count++] = row;
}

static struct text name_of(const struct ranking *ranking, const struct node *node) {
  return ranking->symbols.items[node->symbol].name;
}

static int main_state(const uint64_t values[ROW_VALUES]) {
  int state = WALL_ROW_RUNNING;
  for (int i = state + 1; i <= WALL_ROW_IN_IO; i++) {
    if (values[i] > values[state]) state = i;
  }
  return state;
}

// By time, which stays right when the interval changes.
static void rank_methods(struct ranking *ranking, const struct tree *stacks, uint32_t group,
                         struct tree *rows, int ns) {
  flat_view.reduce(stacks, group, 0, rows, TREE_ROOT);
  ranking->wholes[0] = ranking->wholes[1] = stacks->nodes[group].total[ns];
  for (size_t id = TREE_ROOT + 1; id < rows->count; id++) {
    const struct node *node = &rows->nodes[id];
    add_row(ranking, (struct rank){name_of(ranking, node),
                                   text_of(""),
                                   {node->self[ns], node->total[ns]},
                                   node->self[TIME_CALLS],
                                   .state = main_state(node->total)});
  }
}

// `rows` has classes, and methods below them.
static void add_pairs(struct ranking *ranking, const struct tree *rows) {
  for (size_t id = TREE_ROOT + 1; id < rows->count; id++) {
    const struct node *node = &rows->nodes[id];
    if (!values_any(node->self)) continue;
    bool has_creator = node->parent != TREE_ROOT;
    add_row(ranking,
            (struct rank){has_creator ? name_of(ranking, node) : text_of(""),
                          name_of(ranking, has_creator ? &rows->nodes[node->parent] : node),
                          .measures = {node->self[0], node->self[1]}});
  }
}

static void rank_sites(struct ranking *ranking, const struct tree *stacks, uint32_t group,
                       struct tree *rows) {
  sites_view.reduce(stacks, group, sites_view.default_frames, rows, TREE_ROOT);
  memcpy(ranking->wholes, stacks->nodes[group].total, sizeof ranking->wholes);
  add_pairs(ranking, rows);
}

// By the lock's class and the innermost method of the program, or else of all.
static void rank_locks(struct ranking *ranking, const struct tree *stacks, uint32_t group,
                       struct tree *rows) {
  const struct node *nodes = stacks->nodes;
  memcpy(ranking->wholes, nodes[group].total, sizeof ranking->wholes);
  for (struct walk walk = {.tree = stacks, .top = group}; walk_next(&walk);) {
    const struct node *lock = &nodes[walk.node];
    if (!values_any(lock->self)) continue;
    uint32_t waiter = lock->parent;
    while (waiter != group && !is_of_program(&ranking->symbols.items[nodes[waiter].symbol])) {
      waiter = nodes[waiter].parent;
    }
    uint32_t row = tree_child(rows, TREE_ROOT, lock->symbol);
    if (lock->parent != group)
      row = tree_child(rows, row, nodes[waiter != group ? waiter : lock->parent].symbol);
    values_add(rows->nodes[row].self, lock->self);
  }
  add_pairs(ranking, rows);
}

static void rank_spans(struct ranking *ranking, const struct feed *feed, const struct query *query,
                       const struct recording *window) {
  struct span_names names = span_names_create(query, feed->scope, &ranking->symbols);
  struct span_rows rows = span_rows_create(&names);
  for (size_t i = 0; i < feed->count; i++) {
    segment_rewind(feed->items[i].segment);
    span_rows_add_segment(&rows, feed->items[i].segment, window);
  }
  span_rows_finish(&rows, NULL);
  for (size_t i = 0; i < rows.count; i++) {
    const struct span_row *row = &rows.items[i];
    add_row(ranking, (struct rank){ranking->symbols.items[row->name].name,
                                   text_of(""),
                                   {row->values[SPAN_NS], row->values[SPAN_COUNT]},
                                   .latency = row->latency});
  }
  span_rows_release(&rows);
  span_names_release(&names);
}

// Names settle ties, so that rows keep still.
static int compare_rows(const void *left, const void *right, void *order) {
  const struct rank *a = left, *b = right;
  for (int i = 0; i < MEASURES; i++) {
    int measure = (*(int *)order + i) % MEASURES;
    if (a->measures[measure] != b->measures[measure])
      return a->measures[measure] > b->measures[measure] ? -1 : 1;
  }
  int by_code = strcmp(a->code.bytes, b->code.bytes);
  return by_code != 0 ? by_code : strcmp(a->allocated_class.bytes, b->allocated_class.bytes);
}

static void rank_stacks(struct ranking *ranking, const struct feed *feed, const struct query *query,
                        const struct recording *window) {
  struct tree stacks = tree_create();
  struct tree rows = tree_create();
  for (size_t i = 0; i < feed->count; i++) {
    segment_rewind(feed->items[i].segment);
    merge_segment(feed->items[i].segment, window, query,
                  (struct merge_target){&ranking->symbols, .stacks = &stacks});
  }
  tree_add_up(&stacks);
  if (query_is_exact_time(query)) timing_add_pauses_to_totals(&stacks);
  overloads_tell_apart(&ranking->symbols);
  tree_link(&stacks);
  uint32_t group = stacks.nodes[TREE_ROOT].first_child;
  if (group != NO_NODE && query->event == &events[EVENT_ALLOC]) {
    rank_sites(ranking, &stacks, group, &rows);
  } else if (group != NO_NODE && query->event == &events[EVENT_LOCK]) {
    rank_locks(ranking, &stacks, group, &rows);
  } else if (group != NO_NODE) {
    rank_methods(ranking, &stacks, group, &rows, query->event->measure);
  }
  tree_release(&rows);
  tree_release(&stacks);
}

void ranking_update(struct ranking *ranking, const struct feed *feed, const struct query *query,
                    int order) {
  ranking_release(ranking);
  *ranking = (struct ranking){.symbols = symbols_create()};
  const struct recording window = {.scope = feed->scope,
                                   .wanted = {feed->window.from_ns, UINT64_MAX}};
  (query->event == &events[EVENT_SPAN] ? rank_spans : rank_stacks)(ranking, feed, query, &window);
  if (ranking->count > 0)
    qsort_r(ranking->rows, ranking->count, sizeof *ranking->rows, compare_rows, &order);
}

void ranking_release(struct ranking *ranking) {
  if (ranking->symbols.items != NULL) symbols_release(&ranking->symbols);
  free(ranking->rows);
}
