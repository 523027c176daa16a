// A known chain of calls, built into libraries in several ways:
// chain_enter -> INNER -> chain_realigned -> the callback.
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define EXPORTED __attribute__((visibility("default"), noinline))

static volatile int sink;

static void use(volatile char *memory) {
  __asm__ volatile("" : : "r"(memory) : "memory");
}

// An over-aligned local beside a variable one makes gcc describe the frame with expressions.
EXPORTED void chain_realigned(void (*callback)(void), int size) {
#ifdef REALIGN
  _Alignas(64) char aligned[64];
  use(aligned);
#endif
  char variable[size];
  use(variable);
  callback();
  sink++;
}

__attribute__((noinline)) static void INNER(void (*callback)(void)) {
  char large[3000];
  use(large);
  chain_realigned(callback, 16 + (sink & 1));
  sink++;
}

EXPORTED void chain_enter(void (*callback)(void)) {
  INNER(callback);
  sink++;
}

static int compare(const void *a, const void *b) {
  return *(const int *)a - *(const int *)b;
}

// Goes through PLT stubs, lazy binding, the C library's assembly, a callback and the vDSO.
EXPORTED void chain_use_libc(void) {
  int numbers[] = {5, 3, 9, 1};
  char text[200];
  struct timespec now;
  qsort(numbers, sizeof numbers / sizeof *numbers, sizeof *numbers, compare);
  memset(text, 'a', 100 + (sink & 1));
  text[100] = '\0';
  use(text);
  sink = (int)strlen(text);
  clock_gettime(CLOCK_MONOTONIC, &now);
}

EXPORTED int chain_public(void) {
  return sink + 1;
}

EXPORTED int __chain_pub(void) __attribute__((alias("chain_public")));

EXPORTED void (*chain_inner_address(void))(void (*)(void)) {
  return INNER;
}
