// The processor's cycle counter.
#ifndef DUNLIN_AGENT_CALLS_CYCLES_X86_64_H
#define DUNLIN_AGENT_CALLS_CYCLES_X86_64_H

#include <cpuid.h>
#include <stdbool.h>
#include <stdint.h>

// The kernel's name for it.
#define CYCLES_CLOCK_SOURCE "tsc"

static inline uint64_t cycles_read(void) {
  return __builtin_ia32_rdtsc();
}

// The high word of the product. With a 128-bit type, GCC sends it through memory.
static inline uint64_t cycles_scale(uint64_t cycles, uint64_t scale) {
  uint64_t high;
  __asm__("mulq %2" : "=d"(high), "+a"(cycles) : "rm"(scale) : "cc");
  return high;
}

// Whether it keeps its rate in every power state. Hypervisors often hide that it does.
static inline bool cycles_are_invariant(void) {
  enum { POWER_MANAGEMENT = 7, INVARIANT = 1 << 8 };
  unsigned words[4] = {0};
  __get_cpuid(0x80000000 + POWER_MANAGEMENT, &words[0], &words[1], &words[2], &words[3]);
  return words[3] & INVARIANT;
}

#endif
