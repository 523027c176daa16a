#include "tools/dunlin/formats/hprof_table.h"

#include <stdlib.h>

#include "tools/dunlin/support/printable.h"

static const double DEFAULT_CUTOFF_PERCENT = 0.01;

// Unless the user gave the cutoff, a method that is called a lot stays however quick it is, and so
// does a site that allocates a lot however little of it lives.
static bool reaches_cutoff(const struct hprof_table *table, const struct node *node) {
  const struct query *query = table->profile->query;
  double share = percent_of(node->self[table->value], table->total);
  if (query->has_cutoff) return share >= query->cutoff_percent;
  int other = query_is_exact_time(query) ? TIME_CALLS
              : hprof_is_sites(query)    ? ALLOC_BYTES
                                         : table->value;
  uint64_t whole = table->profile->tree.nodes[TREE_ROOT].total[other];
  return share >= DEFAULT_CUTOFF_PERCENT ||
         percent_of(node->self[other], whole) >= DEFAULT_CUTOFF_PERCENT;
}

// Names settle ties, so that the order does not depend on how the recording was laid out.
static int compare_rows(const void *left, const void *right, void *state) {
  const struct hprof_table *table = state;
  const struct profile *profile = table->profile;
  const struct node *nodes = profile->tree.nodes;
  uint32_t a = ((const struct hprof_row *)left)->node, b = ((const struct hprof_row *)right)->node;
  uint64_t x = nodes[a].self[table->value], y = nodes[b].self[table->value];
  if (x == y && hprof_is_sites(profile->query)) {
    x = nodes[a].self[ALLOC_BYTES];
    y = nodes[b].self[ALLOC_BYTES];
  }
  int order = (x < y) - (x > y);
  for (; order == 0 && a != b; a = nodes[a].parent, b = nodes[b].parent) {
    order = strcmp(profile_symbol(profile, a)->name.bytes, profile_symbol(profile, b)->name.bytes);
  }
  return order;
}

// `\tCart.add(Cart.java:42)`
static void add_frame(struct builder *trace, const struct symbol *symbol) {
  builder_add_string(trace, "\n\t");
  printable_add(trace, (struct text){symbol->name.bytes, symbol->function_size}, "");
  builder_add_string(trace, "(");
  printable_add(trace, symbol->file.size > 0 ? symbol->file : text_of("<Unknown Source>"), "");
  if (symbol->line != 0) {
    builder_format(trace, ":%u)", symbol->line);
  } else {
    builder_add_string(trace, ":Unknown line)");
  }
}

static uint32_t number_trace(const struct profile *profile, uint32_t leaf,
                             struct hprof_names *names) {
  const struct node *nodes = profile->tree.nodes;
  enum grouping grouping = profile->query->grouping;
  struct builder frames = {0}, trace = {0};
  uint32_t node = leaf;
  for (; nodes[node].parent != TREE_ROOT; node = nodes[node].parent) {
    const struct symbol *symbol = profile_symbol(profile, node);
    bool is_allocator = node == leaf && profile->query->event == &events[EVENT_NATIVE] &&
                        symbol->kind == FRAME_NATIVE;
    if (symbol->kind != FRAME_CLASS && !is_allocator) add_frame(&frames, symbol);
  }
  const struct symbol *group = profile_symbol(profile, node);
  if (grouping == BY_THREAD) {
    builder_format(&trace, " (thread=%u)",
                   FIRST_THREAD_ID - 1 + symbols_add(&names->threads, group));
  } else if (grouping != BY_NOTHING) {
    add_frame(&frames, group);
  }
  builder_add(&trace, frames.size > 0 ? builder_text(&frames) : text_of("\n\t<empty>"));
  uint32_t id = symbols_add(&names->traces, &(struct symbol){.name = builder_text(&trace)});
  free(frames.bytes);
  free(trace.bytes);
  return FIRST_TRACE_ID - 1 + id;
}

void hprof_table_fill(struct hprof_table *table, struct hprof_names *names) {
  const struct tree *tree = &table->profile->tree;
  for (size_t id = 0; id < tree->count; id++) table->total += tree->nodes[id].self[table->value];
  for (uint32_t id = 0; id < tree->count; id++) {
    if (!values_any(tree->nodes[id].self)) continue;
    if (!reaches_cutoff(table, &tree->nodes[id])) {
      table->omitted++;
      continue;
    }
    table->rows = reserve(table->rows, &table->capacity, table->count + 1, sizeof *table->rows);
    table->rows[table->count++] = (struct hprof_row){.node = id};
  }
  if (table->count > 1)
    qsort_r(table->rows, table->count, sizeof *table->rows, compare_rows, table);
  for (size_t i = 0; i < table->count; i++) {
    table->rows[i].trace = number_trace(table->profile, table->rows[i].node, names);
  }
}
