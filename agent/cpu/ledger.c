#include "agent/cpu/ledger.h"

void ledger_open(struct cpu_ledger *ledger, int64_t interval, uint64_t number, int64_t origin) {
  // Multiples of the golden ratio spread the phases of successive threads more evenly than chance.
  double fraction = (double)((number * 0x9e3779b97f4a7c15U) >> 11) * 0x1p-53;
  int64_t first = origin + interval - (int64_t)(fraction * (double)interval);
  *ledger = (struct cpu_ledger){
      .interval = interval,
      .origin = origin,
      .recorded = origin,
      .first_firing = first,
      .fired = first - ledger_period(interval),
      .credited = first - interval,
  };
}

int64_t ledger_time_to_firing(const struct cpu_ledger *ledger, int64_t clock) {
  int64_t period = ledger_period(ledger->interval);
  int64_t since_first = clock - ledger->first_firing;
  return since_first < 0 ? -since_first : period - since_first % period;
}

// Gives out the clock up to `place`.
static uint64_t record_up_to(struct cpu_ledger *ledger, int64_t place) {
  int64_t ns = place > ledger->recorded ? place - ledger->recorded : 0;
  ledger->recorded += ns;
  return (uint64_t)ns;
}

struct cpu_time ledger_sample(struct cpu_ledger *ledger, uint64_t firings, int64_t clock) {
  ledger->fired += (int64_t)firings * ledger_period(ledger->interval);
  // perf runs on while a hypervisor has the core; the thread's clock does not.
  if (ledger->fired > clock) ledger->fired = clock;
  // Claims the points up to the one nearest to this firing.
  int64_t interval = ledger->interval;
  int64_t points = (ledger->fired + interval / 2 - ledger->credited) / interval;
  if (points <= 0) return (struct cpu_time){0};
  ledger->credited += points * interval;
  int64_t place = ledger->credited < clock ? ledger->credited : clock;
  return (struct cpu_time){(uint64_t)points, record_up_to(ledger, place)};
}

struct cpu_time ledger_missed(struct cpu_ledger *ledger, int64_t clock) {
  int64_t firings = (clock - ledger->fired) / ledger_period(ledger->interval);
  return firings > 0 ? ledger_sample(ledger, (uint64_t)firings, clock) : (struct cpu_time){0};
}

uint64_t ledger_close(struct cpu_ledger *ledger, int64_t clock) {
  int64_t one_interval = ledger->origin + ledger->interval;
  if (clock >= one_interval) return record_up_to(ledger, clock);
  return ledger->credited > ledger->origin ? record_up_to(ledger, one_interval) : 0;
}
