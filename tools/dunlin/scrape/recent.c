#include "tools/dunlin/scrape/recent.h"

#include "agent/os/clock.h"
#include "tools/dunlin/query/merge.h"

// An agent writes each second, and Parca gives an answer three seconds more than it asks for.
static const uint64_t LONGEST_WAIT_NS = 1500 * NS_PER_MS;
static const uint64_t SILENT_NS = 5 * NS_PER_SECOND;
static const uint64_t REMEMBERED_NS = 5 * NS_PER_MINUTE;

bool recent_is_written(const struct roster *roster, uint64_t time_ns) {
  if ((uint64_t)clock_read(CLOCK_REALTIME) >= time_ns + LONGEST_WAIT_NS) return true;
  for (size_t i = 0; i < roster->count; i++) {
    uint64_t written_ns = file_written_ns(last_file(&roster->runs[i]));
    if (written_ns < time_ns && written_ns + SILENT_NS > time_ns) return false;
  }
  return true;
}

static struct merge_target target_of(struct profile *profile) {
  return (struct merge_target){.symbols = &profile->symbols, .stacks = &profile->tree};
}

static enum read_status add_file(struct profile *profile, const struct run_file *file,
                                 struct read_error *unread) {
  struct segment *segment;
  struct read_error error;
  enum read_status status = segment_read(file->path, &segment, &error);
  if (status == READ_FAILED) *unread = error;
  if (status != READ_OK) return status;
  const struct query *query = profile->query;
  struct recording window = {.scope = &(struct scope){0}, .wanted = profile->range};
  merge_segment(segment, &window, query, target_of(profile));
  profile->is_recorded |= segment_records(segment, query->event);
  if (query->event->has_interval) {
    coverage_add(&profile->coverage, segment, query->event, profile->range);
  }
  segment_free(segment);
  return READ_OK;
}

// Some file systems keep only whole seconds.
static bool may_reach(const struct run_file *file, uint64_t time_ns) {
  return file_written_ns(file) + 2 * NS_PER_SECOND >= time_ns;
}

enum status recent_add_samples(struct profile *profile, const struct roster *roster,
                               struct choice choice, struct read_error *unread) {
  bool has_read = false;
  uint64_t from_ns = profile->range.from_ns;
  for (size_t at = 0; at < roster->count; at++) {
    const struct run_files *run = &roster->runs[at];
    if (!may_reach(last_file(run), from_ns) || choice_judge(choice, run) != RUN_CHOSEN) continue;
    for (size_t i = run->count; i-- > 0 && may_reach(&run->files[i], from_ns);) {
      has_read |= add_file(profile, &run->files[i], unread) == READ_OK;
    }
  }
  return has_read || unread->message[0] == '\0' ? STATUS_DONE : FAIL("%s", unread->message);
}

// NULL if there is none. The last file may be just beginning.
static struct segment *read_newest(const struct run_files *run) {
  for (size_t i = run->count; i-- > 0 && i + 2 >= run->count;) {
    struct segment *segment;
    struct read_error error;
    if (segment_read(run->files[i].path, &segment, &error) != READ_OK) continue;
    if (segment->property_count > 0) return segment;
    segment_free(segment);
  }
  return NULL;
}

static bool add_state(struct profile *profile, struct segment *segment) {
  struct snapshot snapshot = snapshot_take(segment, UINT64_MAX);
  struct recording whole = {.scope = &(struct scope){0}, .wanted = {0, UINT64_MAX}};
  merge_snapshot(&snapshot, segment->identity.end_ns, &whole, profile->query, target_of(profile));
  level_state_release(&snapshot.state);
  return segment_records(segment, &events[EVENT_LIVE]);
}

bool recent_add_live(struct profile *profile, const struct roster *roster, struct choice choice) {
  uint64_t now_ns = profile->range.to_ns;
  struct segment *last_ended = NULL;
  bool is_any_running = false, is_recorded = false;
  for (size_t at = 0; at < roster->count; at++) {
    const struct run_files *run = &roster->runs[at];
    uint64_t written_ns = file_written_ns(last_file(run));
    if (written_ns + REMEMBERED_NS < now_ns || choice_judge(choice, run) != RUN_CHOSEN) continue;
    struct segment *segment = read_newest(run);
    if (segment == NULL) continue;
    if (!segment->ended_cleanly && written_ns + SILENT_NS >= now_ns) {
      is_any_running = true;
      is_recorded |= add_state(profile, segment);
    } else if (last_ended == NULL || segment->identity.end_ns > last_ended->identity.end_ns) {
      struct segment *earlier = last_ended;
      last_ended = segment;
      segment = earlier;
    }
    segment_free(segment);
  }
  if (!is_any_running && last_ended != NULL) is_recorded = add_state(profile, last_ended);
  segment_free(last_ended);
  return is_recorded;
}
