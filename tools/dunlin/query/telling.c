#include "tools/dunlin/query/telling.h"

#include "tools/dunlin/query/pattern.h"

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

bool is_of_program(const struct symbol *symbol) {
  static const char *const jdk[] = {"java.*", "javax.*", "jdk.*", "sun.*", NULL};
  return frame_is_java(symbol->kind) && !matches_any(jdk, symbol);
}

size_t telling_frames(const struct symbol *symbols, const uint32_t *path, size_t depth,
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
