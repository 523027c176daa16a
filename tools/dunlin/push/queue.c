#include "tools/dunlin/push/queue.h"

#include <stdlib.h>
#include <sys/param.h>

#include "agent/os/clock.h"
#include "tools/dunlin/support/memory.h"

// A run that is gone may be back: its agent starts a new file when the old one is deleted.
static const int64_t FORGET_AFTER_NS = 60 * SECOND;

static int by_run(const void *left, const void *right) {
  uint64_t a = (*(struct entry *const *)left)->run_id, b = (*(struct entry *const *)right)->run_id;
  return (a > b) - (a < b);
}

// A window that was begun comes first, so that only one is ever in doubt, unless it has made way.
static int by_turn(const void *left, const void *right) {
  const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;
  int order = (a->aside_ns < b->aside_ns) - (a->aside_ns > b->aside_ns);
  if (order == 0) order = (a->progress.length_ns != 0) - (b->progress.length_ns != 0);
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

enum status queue_save(struct queue *queue, struct entry *entry) {
  if (entry_write(entry, queue->ledger) != STATUS_DONE) return STATUS_FAILED;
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
    entry_start(entry, run, queue->ledger);
    if (queue->takes_every_run) status = entry_write(entry, queue->ledger);
  }
  queue->ledger->is_new = false;
  if (queue->count > known) sort_entries(queue);
  return status;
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
      entry_resume(entry, bookmark, roster_find(&queue->roster, entry->run_id));
    }
    entry->slot = slot;
  }
  for (size_t i = 0; i < known; i++) {
    if (queue->entries[i]->is_unwanted) continue;
    if (entry_write(queue->entries[i], queue->ledger) != STATUS_DONE) return STATUS_FAILED;
  }
  sort_entries(queue);
  return ledger_commit(queue->ledger);
}

static bool may_forget(const struct queue *queue, struct entry *entry) {
  if (queue->roster.error != 0) return false;
  if (entry->absent_ns == 0) entry->absent_ns = clock_now();
  return (entry->is_lost || entry->is_unwanted || entry_is_done(entry)) &&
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
  uint64_t window_ns = queue->is_draining ? 0 : queue->window_ns;
  free(queue->line);
  queue->line = allocate(queue->count + 1, sizeof(struct entry *));
  queue->line_count = 0;
  for (size_t i = 0; i < queue->count; i++) {
    struct entry *entry = queue->entries[i];
    const struct run_files *run = roster_find(&queue->roster, entry->run_id);
    if (entry != busy && entry_is_due(entry, run, window_ns))
      queue->line[queue->line_count++] = entry;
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
    entry_aim(queue->line[i], roster_find(&queue->roster, queue->line[i]->run_id));
  }
}

struct entry *queue_take(struct queue *queue) {
  return queue->line_count > 0 ? queue->line[--queue->line_count] : NULL;
}

void queue_put_back(struct queue *queue, struct entry *entry) {
  if (entry_is_past_goal(entry)) return;
  size_t i = queue->line_count++;
  for (; i > 0 && by_turn(&queue->line[i - 1], &entry) > 0; i--) {
    queue->line[i] = queue->line[i - 1];
  }
  queue->line[i] = entry;
}

struct backlog queue_backlog(const struct queue *queue) {
  struct backlog backlog = {.oldest_ns = UINT64_MAX};
  for (size_t i = 0; i < queue->count; i++) {
    const struct entry *entry = queue->entries[i];
    uint64_t bytes = entry_unsent_bytes(entry, roster_find(&queue->roster, entry->run_id));
    backlog.unreadable_runs += entry->is_blocked;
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
