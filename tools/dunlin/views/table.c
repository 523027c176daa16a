#include "tools/dunlin/views/table.h"

#include <stdlib.h>

#include "tools/dunlin/support/printable.h"
#include "tools/dunlin/views/cell.h"
#include "tools/dunlin/views/short_name.h"
#include "tools/dunlin/views/timed_columns.h"

enum {
  LEAST_VALUE_WIDTH = 8,
  STATE_WIDTH = 5,
  // From this level on, a chain of only children is not indented further.
  CHAINS_FROM_LEVEL = 10,
  // Deeper levels are given as a number, so that the output does not grow with the depth squared.
  DEEPEST_DRAWN = 60,
};

const char *const level_headings[] = {"Method", "Class", "Package"};

struct writer {
  FILE *out;
  const struct table *table;
  const struct profile *profile;
  uint32_t group;
  int widths[ROW_VALUES];
  struct timed_columns timed;
  bool shortens_names;
  uint32_t *levels;  // of the row's ancestors, by depth
  size_t capacity;
  bool has_more[DEEPEST_DRAWN + 1];  // by level: whether a sibling is still to come
};

// How the row's whole time divides. With NO_NODE, writes the headings.
static void write_states(const struct writer *writer, uint32_t row) {
  static const char *const headings[] = {"Run", "Sleep", "Block", "I/O"};
  const uint64_t *total = writer->profile->tree.nodes[row].total;
  for (int i = WALL_ROW_RUNNING; i <= WALL_ROW_IN_IO; i++) {
    struct phrase share = {"-"};
    double percent = percent_of(total[i], total[WALL_NS]);
    if (total[i] > 0)
      snprintf(share.text, sizeof share.text, percent < 1 ? "<1%%" : "%.0f%%", percent);
    cell_write(writer->out, STATE_WIDTH,
               row == NO_NODE ? headings[i - WALL_ROW_RUNNING] : share.text);
  }
}

// With NO_NODE, writes the headings.
static void write_numbers(struct writer *writer, uint32_t row) {
  const struct query *query = writer->profile->query;
  if (query_is_about_time(query)) {
    timed_columns_write(writer->out, &writer->timed, row);
    return;
  }
  const struct node *node = &writer->profile->tree.nodes[row];
  uint64_t whole = profile_total(writer->profile, writer->group);
  for (const struct columns *columns = writer->table->columns; columns->heading; columns++) {
    const uint64_t *values = columns->of_self ? node->self : node->total;
    bool is_blank = !values_any(values);
    struct phrase share = human_share(values[query->value], whole);
    cell_write(writer->out, SHARE_WIDTH,
               row == NO_NODE ? columns->heading
               : is_blank     ? "-"
                              : share.text);
    for (int i = 0; i < query_value_count(query); i++) {
      const struct value_type *type = query_value_type(query, i);
      if (!query_has_value(query, i)) continue;
      if (i != query->value && (!columns->every_value || query->event->minor_values & 1U << i))
        continue;
      struct phrase value = type->format(values[i]);
      cell_write(writer->out, writer->widths[i],
                 row == NO_NODE ? type->heading
                 : is_blank     ? "-"
                                : value.text);
    }
  }
  if (query->is_of_file) return;
  if (query->event == &events[EVENT_WALL]) write_states(writer, row);
  if (query->event != &events[EVENT_LIVE]) return;
  cell_write(writer->out, SHARE_WIDTH,
             row == NO_NODE ? "Gens" : human_count(node->total[LIVE_GENERATION]).text);
}

static bool is_only_child(const struct node *nodes, uint32_t row) {
  return nodes[nodes[row].parent].first_child == row && nodes[row].next_sibling == NO_NODE;
}

static void write_lines(struct writer *writer, const struct walk *walk) {
  const struct node *nodes = writer->profile->tree.nodes;
  writer->levels = reserve(writer->levels, &writer->capacity, walk->depth + 1, sizeof(uint32_t));
  writer->levels[walk->depth] = 0;
  if (walk->depth == 1) return;
  uint32_t above = writer->levels[walk->depth - 1];
  bool in_chain = above >= CHAINS_FROM_LEVEL && is_only_child(nodes, walk->node) &&
                  is_only_child(nodes, nodes[walk->node].parent);
  uint32_t level = writer->levels[walk->depth] = above + !in_chain;
  bool has_more = nodes[walk->node].next_sibling != NO_NODE;
  for (uint32_t i = 1; i < level && i <= DEEPEST_DRAWN; i++) {
    fputs(writer->has_more[i] ? "│ " : "  ", writer->out);
  }
  if (level <= DEEPEST_DRAWN) {
    writer->has_more[level] = has_more;
  } else {
    fprintf(writer->out, "(depth %u) ", walk->depth);
  }
  fputs(in_chain ? "↳ " : has_more ? "├ " : "└ ", writer->out);
}

static void write_headings(struct writer *writer) {
  const struct query *query = writer->profile->query;
  for (int i = 0; i < values_of(query->event); i++) {
    uint64_t largest = writer->profile->tree.nodes[writer->group].total[i];
    int width = (int)strlen(query->event->values[i].format(largest).text);
    writer->widths[i] = width > LEAST_VALUE_WIDTH ? width : LEAST_VALUE_WIDTH;
  }
  write_numbers(writer, NO_NODE);
  if (writer->profile->tree.nodes[writer->group].parent != TREE_ROOT) {
    printable_write(writer->out, profile_symbol(writer->profile, writer->group)->name);
    fputc('\n', writer->out);
  } else if (writer->table->whole_name_heading != NULL) {
    fprintf(writer->out, "%s\n", writer->table->whole_name_heading);
  } else if (writer->table->names_classes_first && query->frames == 1) {
    fputs("Class\n", writer->out);
  } else if (writer->table->names_classes_first) {
    fprintf(writer->out, "Class, and the %s that creates it\n", level_names[query->level]);
  } else {
    const char *more = writer->table->name_heading;
    fprintf(writer->out, "%s%s\n", level_headings[query->level], more != NULL ? more : "");
  }
}

static bool needs_short_names(const struct writer *writer, int screen_width) {
  if (screen_width == 0 || !query_is_about_time(writer->profile->query)) return false;
  for (struct walk walk = {.tree = &writer->profile->tree, .top = writer->group};
       walk_next(&walk);) {
    size_t before = (size_t)writer->timed.width + 2 * (size_t)(walk.depth - 1);
    if (before + profile_symbol(writer->profile, walk.node)->name.size > (size_t)screen_width) {
      return true;
    }
  }
  return false;
}

static void write_name(const struct writer *writer, uint32_t row) {
  const struct symbol *symbol = profile_symbol(writer->profile, row);
  bool is_java = frame_is_java(symbol->kind);
  if (symbol->kind == FRAME_CLASS && !writer->table->names_classes_first &&
      !writer->profile->query->has_unknown_unit &&
      writer->profile->query->event != &events[EVENT_COUNTER]) {
    fputs(writer->profile->query->event == &events[EVENT_LOCK] ? "lock " : "new ", writer->out);
  }
  (writer->shortens_names && is_java ? short_name_write : printable_write)(writer->out,
                                                                           symbol->name);
  fputc('\n', writer->out);
}

static void write_latencies(const struct writer *writer) {
  const struct profile *profile = writer->profile;
  const struct node *nodes = profile->tree.nodes;
  FILE *out = writer->out;
  int width = SHARE_WIDTH + CELL_GAP + writer->timed.count_width;
  bool has_headings = false;
  for (uint32_t row = nodes[writer->group].first_child; row != NO_NODE;
       row = nodes[row].next_sibling) {
    const struct latency *latency = timed_row_describe(profile, writer->group, row).latency;
    if (latency == NULL) continue;
    if (!has_headings) {
      fputc('\n', out);
      cell_write(out, width, "Calls ended");
      for (int i = 0; i < QUANTILES; i++) cell_write(out, DURATION_WIDTH, quantiles[i].heading);
      fprintf(out, "%s, and how long one call took\n", level_headings[profile->query->level]);
      has_headings = true;
    }
    cell_write(out, width, human_count(latency->count).text);
    for (int i = 0; i < QUANTILES; i++) {
      cell_write(out, DURATION_WIDTH, cell_duration(latency->ns[i]).text);
    }
    write_name(writer, row);
  }
}

void table_write(struct page *page, const struct table *table, const struct profile *profile,
                 uint32_t group) {
  FILE *out = page->out;
  struct writer writer = {.out = out, .table = table, .profile = profile, .group = group};
  if (query_is_about_time(profile->query)) {
    writer.timed = timed_columns_choose(profile, group, table->columns[0].of_self);
  }
  write_headings(&writer);
  writer.shortens_names = needs_short_names(&writer, page->screen_width);
  uint32_t previous_depth = 1;
  for (struct walk walk = {.tree = &profile->tree, .top = group};
       walk_next(&walk) && !ferror(out);) {
    if (table->spaces_top_rows && walk.depth == 1 && previous_depth > 1) fputc('\n', out);
    previous_depth = walk.depth;
    write_numbers(&writer, walk.node);
    write_lines(&writer, &walk);
    write_name(&writer, walk.node);
  }
  if (profile->tree.nodes[group].parent != TREE_ROOT) {
    write_numbers(&writer, group);
    fputs("Total\n", out);
  }
  if (page->has_latency) write_latencies(&writer);
  page->marks |= writer.timed.marks;
  free(writer.levels);
}
