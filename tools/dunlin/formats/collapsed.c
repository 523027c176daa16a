// One stack a line, as flame graph tools read them: `root;callee;leaf 42`.
#include <inttypes.h>
#include <stdlib.h>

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

static void write_collapsed(FILE *out, const struct inquiry *inquiry) {
  const struct profile *profile = &inquiry->profiles[0];
  struct builder *names = escape_names(&profile->symbols);
  struct builder line = {0};
  size_t *ends = NULL;  // of the line, by depth
  size_t capacity = 0;
  for (struct walk walk = {.tree = &profile->tree}; walk_next(&walk) && !ferror(out);) {
    ends = reserve(ends, &capacity, walk.depth + 1, sizeof *ends);
    line.size = walk.depth > 1 ? ends[walk.depth - 1] : 0;
    if (line.size > 0) builder_add_string(&line, ";");
    builder_add(&line, builder_text(&names[profile->tree.nodes[walk.node].symbol]));
    if (walk.depth == 1 && profile->query->is_estimate) {
      builder_add_string(&line, line.size > 0 ? ";[estimate]" : "[estimate]");
    }
    ends[walk.depth] = line.size;
    uint64_t self = profile_self(profile, walk.node);
    if (self == 0) continue;
    fwrite(line.bytes, 1, line.size, out);
    fprintf(out, " %" PRIu64 "\n", self);
  }
  for (size_t id = 0; id < profile->symbols.count; id++) free(names[id].bytes);
  free(names);
  free(ends);
  free(line.bytes);
}

const struct format collapsed_format = {
    .name = "collapsed",
    .file_patterns = {"*.collapsed", "*.folded"},
    .write = write_collapsed,
};
