#include "tools/dunlin/metrics/metrics.h"

#include <stdlib.h>

#include "agent/os/clock.h"
#include "tools/dunlin/metrics/exposition.h"
#include "tools/dunlin/metrics/watch.h"

enum { MOST_JVMS = 500 };
static const int64_t TURN_NS = 3 * MILLISECOND;

// One that is over has no watch, and costs nothing until it has another segment.
struct known_run {
  uint64_t id;
  uint32_t seen_sequence;
  bool is_out_of_scope;
  struct watch *watch;
};

struct metrics {
  const struct scope *served;
  uint64_t (*now_ns)(void);
  size_t spare_series;
  struct known_run *runs;  // by id
  size_t count;
  size_t next;  // in the round under way; `count` between rounds
};

static uint64_t real_time(void) {
  return (uint64_t)clock_read(CLOCK_REALTIME);
}

struct metrics *metrics_create(const struct scope *served) {
  struct metrics *metrics = allocate(1, sizeof *metrics);
  *metrics = (struct metrics){.served = served, .now_ns = real_time, .spare_series = SHARED_SERIES};
  return metrics;
}

void metrics_set_clock(struct metrics *metrics, uint64_t (*now_ns)(void)) {
  metrics->now_ns = now_ns;
}

void metrics_free(struct metrics *metrics) {
  if (metrics == NULL) return;
  for (size_t i = 0; i < metrics->count; i++) watch_free(metrics->runs[i].watch);
  free(metrics->runs);
  free(metrics);
}

// Keeps the runs that the folder has, and those without it that are still watched.
static void begin_round(struct metrics *metrics, const struct roster *roster) {
  struct known_run *runs = allocate(metrics->count + roster->count + 1, sizeof *runs);
  size_t count = 0, old = 0;
  for (size_t i = 0; i <= roster->count; i++) {
    bool is_end = i == roster->count;
    for (; old < metrics->count && (is_end || metrics->runs[old].id < roster->runs[i].id); old++) {
      if (metrics->runs[old].watch != NULL) runs[count++] = metrics->runs[old];
    }
    if (is_end) break;
    bool is_known = old < metrics->count && metrics->runs[old].id == roster->runs[i].id;
    runs[count++] = is_known ? metrics->runs[old++] : (struct known_run){.id = roster->runs[i].id};
  }
  free(metrics->runs);
  metrics->runs = runs;
  metrics->count = count;
  metrics->next = 0;
}

// Whether it has caught up.
static bool follow_run(struct metrics *metrics, struct known_run *known,
                       const struct run_files *run) {
  if (run != NULL && last_file(run)->sequence > known->seen_sequence) {
    known->seen_sequence = last_file(run)->sequence;
    if (known->watch == NULL && !known->is_out_of_scope &&
        !run_is_long_over(run, metrics->now_ns())) {
      known->watch = watch_create(run, &metrics->spare_series);
    }
  }
  if (known->watch == NULL) return true;
  enum watch_status status = watch_follow(known->watch, run, metrics->served, metrics->now_ns());
  known->is_out_of_scope = status == WATCH_OUT_OF_SCOPE;
  if (known->is_out_of_scope || status == WATCH_OVER) {
    watch_free(known->watch);
    known->watch = NULL;
  }
  return status != WATCH_BEHIND;
}

bool metrics_follow(struct metrics *metrics, const struct roster *roster) {
  if (metrics->next == metrics->count) begin_round(metrics, roster);
  for (int64_t end = clock_now() + TURN_NS; metrics->next < metrics->count;) {
    struct known_run *known = &metrics->runs[metrics->next];
    if (follow_run(metrics, known, roster_find(roster, known->id))) metrics->next++;
    if (clock_now() >= end) break;
  }
  return metrics->next < metrics->count;
}

// Those that run come first, and among them those that are listed already. Then the latest to end.
static int by_claim(const void *left, const void *right) {
  const struct watch *a = *(struct watch *const *)left, *b = *(struct watch *const *)right;
  if (a->is_running != b->is_running) return b->is_running - a->is_running;
  if (a->is_running && a->is_listed != b->is_listed) return b->is_listed - a->is_listed;
  if (!a->is_running && a->alive_ns != b->alive_ns) return a->alive_ns < b->alive_ns ? 1 : -1;
  return strcmp(a->labels, b->labels);
}

enum run_state { RUN_LISTED, RUN_OVER, RUN_UNREADABLE, RUN_BEYOND_LIMIT, RUN_STATES };

struct listing {
  struct watch **jvms;  // by run id
  uint64_t counts[RUN_STATES];
};

static struct listing list_jvms(const struct metrics *metrics) {
  struct listing listing = {.jvms = allocate(metrics->count + 1, sizeof(struct watch *))};
  size_t known = 0;
  for (size_t i = 0; i < metrics->count; i++) {
    struct watch *watch = metrics->runs[i].watch;
    listing.counts[RUN_OVER] += watch == NULL && !metrics->runs[i].is_out_of_scope;
    listing.counts[RUN_UNREADABLE] += watch != NULL && watch->is_unreadable;
    if (watch != NULL && watch->labels != NULL) listing.jvms[known++] = watch;
  }
  if (known > MOST_JVMS) qsort(listing.jvms, known, sizeof(struct watch *), by_claim);
  for (size_t i = 0; i < known; i++) {
    listing.jvms[i]->is_listed = i < MOST_JVMS;
    listing.counts[i < MOST_JVMS ? RUN_LISTED : RUN_BEYOND_LIMIT]++;
  }
  return listing;
}

static void write_runs(FILE *out, const struct listing *listing) {
  static const char *const states[RUN_STATES] = {"state=\"listed\"", "state=\"over\"",
                                                 "state=\"unreadable\"", "state=\"beyond_limit\""};
  struct family runs = {"dunlin_runs", "Runs in the folder.", .type = METRIC_GAUGE};
  for (int i = 0; i < RUN_STATES; i++) {
    exposition_write(out, &runs, (struct series){states[i], NULL}, listing->counts[i]);
  }
}

static void write_states(FILE *out, struct watch *const *jvms, size_t count) {
  struct family families[] = {
      {"dunlin_jvm_info", "Where the JVM runs, and its version.", .type = METRIC_GAUGE},
      {"dunlin_jvm_running", "1 while the JVM records, then 0.", .type = METRIC_GAUGE},
      {"dunlin_jvm_start_time_seconds", "When its run began.", METRIC_GAUGE, .is_in_seconds = true},
      {"dunlin_jvm_last_write_time_seconds", "The end of what it has recorded.", METRIC_GAUGE,
       .is_in_seconds = true},
  };
  for (size_t f = 0; f < sizeof families / sizeof *families; f++) {
    for (size_t i = 0; i < count; i++) {
      const struct watch *jvm = jvms[i];
      const uint64_t values[] = {1, jvm->is_running, jvm->start_ns, jvm->written_ns};
      struct series series = {jvm->labels, f == 0 ? jvm->info_labels : NULL};
      exposition_write(out, &families[f], series, values[f]);
    }
  }
}

void metrics_write(struct metrics *metrics, FILE *out) {
  struct listing listing = list_jvms(metrics);
  size_t count = listing.counts[RUN_LISTED];
  struct labelled_figures *figures = allocate(count + 1, sizeof *figures);
  struct labelled_named *named = allocate(count + 1, sizeof *named);
  for (size_t i = 0; i < count; i++) {
    named[i] = (struct labelled_named){listing.jvms[i]->labels, &listing.jvms[i]->named};
    figures[i] = (struct labelled_figures){listing.jvms[i]->labels, &listing.jvms[i]->figures};
  }
  write_runs(out, &listing);
  write_states(out, listing.jvms, count);
  figures_write(out, figures, count);
  named_write(out, named, count);
  free(named);
  free(figures);
  free(listing.jvms);
}
