#include "agent/cpu/ledger.h"

enum { EXACT_FROM_INTERVALS = 10 };

void ledger_open(struct thread_cpu *cpu, int64_t interval, uint64_t number) {
  // Multiples of the golden ratio spread the phases of successive threads more evenly than chance.
  double fraction = (double)((number * 0x9e3779b97f4a7c15U) >> 11) * 0x1p-53;
  cpu->advance = (int64_t)(fraction * (double)interval);
  atomic_store_explicit(&cpu->credited, -cpu->advance, memory_order_relaxed);
}

int64_t ledger_time_to_next(struct thread_cpu *cpu, int64_t clock, int64_t interval) {
  return atomic_load_explicit(&cpu->credited, memory_order_relaxed) + interval - clock;
}

int64_t ledger_claim(struct thread_cpu *cpu, int64_t clock, int64_t interval) {
  int64_t credited = atomic_load_explicit(&cpu->credited, memory_order_relaxed);
  int64_t worth = (clock - credited) / interval * interval;
  bool claimed = worth > 0 && atomic_compare_exchange_strong_explicit(
                                  &cpu->credited, &credited, credited + worth, memory_order_relaxed,
                                  memory_order_relaxed);
  return claimed ? worth : 0;
}

static bool is_exact(const struct thread_cpu *cpu, int64_t interval) {
  return cpu->recorded_ns >= EXACT_FROM_INTERVALS * interval;
}

int64_t ledger_record(struct thread_cpu *cpu, int64_t claimed, int64_t interval) {
  cpu->recorded_ns += claimed;
  if (!is_exact(cpu, interval)) return claimed;
  int64_t repaid = cpu->advance < claimed ? cpu->advance : claimed;
  cpu->advance -= repaid;
  return claimed - repaid;
}

int64_t ledger_remainder(struct thread_cpu *cpu, int64_t clock, int64_t interval) {
  int64_t remainder = clock - atomic_load_explicit(&cpu->credited, memory_order_relaxed);
  return is_exact(cpu, interval) && remainder > 0 ? remainder : 0;
}
