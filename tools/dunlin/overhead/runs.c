#include "tools/dunlin/overhead/runs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/os/clock.h"
#include "tools/dunlin/live/interruption.h"
#include "tools/dunlin/overhead/own_cost.h"
#include "tools/dunlin/overhead/subject.h"
#include "tools/dunlin/run/injection.h"

enum { PLAIN, DUNLIN, FIRST_PEER, MOST_VARIANTS = FIRST_PEER + MOST_PEERS };
enum figure { WALL_TIME, CPU_TIME, PEAK_MEMORY, FIGURES };
enum { SHOWN_BYTES = 2000, FEW_ROUNDS = 5 };

struct round {
  double figures[MOST_VARIANTS][FIGURES];
};

struct series {
  const struct overhead_plan *plan;
  const char *flags[MOST_VARIANTS];
  size_t variants;
  int input;
  off_t input_start;
  struct round *rounds;
  size_t count, capacity;
  struct own_cost own;
};

enum outcome { RAN, STOPPED, BROKE };

static struct estimate compare(const struct series *series, int base, int variant,
                               enum figure figure) {
  struct pair *pairs = allocate(series->count + 1, sizeof *pairs);
  for (size_t i = 0; i < series->count; i++) {
    const struct round *round = &series->rounds[i];
    pairs[i] =
        (struct pair){{round->figures[base][figure], round->figures[variant][figure]}, {1, 1}};
  }
  struct estimate estimate = estimate_change(pairs, series->count);
  free(pairs);
  return estimate;
}

static void tell_of_failure(const struct series *series, int variant, const struct subject *subject,
                            int log) {
  say("%s %s %s%s", series->plan->command[0], subject_fate(subject).text,
      variant == PLAIN    ? "with no profiler"
      : variant == DUNLIN ? "under Dunlin"
                          : "with ",
      variant >= FIRST_PEER ? series->flags[variant] : "");
  char last[SHOWN_BYTES + 1] = "", *rest = last;
  if (pread(log, last, SHOWN_BYTES, MAX(lseek(log, 0, SEEK_END) - SHOWN_BYTES, 0)) <= 0) return;
  for (char *line; (line = strsep(&rest, "\n")) != NULL;) {
    if (*line != '\0') say("  %s", line);
  }
}

static double nanoseconds(struct timeval time) {
  return (double)(time.tv_sec * SECOND + time.tv_usec * MICROSECOND);
}

static enum outcome watch(struct series *series, int variant, struct subject *subject, int log) {
  const struct overhead_plan *plan = series->plan;
  while (!subject_await(subject, MIN(clock_now() + SECOND, plan_deadline(plan)))) {
    if (interruption_is_pending() || clock_now() >= plan_deadline(plan)) return STOPPED;
    if (findings_are_due(plan)) {
      findings_tell(plan, "running", compare(series, PLAIN, DUNLIN, WALL_TIME));
    }
  }
  if (subject->wait_status == 0) return RAN;
  tell_of_failure(series, variant, subject, log);
  return BROKE;
}

static enum outcome run_once(struct series *series, int variant, double figures[FIGURES]) {
  const struct overhead_plan *plan = series->plan;
  int log = open(plan->log, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (log < 0) return say("cannot write %s: %s", plan->log, strerror(errno)), BROKE;
  lseek(series->input, series->input_start, SEEK_SET);
  struct subject subject;
  enum outcome outcome = BROKE;
  if (subject_start(&subject, plan->command, series->flags[variant], series->input, log) ==
      STATUS_DONE) {
    outcome = watch(series, variant, &subject, log);
    subject_end(&subject);
  }
  close(log);
  if (outcome != RAN) return outcome;
  figures[WALL_TIME] = (double)(subject.end_ns - subject.start_ns);
  figures[CPU_TIME] = nanoseconds(subject.usage.ru_utime) + nanoseconds(subject.usage.ru_stime);
  figures[PEAK_MEMORY] = 1024 * (double)subject.usage.ru_maxrss;
  if (variant != DUNLIN || own_cost_take_recording(&series->own, plan->recording)) return RAN;
  say("%s started no JVM that took the agent from JAVA_TOOL_OPTIONS", plan->command[0]);
  return BROKE;
}

static enum outcome run_round(struct series *series) {
  int order[MOST_VARIANTS] = {0};
  for (size_t i = 0; i < series->variants; i++) {
    size_t place = (size_t)lrand48() % (i + 1);
    order[i] = order[place];
    order[place] = (int)i;
  }
  struct round round = {0};
  for (size_t i = 0; i < series->variants; i++) {
    enum outcome outcome = run_once(series, order[i], round.figures[order[i]]);
    if (outcome != RAN) return outcome;
  }
  series->rounds = reserve(series->rounds, &series->capacity, series->count + 1, sizeof round);
  series->rounds[series->count++] = round;
  if (findings_are_due(series->plan)) {
    findings_tell(series->plan, "running", compare(series, PLAIN, DUNLIN, WALL_TIME));
  }
  return RAN;
}

// The first round fills the machine's caches, so it is left out when there are plenty.
static enum outcome run_rounds(struct series *series) {
  const struct overhead_plan *plan = series->plan;
  enum outcome outcome;
  while ((outcome = run_round(series)) == RAN) {
    if (series->count < 2) continue;
    int64_t now_ns = clock_now(), round_ns = (now_ns - plan->start_ns) / (int64_t)series->count;
    if (now_ns + round_ns > plan_deadline(plan)) break;
  }
  if (series->count > FEW_ROUNDS) series->rounds[0] = series->rounds[--series->count];
  return outcome;
}

static json_t *describe(const struct series *series, int variant, json_t *into) {
  static const char *const keys[FIGURES] = {"slowdown_percent", "cpu_percent", "memory_percent"};
  for (enum figure figure = 0; figure < FIGURES; figure++) {
    struct estimate estimate = compare(series, PLAIN, variant, figure);
    json_object_set_new(into, keys[figure], estimate_json(&estimate));
  }
  return into;
}

static void report(const struct series *series, json_t *findings) {
  describe(series, DUNLIN, findings);
  json_t *peers = json_array();
  for (int variant = FIRST_PEER; variant < (int)series->variants; variant++) {
    struct estimate over = compare(series, DUNLIN, variant, WALL_TIME);
    json_array_append_new(peers, describe(series, variant,
                                          json_pack("{so so}", "flags",
                                                    json_from_text(text_of(series->flags[variant])),
                                                    "over_dunlin_percent", estimate_json(&over))));
  }
  json_object_update_new(findings, json_pack("{ss so so so}", "method", "runs", "pairs",
                                             json_from_count(series->count), "agent",
                                             own_cost_json(&series->own), "vs", peers));
  struct estimate slowdown = compare(series, PLAIN, DUNLIN, WALL_TIME);
  if (slowdown.high - slowdown.low > 4) {
    findings_add(
        findings, "notes",
        "Whole runs differ too much to show 1%%. --progress METHOD measures inside one JVM.");
  }
  findings_add(findings, "unseen",
               "Latency, and the cost once the program has run for a long time.");
  findings_add(findings, "unseen", "Work that the command hands to a JVM that is already running.");
}

// Each run can read a file anew. It could not do that with a pipe or a terminal.
static void choose_input(struct series *series) {
  struct stat input;
  bool is_file = fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode);
  series->input = is_file ? dup(STDIN_FILENO) : open("/dev/null", O_RDONLY);
  fcntl(series->input, F_SETFD, FD_CLOEXEC);
  series->input_start = lseek(series->input, 0, SEEK_CUR);
}

enum status runs_measure(const struct overhead_plan *plan, json_t *findings) {
  struct builder agent = {0};
  if (add_agent_flag(&agent, plan->settings.request.options) != STATUS_DONE) return STATUS_FAILED;
  struct series series = {plan, {"", builder_text(&agent).bytes}, .variants = FIRST_PEER};
  for (size_t i = 0; i < plan->peers.count; i++) {
    series.flags[series.variants++] = plan->peers.items[i];
  }
  choose_input(&series);
  enum status status = run_rounds(&series) == BROKE ? STATUS_FAILED : STATUS_DONE;
  if (status == STATUS_DONE && series.count < 2) {
    status = FAIL(
        "an interval needs two rounds of %zu runs each, and %s ended in %s; give a longer "
        "--duration, or --progress METHOD for a program that goes on running",
        series.variants, series.count == 0 ? "none" : "only one",
        human_duration(clock_now() - plan->start_ns).text);
  }
  if (status == STATUS_DONE) report(&series, findings);
  close(series.input);
  free(series.rounds);
  free(agent.bytes);
  return status;
}
