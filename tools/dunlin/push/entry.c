#include "tools/dunlin/push/entry.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "agent/os/clock.h"
#include "tools/dunlin/query/runs.h"

// A JVM that was killed cannot be told from one that is frozen and holds no lock.
static const int64_t RECHECK_ENDED_NS = 30 * SECOND;

static uint64_t size_of(const struct run_file *file) {
  struct stat status;
  return stat(file->path, &status) == 0 ? status.st_size : 0;
}

static struct range time_of(const struct run_file *file) {
  struct segment_list list;
  struct read_error error;
  if (!segment_list_load(&list, file->path, &error)) return (struct range){0};
  struct range range = {list.entries[0].identity.start_ns, list.entries[0].identity.end_ns};
  segment_list_release(&list);
  return range;
}

// Segments that are wholly before the start need not be read. A first push answers only for those
// that are in the folder.
void entry_start(struct entry *entry, const struct run_files *run, const struct ledger *ledger) {
  const struct run_file *file = run->files, *last = last_file(run);
  struct range range = time_of(file);
  while (range.to_ns != 0 && range.to_ns <= ledger->from_ns && file < last) range = time_of(++file);
  entry->trail.place.sequence = ledger->is_new || file > run->files ? file->sequence : 1;
  entry->begins_ns = range.from_ns;
  if (ledger->is_new && file == run->files && file->sequence > 1 &&
      range.from_ns > ledger->from_ns) {
    say("run %.*s starts at %s, since what came before was pruned", SHORT_RUN_ID,
        run_id_spell(run->id).text, human_moment(range.from_ns).text);
  }
}

void entry_resume(struct entry *entry, const struct bookmark *bookmark,
                  const struct run_files *run) {
  entry->progress = bookmark->progress;
  entry->trail.place = bookmark->place;
  entry->trail.has_ended = bookmark->ended_bytes != 0;
  entry->trail.ended_bytes = bookmark->ended_bytes;
  if (run != NULL && bookmark->place.time_ns == 0) entry->begins_ns = time_of(run->files).from_ns;
}

enum status entry_write(struct entry *entry, struct ledger *ledger) {
  struct bookmark bookmark = {entry->run_id, entry->trail.place,
                              entry_is_done(entry) ? entry->trail.ended_bytes : 0, entry->progress};
  return ledger_write(ledger, &entry->slot, &bookmark);
}

// A live run is read once for each window, and sooner when its file stops growing.
bool entry_is_due(struct entry *entry, const struct run_files *run, uint64_t window_ns) {
  const struct trail *trail = &entry->trail;
  if (entry->is_unwanted) return false;
  if (run == NULL) return !entry->is_lost && !entry_is_done(entry);
  const struct run_file *last = last_file(run);
  if (last->sequence > trail->place.sequence) return true;
  if (entry_is_done(entry) && trail->ended_bytes == UINT64_MAX) return false;
  int64_t now_ns = clock_now();
  bool is_first_look = entry->read_ns == 0 || window_ns == 0;
  if (entry_is_done(entry)) {
    if (!is_first_look && now_ns - entry->read_ns < RECHECK_ENDED_NS) return false;
    entry->read_ns = now_ns;
    return size_of(last) != trail->ended_bytes;
  }
  if (is_first_look || (uint64_t)(now_ns - entry->read_ns) >= window_ns ||
      (uint64_t)clock_read(CLOCK_REALTIME) >= entry_time(entry) + window_ns) {
    return true;
  }
  uint64_t seen_bytes = entry->seen_bytes;
  entry->seen_bytes = size_of(last);
  return entry->seen_bytes == seen_bytes;
}

void entry_aim(struct entry *entry, const struct run_files *run) {
  if (run == NULL) return;
  const struct run_file *last = last_file(run);
  entry->goal = (struct place){last->sequence, .offset = size_of(last)};
}

bool entry_is_past_goal(const struct entry *entry) {
  const struct place *place = &entry->trail.place, *goal = &entry->goal;
  if (goal->sequence == 0) return false;
  return place->sequence != goal->sequence ? place->sequence > goal->sequence
                                           : place->offset > goal->offset;
}

uint64_t entry_unsent_bytes(const struct entry *entry, const struct run_files *run) {
  if (run == NULL || entry->is_unwanted || entry_is_done(entry)) return 0;
  const struct place *place = &entry->trail.place;
  uint64_t bytes = 0;
  for (const struct run_file *file = run->files; file < run->files + run->count; file++) {
    uint64_t size = file->sequence >= place->sequence ? size_of(file) : 0;
    bytes += size - (file->sequence == place->sequence ? MIN(size, place->offset) : 0);
  }
  return bytes;
}

void entry_free(struct entry *entry) {
  trail_release(&entry->trail);
  free(entry);
}
