// One stack a line, as flame graph tools read them: `root;callee;leaf 42`.
#include "tools/dunlin/formats/collapsed.h"

#include <inttypes.h>
#include <stdlib.h>

#include "agent/options/words.h"
#include "tools/dunlin/formats/format.h"
#include "tools/dunlin/support/printable.h"

// Escaping the backslash as well keeps different names different.
static struct builder *escape_names(const struct symbols *symbols) {
  struct builder *names = allocate(symbols->count, sizeof *names);
  for (size_t id = 0; id < symbols->count; id++) {
    printable_add(&names[id], symbols->items[id].name, ";\\");
  }
  return names;
}

// A line that starts with # is a comment.
static void write_line(FILE *out, struct text frames, const uint64_t *values, int count) {
  bool has_value = false;
  for (int i = 0; i < count; i++) has_value |= values[i] > 0;
  if (!has_value) return;
  if (word_take(&frames, "#")) fputs("\\u0023", out);
  fwrite(frames.bytes, 1, frames.size, out);
  for (int i = 0; i < count; i++) fprintf(out, " %" PRIu64, values[i]);
  fputc('\n', out);
}

void collapsed_write(FILE *out, const struct collapsed_stacks *stacks) {
  const struct node *nodes = stacks->tree->nodes;
  struct builder *names = escape_names(stacks->symbols);
  struct builder line = {0};
  size_t *ends = NULL;  // of the line, by depth
  size_t capacity = 0;
  for (struct walk walk = {.tree = stacks->tree}; walk_next(&walk) && !ferror(out);) {
    ends = reserve(ends, &capacity, walk.depth + 1, sizeof *ends);
    line.size = walk.depth > 1 ? ends[walk.depth - 1] : 0;
    if (line.size > 0) builder_add_string(&line, ";");
    builder_add(&line, builder_text(&names[nodes[walk.node].symbol]));
    if (walk.depth == 1 && stacks->is_estimate) {
      builder_add_string(&line, line.size > 0 ? ";[estimate]" : "[estimate]");
    }
    ends[walk.depth] = line.size;
    write_line(out, (struct text){line.bytes, line.size},
               nodes[walk.node].self + stacks->first_value, stacks->value_count);
  }
  for (size_t id = 0; id < stacks->symbols->count; id++) free(names[id].bytes);
  free(names);
  free(ends);
  free(line.bytes);
}

static void write_collapsed(FILE *out, const struct inquiry *inquiry) {
  const struct profile *profile = &inquiry->profiles[0];
  collapsed_write(
      out, &(struct collapsed_stacks){&profile->tree, &profile->symbols, profile->query->value, 1,
                                      profile->query->is_estimate});
}

const struct format collapsed_format = {
    .name = "collapsed",
    .file_patterns = {"*.collapsed", "*.folded"},
    .write = write_collapsed,
};
