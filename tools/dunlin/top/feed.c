#include "tools/dunlin/top/feed.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/dunlin/support/memory.h"

// A new segment is still empty when the folder changes, and a folder's time may be coarse.
enum { LISTINGS_PER_CHANGE = 3 };

static void close_followed(const struct followed *followed) {
  segment_free(followed->segment);
  close(followed->fd);
}

static bool follow(struct followed *followed, uint64_t from_ns) {
  followed->is_live = flock(followed->fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  flock(followed->fd, LOCK_UN);
  return segment_follow(followed->fd, from_ns, &followed->segment);
}

static int compare_identities(const struct segment_identity *a, const struct segment_identity *b) {
  if (a->run_id != b->run_id) return a->run_id < b->run_id ? -1 : 1;
  return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

static void start_following(struct feed *feed, const struct segment_entry *entry,
                            uint64_t from_ns) {
  size_t place = 0;
  for (; place < feed->count; place++) {
    int order = compare_identities(&feed->items[place].segment->identity, &entry->identity);
    if (order == 0) return;
    if (order > 0) break;
  }
  struct followed added = {.fd = open(entry->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  if (added.fd < 0 || !follow(&added, from_ns)) {
    snprintf(feed->trouble.message, sizeof feed->trouble.message, "cannot read %s: %s", entry->path,
             added.fd < 0 ? strerror(errno) : "'dunlin info' says why");
    if (added.fd >= 0) close_followed(&added);
    return;
  }
  feed->items = reserve(feed->items, &feed->capacity, feed->count + 1, sizeof added);
  memmove(&feed->items[place + 1], &feed->items[place], (feed->count++ - place) * sizeof added);
  feed->items[place] = added;
}

static uint64_t window_start(const struct feed *feed, uint64_t end_ns) {
  return end_ns - MIN(end_ns, feed->window_ns);
}

static void list_folder(struct feed *feed) {
  if (access(feed->scope->path, F_OK) != 0 && errno == ENOENT) {
    snprintf(feed->trouble.message, sizeof feed->trouble.message, "that folder does not exist yet");
    return;
  }
  struct recording recording;
  if (recording_list(&recording, feed->scope, &feed->trouble)) {
    snprintf(
        feed->trouble.message, sizeof feed->trouble.message, "%s",
        recording.list.count == 0 ? "nothing has been recorded there yet" : "no JVM there matches");
    uint64_t from_ns = window_start(feed, recording.recorded.to_ns);
    for (size_t i = 0; i < recording.list.count; i++) {
      const struct segment_entry *entry = &recording.list.entries[i];
      if (recording.chosen[i] && entry->identity.end_ns >= from_ns)
        start_following(feed, entry, from_ns);
    }
  }
  recording_release(&recording);
}

static bool is_listing_due(struct feed *feed) {
  struct stat folder = {0};
  if (stat(feed->scope->path, &folder) != 0 || feed->count == 0 ||
      folder.st_mtim.tv_sec != feed->listed_change.tv_sec ||
      folder.st_mtim.tv_nsec != feed->listed_change.tv_nsec) {
    feed->listed_change = folder.st_mtim;
    feed->listings_due = LISTINGS_PER_CHANGE;
  }
  if (feed->listings_due == 0) return false;
  feed->listings_due--;
  return true;
}

// A live segment stays however old its last write is, since its JVM may only be stopped.
static void follow_all(struct feed *feed, uint64_t from_ns) {
  size_t kept = 0;
  for (size_t i = 0; i < feed->count; i++) {
    struct followed followed = feed->items[i];
    bool is_sound = follow(&followed, from_ns);
    if (is_sound && (followed.is_live || followed.segment->identity.end_ns >= from_ns)) {
      feed->items[kept++] = followed;
      continue;
    }
    if (!is_sound) feed->listings_due = LISTINGS_PER_CHANGE;
    close_followed(&followed);
  }
  feed->count = kept;
}

static struct range latest_window(const struct feed *feed) {
  struct range covered = {UINT64_MAX, 0};
  for (size_t i = 0; i < feed->count; i++) {
    const struct segment_identity *identity = &feed->items[i].segment->identity;
    if (identity->end_ns == 0) continue;
    covered.from_ns = MIN(covered.from_ns, identity->start_ns);
    covered.to_ns = MAX(covered.to_ns, identity->end_ns);
  }
  uint64_t from_ns = MAX(covered.from_ns, window_start(feed, covered.to_ns));
  return (struct range){MIN(from_ns, covered.to_ns), covered.to_ns};
}

// The first pass takes in what is new, and the second lets go of what that has made old.
void feed_update(struct feed *feed) {
  if (is_listing_due(feed)) list_folder(feed);
  follow_all(feed, window_start(feed, latest_window(feed).to_ns));
  follow_all(feed, window_start(feed, latest_window(feed).to_ns));
  feed->window = latest_window(feed);
}

void feed_release(struct feed *feed) {
  for (size_t i = 0; i < feed->count; i++) close_followed(&feed->items[i]);
  free(feed->items);
}
