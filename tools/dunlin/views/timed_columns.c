#include "tools/dunlin/views/timed_columns.h"

#include <sys/param.h>

#include "tools/dunlin/views/cell.h"

enum { CPU_SAMPLES = 0 };

struct timed_columns timed_columns_choose(const struct profile *profile, uint32_t group,
                                          bool shares_self) {
  int count = profile->query->is_estimate ? CPU_SAMPLES : TIME_CALLS;
  return (struct timed_columns){
      profile, group, shares_self,
      .count_width = cell_width_of_count(profile->tree.nodes[group].total[count])};
}

struct line {
  FILE *out;
  bool is_heading;
  int *width;
};

// NULL is a blank.
static void write_entry(struct line line, const char *heading, int width, const char *text) {
  if (text == NULL) text = "-";
  width = MAX(width, (int)strlen(heading));
  *line.width += width + CELL_GAP;
  cell_write(line.out, width, line.is_heading ? heading : text);
}

static void write_duration(struct line line, const char *heading, uint64_t ns, bool is_known) {
  write_entry(line, heading, DURATION_WIDTH, is_known ? cell_duration(ns).text : NULL);
}

static void write_estimate(struct line line, const struct timed_columns *columns,
                           const struct node *node) {
  int ns = columns->profile->query->value;
  bool has_self = values_any(node->self);
  write_entry(line, "Samples", columns->count_width,
              has_self ? human_count(node->self[CPU_SAMPLES]).text : NULL);
  write_duration(line, "Est. self", node->self[ns], has_self);
  write_duration(line, "Est. total", node->total[ns], true);
}

static void write_exact(struct line line, const struct timed_columns *columns,
                        const struct node *node, const struct timed_row *timed) {
  const struct profile *profile = columns->profile;
  int value = profile->query->value;
  bool has_cpu = profile->timing.clocks & CLOCKS_BOTH;
  bool has_self = values_any(node->self);
  write_entry(line, "Calls", columns->count_width,
              has_self ? human_count(timed->calls).text : NULL);
  write_duration(line, "Self", node->self[TIME_NS], has_self);
  if (has_cpu) write_duration(line, "Self CPU", node->self[TIME_CPU_NS], has_self);
  write_duration(line, "Total", node->total[TIME_NS], true);
  if (has_cpu) write_duration(line, "Total CPU", node->total[TIME_CPU_NS], true);
  if (profile->shape != SHAPE_TRIMMED)
    write_duration(line, "Mean", timed->mean_ns, timed->has_mean);
  if (value == TIME_GC_NS || profile->tree.nodes[TREE_ROOT].total[TIME_GC_NS] > 0) {
    write_duration(line, "In GC", node->total[TIME_GC_NS], node->total[TIME_GC_NS] > 0);
  }
  if (value == TIME_PROBE_NS) write_duration(line, "Removed", node->self[TIME_PROBE_NS], has_self);
}

void timed_columns_write(FILE *out, struct timed_columns *columns, uint32_t row) {
  const struct profile *profile = columns->profile;
  const struct node *node = &profile->tree.nodes[row];
  struct line line = {out, row == NO_NODE, &columns->width};
  columns->width = 0;
  const uint64_t *shared = columns->shares_self ? node->self : node->total;
  struct phrase share =
      human_share(shared[profile->query->value], profile_total(profile, columns->group));
  const char *heading = columns->shares_self ? "Self%" : "Total%";
  write_entry(line, heading, SHARE_WIDTH, values_any(shared) ? share.text : NULL);
  if (profile->query->is_estimate) {
    write_estimate(line, columns, node);
    return;
  }
  struct timed_row timed = {0};
  if (!line.is_heading) timed = timed_row_describe(profile, columns->group, row);
  write_exact(line, columns, node, &timed);
  static const char *const signs[] = {
      "  ", [ROW_TOO_SHORT] = "~ ", [ROW_RUNNING] = "+ ", [ROW_MOSTLY_PROBES] = "* "};
  unsigned mark = timed.marks & ROW_RUNNING ? ROW_RUNNING : timed.marks;
  fputs(signs[mark], out);
  columns->width += CELL_GAP;
  columns->marks |= mark;
}
