// Who asked for native memory. Between `malloc` and the program lie the JVM's wrappers and the
// JDK's own methods, so only the frames that tell something are kept: the function that wanted the
// memory, the JDK's method that the program called, and the program's own methods.
#include <stdlib.h>

#include "tools/dunlin/query/symbols.h"
#include "tools/dunlin/views/view.h"

static bool matches_any(const char *const *patterns, const struct symbol *symbol) {
  struct text name = {symbol->name.bytes, symbol->function_size};
  for (; *patterns != NULL; patterns++) {
    if (pattern_matches(*patterns, name)) return true;
  }
  return false;
}

static bool is_wrapper(const struct symbol *symbol) {
  static const char *const anywhere[] = {"*operator new*", "zcalloc", "strdup", "__strdup", NULL};
  static const char *const of_jvm[] = {"os::*",
                                       "*AllocateHeap*",
                                       "ReallocateHeap",
                                       "Arena::*",
                                       "Chunk::*",
                                       "ChunkPool::*",
                                       "resource_*",
                                       "anon_mmap*",
                                       "Reserved*Space::*",
                                       "MemoryReserver::*",
                                       "reserve_memory*",
                                       NULL};
  return !frame_is_java(symbol->kind) &&
         (matches_any(anywhere, symbol) ||
          (symbol->kind == FRAME_JVM && matches_any(of_jvm, symbol)));
}

static bool is_of_program(const struct symbol *symbol) {
  static const char *const jdk[] = {"java.*", "javax.*", "jdk.*", "sun.*", NULL};
  return frame_is_java(symbol->kind) && !matches_any(jdk, symbol);
}

// `path` is root first, and ends with the allocator. Gives the number of frames put in `kept`.
static size_t choose_frames(const struct symbol *symbols, const uint32_t *path, size_t depth,
                            uint32_t *kept, size_t most) {
  if (depth > 1 && symbols[path[depth - 1]].kind == FRAME_NATIVE) depth--;
  while (depth > 1 && is_wrapper(&symbols[path[depth - 1]])) depth--;
  size_t count = 0;
  kept[count++] = path[--depth];
  size_t java = depth;
  while (java > 0 && !frame_is_java(symbols[path[java - 1]].kind)) java--;
  size_t program = java;
  while (program > 0 && !is_of_program(&symbols[path[program - 1]])) program--;
  if (program > 0 && !is_of_program(&symbols[kept[0]])) {
    depth = program + (program < java && frame_is_java(symbols[path[program]].kind));
  } else if (java > 0) {
    depth = java;
  }
  while (depth > 0 && count < most) kept[count++] = path[--depth];
  return count;
}

static void reduce(const struct tree *stacks, uint32_t group, uint32_t frames, struct tree *result,
                   uint32_t into) {
  uint32_t *path = NULL, *kept = allocate(frames, sizeof *kept);
  size_t capacity = 0;
  for (struct walk walk = {.tree = stacks, .top = group}; walk_next(&walk);) {
    const struct node *leaf = &stacks->nodes[walk.node];
    path = reserve(path, &capacity, walk.depth, sizeof *path);
    path[walk.depth - 1] = leaf->symbol;
    if (!values_any(leaf->self)) continue;
    size_t count = choose_frames(stacks->symbols->items, path, walk.depth, kept, frames);
    uint32_t row = into;
    for (size_t i = 0; i < count; i++) {
      row = tree_child(result, row, kept[i]);
      values_add(result->nodes[row].total, leaf->self);
    }
    values_add(result->nodes[row].self, leaf->self);
  }
  free(path);
  free(kept);
}

const struct view native_sites_view = {
    .name = "sites",
    .reduce = reduce,
    .default_frames = 3,
    .default_cutoff_percent = 1,
    .table = {.columns = {{"Share", .every_value = true}},
              .whole_name_heading = "Function that allocates, and what leads to it",
              .spaces_top_rows = true},
};
