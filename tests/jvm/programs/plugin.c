// Built several times, with the same layout and a different name for the function SPIN.
#include <stdint.h>

// Too large for the loader's spare room, so a thread's first use calls malloc.
static _Thread_local volatile uint64_t state[1024];

// A C++ name, such as plugin::first(int), without the C++ library, which would prevent unloading.
static void spin(int rounds) __asm__(SPIN);

__attribute__((noinline)) static void spin(int rounds) {
  uint64_t x = state[0] | 1;
  for (int i = 0; i < rounds; i++) x = (x ^ x >> 7) * 0x9E3779B97F4A7C15U;
  state[0] = x;
}

__attribute__((visibility("default"))) void plugin_run(int rounds) {
  spin(rounds);
}
