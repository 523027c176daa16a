#include "tools/dunlin/push/queue.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "agent/os/clock.h"
#include "tools/dunlin/query/runs.h"

// A run that is gone may be back: its agent starts a new file when the old one is deleted.
static const int64_t FORGET_AFTER_NS = 60 * SECOND;

// A JVM that was killed cannot be told from one that is frozen and holds no lock.
static const int64_t RECHECK_ENDED_NS = 30 * SECOND;

static int by_run(const void *left, const void *right) {
  uint64_t a = (*(struct entry *const *)left)->run_id, b = (*(struct entry *const *)right)->run_id;
  return (a > b) - (a < b);
}

// A window that was begun comes first, so that only one is ever in doubt.
static int by_turn(const void *left, const void *right) {
  const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;
  int order = (a->progress.length_ns != 0) - (b->progress.length_ns != 0);
  if (order == 0) order = (entry_time(a) < entry_time(b)) - (entry_time(a) > entry_time(b));
  return order != 0 ? order : by_run(right, left);
}

static struct entry *add_entry(struct queue *queue, size_t *capacity, uint64_t run_id) {
  struct entry *entry = allocate(1, sizeof *entry);
  entry->run_id = run_id;
  entry->trail.keeps_levels = queue->keeps_levels;
  queue->entries = reserve(queue->entries, capacity, queue->count + 1, sizeof(struct entry *));
  return queue->entries[queue->count++] = entry;
}

static void sort_entries(struct queue *queue) {
  if (queue->count > 0) qsort(queue->entries, queue->count, sizeof(struct entry *), by_run);
}

static void entry_free(struct entry *entry) {
  trail_release(&entry->trail);
  free(entry);
}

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
static void find_start(struct entry *entry, const struct run_files *run,
                       const struct ledger *ledger) {
  const struct run_file *file = run->files, *last = &run->files[run->count - 1];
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

// A trail may have ended while its last window is still to be sent.
static bool is_done(const struct entry *entry) {
  return entry->trail.has_ended && !trail_has_stretch(&entry->trail);
}

static enum status write_bookmark(struct queue *queue, struct entry *entry) {
  struct bookmark bookmark = {entry->run_id, entry->trail.place,
                              is_done(entry) ? entry->trail.ended_bytes : 0, entry->progress};
  return ledger_write(queue->ledger, &entry->slot, &bookmark);
}

enum status queue_save(struct queue *queue, struct entry *entry) {
  if (write_bookmark(queue, entry) != STATUS_DONE) return STATUS_FAILED;
  return ledger_commit(queue->ledger);
}

// Among the first `count`, which are in order.
static struct entry *find_entry(const struct queue *queue, size_t count, uint64_t run_id) {
  size_t low = 0, high = count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (queue->entries[middle]->run_id < run_id) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < count && queue->entries[low]->run_id == run_id ? queue->entries[low] : NULL;
}

// A run that is surely wanted goes into the ledger at once, so that it is missed if it is pruned.
static enum status add_new_runs(struct queue *queue) {
  enum status status = STATUS_DONE;
  size_t known = queue->count, capacity = known;
  for (size_t i = 0; i < queue->roster.count && status == STATUS_DONE; i++) {
    const struct run_files *run = &queue->roster.runs[i];
    if (find_entry(queue, known, run->id) != NULL) continue;
    struct entry *entry = add_entry(queue, &capacity, run->id);
    find_start(entry, run, queue->ledger);
    if (queue->takes_every_run) status = write_bookmark(queue, entry);
  }
  queue->ledger->is_new = false;
  if (queue->count > known) sort_entries(queue);
  return status;
}

static void resume(struct entry *entry, const struct bookmark *bookmark,
                   const struct run_files *run) {
  entry->progress = bookmark->progress;
  entry->trail.place = bookmark->place;
  entry->trail.has_ended = bookmark->ended_bytes != 0;
  entry->trail.ended_bytes = bookmark->ended_bytes;
  if (run != NULL && bookmark->place.time_ns == 0) entry->begins_ns = time_of(run->files).from_ns;
}

enum status queue_adopt_ledger(struct queue *queue) {
  size_t known = queue->count, capacity = known;
  for (size_t i = 0; i < known; i++) queue->entries[i]->slot = 0;
  for (size_t slot = 1; slot <= queue->ledger->count; slot++) {
    const struct bookmark *bookmark = &queue->ledger->slots[slot];
    if (bookmark->place.sequence == 0) continue;
    struct entry *entry = find_entry(queue, known, bookmark->run_id);
    if (entry == NULL) {
      entry = add_entry(queue, &capacity, bookmark->run_id);
      resume(entry, bookmark, roster_find(&queue->roster, entry->run_id));
    }
    entry->slot = slot;
  }
  for (size_t i = 0; i < known; i++) {
    if (queue->entries[i]->is_unwanted) continue;
    if (write_bookmark(queue, queue->entries[i]) != STATUS_DONE) return STATUS_FAILED;
  }
  sort_entries(queue);
  return ledger_commit(queue->ledger);
}

// A live run is read once for each window, and sooner when its file stops growing.
static bool is_due(const struct queue *queue, struct entry *entry, const struct run_files *run) {
  const struct trail *trail = &entry->trail;
  if (entry->is_unwanted) return false;
  if (run == NULL) return !entry->is_lost && !is_done(entry);
  const struct run_file *last = &run->files[run->count - 1];
  if (last->sequence > trail->place.sequence) return true;
  if (is_done(entry) && trail->ended_bytes == UINT64_MAX) return false;
  int64_t now_ns = clock_now();
  bool is_first_look = entry->read_ns == 0 || queue->is_draining;
  if (is_done(entry)) {
    if (!is_first_look && now_ns - entry->read_ns < RECHECK_ENDED_NS) return false;
    entry->read_ns = now_ns;
    return size_of(last) != trail->ended_bytes;
  }
  if (is_first_look || (uint64_t)(now_ns - entry->read_ns) >= queue->window_ns ||
      (uint64_t)clock_read(CLOCK_REALTIME) >= entry_time(entry) + queue->window_ns) {
    return true;
  }
  uint64_t seen_bytes = entry->seen_bytes;
  entry->seen_bytes = size_of(last);
  return entry->seen_bytes == seen_bytes;
}

static bool may_forget(const struct queue *queue, struct entry *entry) {
  if (queue->roster.error != 0) return false;
  if (entry->absent_ns == 0) entry->absent_ns = clock_now();
  return (entry->is_lost || entry->is_unwanted || is_done(entry)) &&
         (queue->is_draining || clock_now() - entry->absent_ns > FORGET_AFTER_NS);
}

static enum status forget_absent_runs(struct queue *queue, const struct entry *busy) {
  enum status status = STATUS_DONE;
  size_t kept = 0;
  for (size_t i = 0; i < queue->count; i++) {
    struct entry *entry = queue->entries[i];
    bool is_there = roster_find(&queue->roster, entry->run_id) != NULL;
    if (is_there) entry->absent_ns = 0;
    if (is_there || entry == busy || status != STATUS_DONE || !may_forget(queue, entry)) {
      queue->entries[kept++] = entry;
      continue;
    }
    if (entry->slot != 0) status = ledger_erase(queue->ledger, entry->slot);
    entry_free(entry);
  }
  queue->count = kept;
  return status;
}

static void form_line(struct queue *queue, const struct entry *busy) {
  free(queue->line);
  queue->line = allocate(queue->count + 1, sizeof(struct entry *));
  queue->line_count = 0;
  for (size_t i = 0; i < queue->count; i++) {
    struct entry *entry = queue->entries[i];
    const struct run_files *run = roster_find(&queue->roster, entry->run_id);
    if (entry != busy && is_due(queue, entry, run)) queue->line[queue->line_count++] = entry;
  }
  qsort(queue->line, queue->line_count, sizeof(struct entry *), by_turn);
}

enum status queue_survey(struct queue *queue, const struct entry *busy) {
  bool keeps_line = queue->is_draining && (queue->line_count > 0 || busy != NULL);
  enum status status = queue->is_draining ? STATUS_DONE : add_new_runs(queue);
  if (status == STATUS_DONE && !keeps_line) status = forget_absent_runs(queue, busy);
  if (!queue->is_draining) form_line(queue, busy);
  return status == STATUS_DONE ? ledger_sync(queue->ledger) : status;
}

void queue_drain(struct queue *queue) {
  queue->is_draining = true;
  form_line(queue, NULL);
  for (size_t i = 0; i < queue->line_count; i++) {
    const struct run_files *run = roster_find(&queue->roster, queue->line[i]->run_id);
    if (run == NULL) continue;
    const struct run_file *last = &run->files[run->count - 1];
    queue->line[i]->goal = (struct place){last->sequence, .offset = size_of(last)};
  }
}

struct entry *queue_take(struct queue *queue) {
  return queue->line_count > 0 ? queue->line[--queue->line_count] : NULL;
}

void queue_put_back(struct queue *queue, struct entry *entry) {
  const struct place *place = &entry->trail.place, *goal = &entry->goal;
  if (queue->is_draining && goal->sequence != 0 &&
      (place->sequence != goal->sequence ? place->sequence > goal->sequence
                                         : place->offset > goal->offset)) {
    return;
  }
  size_t i = queue->line_count++;
  for (; i > 0 && by_turn(&queue->line[i - 1], &entry) > 0; i--)
    queue->line[i] = queue->line[i - 1];
  queue->line[i] = entry;
}

struct backlog queue_backlog(const struct queue *queue) {
  struct backlog backlog = {.oldest_ns = UINT64_MAX};
  for (size_t i = 0; i < queue->count; i++) {
    const struct entry *entry = queue->entries[i];
    const struct place *place = &entry->trail.place;
    const struct run_files *run = roster_find(&queue->roster, entry->run_id);
    if (run == NULL || entry->is_unwanted || is_done(entry)) continue;
    uint64_t bytes = 0;
    for (const struct run_file *file = run->files; file < run->files + run->count; file++) {
      uint64_t size = file->sequence >= place->sequence ? size_of(file) : 0;
      bytes += size - (file->sequence == place->sequence ? MIN(size, place->offset) : 0);
    }
    if (bytes == 0) continue;
    backlog.runs++;
    backlog.bytes += bytes;
    if (entry_time(entry) != 0) backlog.oldest_ns = MIN(backlog.oldest_ns, entry_time(entry));
  }
  return backlog;
}

void queue_release(struct queue *queue) {
  for (size_t i = 0; i < queue->count; i++) entry_free(queue->entries[i]);
  free(queue->entries);
  free(queue->line);
  roster_release(&queue->roster);
}
