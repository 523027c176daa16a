#include "agent/calls/stamps.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "agent/os/clock.h"

#define CLOCK_SOURCES "/sys/devices/system/clocksource/clocksource0/"
enum { LINE = 256 };

struct stamps stamps = {.clock = clock_now};

static bool names_counter(const char *list) {
  for (size_t size; *list; list += size + strspn(list + size, " \n")) {
    size = strcspn(list, " \n");
    if (size == strlen(CYCLES_CLOCK_SOURCE) && !strncmp(list, CYCLES_CLOCK_SOURCE, size))
      return true;
  }
  return false;
}

bool stamps_trust_cycles(const char *current, const char *available, bool is_invariant) {
  return names_counter(current) || (is_invariant && (!*available || names_counter(available)));
}

// Empty when it cannot be read.
static const char *first_line(const char *path, char line[LINE]) {
  FILE *file = fopen(path, "re");
  if (!file) return "";
  const char *read = fgets(line, LINE, file);
  (void)fclose(file);
  return read ? read : "";
}

struct moment {
  uint64_t cycles;
  int64_t ns;
};

// Of several tries, the one that was least disturbed.
static struct moment read_both(void) {
  struct moment best = {0};
  uint64_t narrowest = UINT64_MAX;
  for (int i = 0; i < 16; i++) {
    uint64_t before = cycles_read();
    int64_t ns = clock_now();
    uint64_t width = cycles_read() - before;
    if (width >= narrowest) continue;
    narrowest = width;
    best = (struct moment){before + width / 2, ns};
  }
  return best;
}

static void choose_clock(void) {
  char current[LINE];
  char available[LINE];
  if (!stamps_trust_cycles(first_line(CLOCK_SOURCES "current_clocksource", current),
                           first_line(CLOCK_SOURCES "available_clocksource", available),
                           cycles_are_invariant())) {
    return;
  }
  struct moment start = read_both();
  struct timespec rest = clock_timespec(3 * MILLISECOND);
  while (nanosleep(&rest, &rest)) {
  }
  struct moment end = read_both();
  // The scale holds only for a counter above 1 GHz.
  if ((int64_t)(end.cycles - start.cycles) <= end.ns - start.ns) return;
  stamps.scale =
      (uint64_t)(((unsigned __int128)(end.ns - start.ns) << 64) / (end.cycles - start.cycles));
}

void stamps_start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, choose_clock);
}

int64_t stamps_cost_ns(void) {
  enum { ROUNDS = 8, STAMPS_A_ROUND = 32 };
  int64_t least = INT64_MAX;
  for (int round = 0; round < ROUNDS; round++) {
    int64_t first = stamps_now(), last = first;
    for (int i = 0; i < STAMPS_A_ROUND; i++) last = stamps_now();
    if (last - first < least) least = last - first;
  }
  return least / STAMPS_A_ROUND;
}

void stamps_begin_pause(void) {
  int64_t word = stamps_pause_word();
  if (word & 1) return;
  atomic_store_explicit(&stamps.pauses, word - 2 * stamps_now() + 1, memory_order_relaxed);
}

void stamps_end_pause(void) {
  atomic_store_explicit(&stamps.pauses, 2 * stamps_paused_until(stamps_now()),
                        memory_order_relaxed);
}
