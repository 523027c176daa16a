// Built several times, with the same layout and a different name for the function LEAK.
#include <stdlib.h>

// Too large for the loader's spare room, so a thread's first use calls malloc.
static _Thread_local void *volatile blocks[1024];

__attribute__((noinline)) static void LEAK(int frees) {
  blocks[0] = malloc(1024);
  if (frees) free(blocks[0]);
}

__attribute__((visibility("default"))) void plugin_run(int frees) {
  LEAK(frees);
}
