// A library with a malloc of its own, which it calls only if it is loaded with RTLD_DEEPBIND.
#include <stdlib.h>

#pragma GCC visibility push(default)

static char only_block[16];

void *malloc(size_t size) {
  return size <= sizeof only_block ? only_block : NULL;
}

void free(void *block) {
  if (block != only_block) abort();
}

void plugin_run(int frees) {
  void *block = malloc(1);
  if (frees) free(block);
}
