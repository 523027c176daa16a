#include "tools/dunlin/follow/trail.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "agent/recording/format.h"
#include "tools/dunlin/support/memory.h"

// An agent writes each second. It holds no lock between two segments, or where there are no locks.
enum { SILENT_SECONDS = 5 };

bool trail_has_stretch(const struct trail *trail) {
  return trail->segment != NULL &&
         trail->segment->finished_bytes > MAX(trail->place.offset, sizeof(struct segment_header)) &&
         trail->segment->identity.end_ns != 0;
}

struct range trail_range(const struct trail *trail) {
  const struct segment_identity *identity = &trail->segment->identity;
  uint64_t from_ns = MAX(trail->place.time_ns, identity->start_ns);
  return (struct range){MIN(from_ns, identity->end_ns), identity->end_ns};
}

const struct damage *trail_damage(const struct trail *trail) {
  const struct segment *segment = trail->segment;
  for (size_t i = 0; i < segment->damage_count; i++) {
    const struct damage *damage = &segment->damages[i];
    if (damage->offset >= trail->place.offset) return damage;
  }
  return NULL;
}

void trail_release(struct trail *trail) {
  segment_free(trail->segment);
  trail->segment = NULL;
  level_state_release(&trail->levels);
  trail->levels = (struct level_state){0};
  trail->ends_segment = false;
}

static void leave_segment(struct trail *trail) {
  trail->has_skipped |= trail->segment != NULL && trail->segment->unfinished_bytes > 0;
  trail->place = (struct place){trail->place.sequence + 1, .time_ns = trail->place.time_ns};
  trail_release(trail);
}

void trail_accept(struct trail *trail) {
  if (trail_has_stretch(trail)) {
    trail->place.offset = trail->segment->finished_bytes;
    trail->place.time_ns = trail->segment->identity.end_ns;
    trail->missed = (struct range){0};
    trail->has_skipped = false;
    segment_forget(trail->segment);
  }
  if (trail->ends_segment) leave_segment(trail);
  if (trail->has_ended) trail_release(trail);
}

// Levels replace each other, so it does no harm to take a stretch's in again as it grows.
static void take_levels(struct trail *trail) {
  if (!trail->keeps_levels) return;
  for (struct sample sample; segment_next_sample(trail->segment, &sample);) {
    if (!level_state_update(&trail->levels, &sample)) out_of_memory();
  }
  segment_rewind(trail->segment);
}

static bool read_on(struct trail *trail, int fd, uint64_t length_ns) {
  const struct place *place = &trail->place;
  if (trail->segment == NULL && place->offset != 0) {
    struct reach to_place = {.bytes = place->offset, .only_facts = trail->only_facts};
    if (!segment_advance(fd, to_place, &trail->segment)) return false;
    take_levels(trail);
    segment_forget(trail->segment);
  }
  uint64_t had = trail->segment != NULL ? trail->segment->finished_bytes : 0;
  struct reach reach = {
      .from_ns = place->time_ns, .length_ns = MAX(length_ns, 1), .only_facts = trail->only_facts};
  if (!segment_advance(fd, reach, &trail->segment)) return false;
  if (trail->segment->finished_bytes > had) take_levels(trail);
  return true;
}

static void note_missed(struct trail *trail) {
  if (!trail->has_skipped || !trail_has_stretch(trail)) return;
  const struct segment *segment = trail->segment;
  struct range gap = {MAX(trail->place.time_ns, segment->run_start_ns), segment->identity.start_ns};
  if (gap.from_ns < gap.to_ns) trail->missed = gap;
}

static bool is_abandoned(int fd, const struct stat *status) {
  return status->st_mtime < time(NULL) - SILENT_SECONDS &&
         (flock(fd, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK);
}

static enum trail_status block(struct read_error *error, const char *path, const char *cause) {
  snprintf(error->message, sizeof error->message, "cannot read %s: %s", path, cause);
  return TRAIL_BLOCKED;
}

static bool is_from_later_release(int fd) {
  struct segment_header header;
  return pread(fd, &header, sizeof header, 0) == sizeof header &&
         segment_header_is_intact(&header) && header.version > FORMAT_VERSION;
}

// TRAIL_FULL without a stretch means that the segment has no more to give.
static enum trail_status read_file(struct trail *trail, int fd, bool is_last, uint64_t length_ns) {
  struct stat status;
  if (fstat(fd, &status) != 0) return TRAIL_WAITING;
  if (trail->has_ended && is_last && (uint64_t)status.st_size == trail->ended_bytes &&
      trail->segment == NULL) {
    return TRAIL_ENDED;
  }
  trail->has_ended = false;
  bool is_read = read_on(trail, fd, length_ns);
  if (!is_read) {
    // The agent takes back a write that failed. The place is then all that still holds.
    trail_release(trail);
    trail->place.offset = MIN(trail->place.offset, (uint64_t)status.st_size);
    is_read = read_on(trail, fd, length_ns);
  }
  if (!is_read) trail_release(trail);
  trail->has_skipped |= !is_read && !is_last;
  note_missed(trail);

  bool is_whole = trail_has_stretch(trail) &&
                  trail_range(trail).to_ns - trail_range(trail).from_ns >= MAX(length_ns, 1);
  bool is_run_end = is_read && trail->segment->ended_cleanly;
  if (is_whole && !is_run_end) return TRAIL_FULL;
  trail->ends_segment = !is_last;
  if (!is_last) return TRAIL_FULL;
  trail->has_ended = is_run_end || is_abandoned(fd, &status);
  trail->ended_bytes = is_run_end ? UINT64_MAX : (uint64_t)status.st_size;
  return trail->has_ended ? TRAIL_ENDED : TRAIL_WAITING;
}

// The first with this sequence or a later one, or NULL.
static const struct run_file *file_from(const struct run_files *run, uint32_t sequence) {
  size_t low = 0, high = run != NULL ? run->count : 0;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (run->files[middle].sequence < sequence) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return run != NULL && low < run->count ? &run->files[low] : NULL;
}

static void skip_to(struct trail *trail, uint32_t sequence) {
  trail->has_skipped |= sequence > MAX(trail->place.sequence, 1);
  trail->place = (struct place){sequence, .time_ns = trail->place.time_ns};
  trail->has_ended = false;
  trail_release(trail);
}

enum trail_status trail_advance(struct trail *trail, const struct run_files *run,
                                uint64_t length_ns, struct read_error *error) {
  if (trail->segment != NULL) segment_rewind(trail->segment);
  for (;;) {
    const struct run_file *file = file_from(run, trail->place.sequence);
    bool is_pruned = file == NULL || file->sequence != trail->place.sequence;
    if (is_pruned && trail_has_stretch(trail)) return TRAIL_FULL;
    if (file == NULL) return TRAIL_GONE;
    if (is_pruned) skip_to(trail, file->sequence);
    if (trail->has_ended && trail->ended_bytes == UINT64_MAX) return TRAIL_ENDED;

    int fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    // The next roster will tell what became of it.
    if (fd < 0 && errno == ENOENT) return TRAIL_WAITING;
    if (fd < 0) return block(error, file->path, strerror(errno));
    enum trail_status status =
        trail->segment == NULL && is_from_later_release(fd)
            ? block(error, file->path, "it is in a later format; use a newer Dunlin")
            : read_file(trail, fd, file == last_file(run), length_ns);
    close(fd);
    if (status != TRAIL_FULL || trail_has_stretch(trail)) return status;
    leave_segment(trail);
  }
}
