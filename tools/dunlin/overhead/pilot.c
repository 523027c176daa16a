#include "tools/dunlin/overhead/pilot.h"

// A length is judged only when the pilot holds this many windows of it.
enum { FEWEST_WINDOWS = 16 };

void pilot_add(struct pilot *pilot, uint64_t ns, uint64_t calls) {
  if (pilot->count == MOST_PILOT_STEPS) return;
  size_t last = pilot->count++;
  pilot->ns[last + 1] = pilot->ns[last] + (double)ns;
  pilot->calls[last + 1] = pilot->calls[last] + (double)calls;
}

static double rate(const struct pilot *pilot, size_t from, size_t steps) {
  return (pilot->calls[from + steps] - pilot->calls[from]) /
         (pilot->ns[from + steps] - pilot->ns[from]);
}

// The variance of the mean difference of neighbours, for a given total time.
static double noise(const struct pilot *pilot, size_t steps) {
  size_t pairs = pilot->count - 2 * steps + 1;
  double squares = 0;
  for (size_t at = 0; at < pairs; at++) {
    double difference = rate(pilot, at + steps, steps) - rate(pilot, at, steps);
    squares += difference * difference;
  }
  return squares / (double)pairs * (double)steps;
}

size_t pilot_best_steps(const struct pilot *pilot) {
  size_t best = 1;
  for (size_t steps = 2; steps * FEWEST_WINDOWS <= pilot->count; steps *= 2) {
    if (noise(pilot, steps) < noise(pilot, best)) best = steps;
  }
  return best;
}
