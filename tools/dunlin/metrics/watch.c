#include "tools/dunlin/metrics/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/os/clock.h"
#include "tools/dunlin/metrics/jvm_labels.h"
#include "tools/dunlin/support/memory.h"
#include "tools/dunlin/support/messages.h"

static const uint64_t LISTED_NS = 300 * SECOND;
// An agent whose segment was deleted makes another well within this.
static const uint64_t ABSENT_NS = 5 * SECOND;

static bool is_past(uint64_t since_ns, uint64_t length_ns, uint64_t now_ns) {
  return now_ns > since_ns && now_ns - since_ns > length_ns;
}

// A JVM that is stopped, or cannot write, still holds its lock.
bool run_is_long_over(const struct run_files *run, uint64_t now_ns) {
  const char *path = last_file(run)->path;
  struct stat status;
  if (stat(path, &status) != 0) return false;
  uint64_t written_ns = (uint64_t)MAX(status.st_mtim.tv_sec, 0) * SECOND + status.st_mtim.tv_nsec;
  if (!is_past(written_ns, LISTED_NS, now_ns)) return false;
  int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) return true;
  bool is_held = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(fd);
  return !is_held;
}

static void start_at(struct watch *watch, uint32_t sequence, bool only_facts) {
  trail_release(&watch->trail);
  watch->trail = (struct trail){.place.sequence = sequence, .only_facts = only_facts};
}

struct watch *watch_create(const struct run_files *run, size_t *spare_series) {
  struct watch *watch = allocate(1, sizeof *watch);
  watch->named.spare_series = spare_series;
  start_at(watch, last_file(run)->sequence, true);
  return watch;
}

void watch_free(struct watch *watch) {
  if (watch == NULL) return;
  trail_release(&watch->trail);
  recount_free(watch->recount);
  named_release(&watch->named);
  free(watch->labels);
  free(watch->info_labels);
  free(watch);
}

// Counters end a segment's first flush, so all else that it repeats is there too.
static bool has_facts(const struct trail *trail) {
  return trail_has_stretch(trail) && trail->segment->counter_count > 0;
}

// A segment may be only just begun, or damaged, or from a time when the disk was full.
static bool tells_all(const struct trail *trail) {
  const struct segment *segment = trail->segment;
  return has_facts(trail) && segment->damage_count == 0 &&
         (!segment->has_ledger || segment->ledger_count > 0);
}

// Whether it starts over, further back than the newest segment.
static bool go_back(struct watch *watch, const struct run_files *run) {
  if (run == NULL || watch->recount != NULL) return false;
  if (watch->labels == NULL && !watch->has_stepped_back && run->count > 1 &&
      !tells_all(&watch->trail)) {
    watch->has_stepped_back = true;
    start_at(watch, run->files[run->count - 2].sequence, true);
    return true;
  }
  if (has_facts(&watch->trail) && watch->named.entry_count == 0 &&
      segment_lacks_ledger(watch->trail.segment)) {
    watch->recount = recount_create();
    start_at(watch, 0, false);
    return true;
  }
  return false;
}

static void take(struct watch *watch, struct segment *segment) {
  if (watch->labels == NULL) {
    watch->labels = jvm_labels(segment);
    watch->info_labels = jvm_info_labels(segment);
    watch->start_ns = segment->run_start_ns;
  }
  watch->written_ns = MAX(watch->written_ns, segment->identity.end_ns);
  figures_take(&watch->figures, segment);
  named_take_pause_totals(&watch->named, segment);
  if (watch->recount != NULL) {
    recount_add(watch->recount, segment, &watch->named);
    return;
  }
  for (uint32_t id = 0; id < segment->ledger_count; id++) {
    struct ledger_entry entry;
    if (segment_ledger_entry(segment, id, &entry)) named_take(&watch->named, &entry);
  }
}

// A recording from a machine whose clock is ahead must not stay listed until this one gets there.
static void note_life(struct watch *watch, enum trail_status status, uint64_t now_ns) {
  if (watch->alive_ns == 0 || watch->written_ns <= now_ns) {
    watch->alive_ns = MAX(watch->alive_ns, MIN(watch->written_ns, now_ns));
  }
  if (status == TRAIL_WAITING) watch->alive_ns = now_ns;
  watch->is_running = status != TRAIL_ENDED && !is_past(watch->alive_ns, ABSENT_NS, now_ns);
}

enum watch_status watch_follow(struct watch *watch, const struct run_files *run,
                               const struct scope *served, uint64_t now_ns) {
  struct trail *trail = &watch->trail;
  struct read_error error;
  enum trail_status status = trail_advance(trail, run, UINT64_MAX, &error);
  if (status == TRAIL_BLOCKED && !watch->is_unreadable) say("%s", error.message);
  watch->is_unreadable = status == TRAIL_BLOCKED;
  if (watch->labels == NULL && has_facts(trail) && !scope_has_run(served, trail->segment)) {
    return WATCH_OUT_OF_SCOPE;
  }
  if (!watch->is_unreadable && go_back(watch, run)) return WATCH_BEHIND;
  if (has_facts(trail)) take(watch, trail->segment);
  if (has_facts(trail) || status == TRAIL_FULL || status == TRAIL_ENDED) trail_accept(trail);
  if (status == TRAIL_FULL) return WATCH_BEHIND;

  if (watch->labels == NULL) {
    return run == NULL || run_is_long_over(run, now_ns) ? WATCH_OVER : WATCH_CAUGHT_UP;
  }
  note_life(watch, status, now_ns);
  bool is_over = is_past(watch->alive_ns, LISTED_NS, now_ns) &&
                 (!watch->is_unreadable || run_is_long_over(run, now_ns));
  return is_over ? WATCH_OVER : WATCH_CAUGHT_UP;
}
