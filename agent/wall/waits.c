#include "agent/wall/waits.h"

enum { FRAMES_READ = 24 };

enum clue {
  CLUE_PARKS = 1 << 0,
  CLUE_SLEEPS = 1 << 1,
  CLUE_YIELDS = 1 << 2,
  CLUE_LOCK = 1 << 3,
  CLUE_QUEUE = 1 << 4,   // of a synchronizer, which may be a lock of the application's own
  CLUE_SHARED = 1 << 5,  // as a latch or a semaphore is
  CLUE_CHANNEL = 1 << 6,
};

// A holder that ends in a dot or a dollar, and every name, is a prefix.
static const struct {
  const char *holder, *name;
  enum clue clue;
} CLUES[] = {
    {"sun.misc.Unsafe", "park", CLUE_PARKS},
    {"jdk.internal.misc.Unsafe", "park", CLUE_PARKS},
    {"java.lang.VirtualThread", "park", CLUE_PARKS},
    {"java.lang.VirtualThread", "tryYield", CLUE_YIELDS},
    {"java.lang.Thread", "sleep", CLUE_SLEEPS},
    {"java.lang.Object", "wait", CLUE_SLEEPS},
    {"java.lang.ref.Reference", "wait", CLUE_SLEEPS},
    {"java.util.concurrent.locks.ReentrantReadWriteLock$", "", CLUE_LOCK},
    {"java.util.concurrent.locks.StampedLock", "", CLUE_LOCK},
    {"java.util.concurrent.locks.AbstractQueuedSynchronizer", "", CLUE_QUEUE},
    {"java.util.concurrent.locks.AbstractQueuedLongSynchronizer", "", CLUE_QUEUE},
    {"sun.nio.ch.", "", CLUE_CHANNEL},
};

static bool is_holder(struct text holder, const char *pattern) {
  char last = pattern[strlen(pattern) - 1];
  return last == '.' || last == '$' ? text_starts_with(holder, pattern)
                                    : text_equal(holder, text_of(pattern));
}

static unsigned clues_in(struct function function) {
  for (size_t i = 0; i < sizeof CLUES / sizeof *CLUES; i++) {
    if (!is_holder(function.holder, CLUES[i].holder) ||
        !text_starts_with(function.name, CLUES[i].name)) {
      continue;
    }
    bool is_shared = CLUES[i].clue == CLUE_QUEUE &&
                     memmem(function.name.bytes, function.name.size, "Shared", strlen("Shared"));
    return CLUES[i].clue | (is_shared ? CLUE_SHARED : 0);
  }
  return 0;
}

static bool is_of_jdk(struct function function) {
  return text_starts_with(function.holder, "java.") || text_starts_with(function.holder, "jdk.") ||
         text_starts_with(function.holder, "sun.");
}

enum wall_state waits_state_of(struct function (*function_at)(size_t depth), bool is_unmounted) {
  struct function leaf = function_at(0);
  if (!leaf.holder.size) return WALL_SLEEPING;  // a mark
  unsigned clues = clues_in(leaf);
  if (!is_unmounted && !(clues & CLUE_PARKS)) {
    return clues & CLUE_SLEEPS ? WALL_SLEEPING : WALL_PAUSED;
  }
  for (size_t depth = 1; depth < FRAMES_READ && is_of_jdk(function_at(depth)); depth++) {
    clues |= clues_in(function_at(depth));
  }
  if (clues & CLUE_SLEEPS) return WALL_SLEEPING;
  if (clues & CLUE_YIELDS) return WALL_RUNNING;
  // Nothing else but a monitor takes a virtual thread off its carrier.
  if (!(clues & CLUE_PARKS)) return WALL_BLOCKED;
  if ((clues & CLUE_LOCK) || (clues & (CLUE_QUEUE | CLUE_SHARED)) == CLUE_QUEUE)
    return WALL_BLOCKED;
  return is_unmounted && (clues & CLUE_CHANNEL) ? WALL_IN_IO : WALL_SLEEPING;
}
