#include "tools/dunlin/overhead/trial.h"

#include <stdlib.h>

#include "agent/os/clock.h"
#include "tools/dunlin/follow/glance.h"
#include "tools/dunlin/query/runs.h"

// A JVM whose agent is slow to answer must not hold the command long past its end.
static const int64_t LONGEST_OVERRUN_NS = 3 * SECOND;

enum switching trial_switching(const struct options *options) {
  if (*options->time_patterns || *options->span_patterns || options->lock || options->counters) {
    return SWITCH_CODE;
  }
  bool has_others = options->wall_interval_ns || options->native_interval_bytes || options->live;
  return has_others ? SWITCH_SOURCES : SWITCH_TRIGGERS;
}

static bool add_progress(const struct overhead_plan *plan, char list[REQUEST_OPTIONS_SIZE]) {
  struct text pattern;
  for (const char *rest = plan->progress; pattern_list_next(&rest, &pattern);) {
    char line[PATTERN_LIST_SIZE];
    snprintf(line, sizeof line, "%.*s", (int)pattern.size, pattern.bytes);
    if (!options_append(list, REQUEST_OPTIONS_SIZE, "span", line)) return false;
  }
  return true;
}

bool trial_options(const struct overhead_plan *plan, char list[REQUEST_OPTIONS_SIZE]) {
  memcpy(list, plan->settings.request.options, REQUEST_OPTIONS_SIZE);
  return add_progress(plan, list);
}

static bool ask(struct trial *trial, const struct request *request) {
  int64_t deadline_ns = plan_deadline(trial->plan) + LONGEST_OVERRUN_NS;
  if (client_ask(&trial->target.client, request, deadline_ns, &trial->reply) != CLIENT_ANSWERED) {
    return false;
  }
  const char *error = reply_find(&trial->reply, "error");
  if (error != NULL) say("JVM %d refused: %s", trial->target.process.pid, error);
  return error == NULL;
}

static bool ask_status(struct trial *trial) {
  static const struct request status = {.verb = REQUEST_STATUS};
  return ask(trial, &status);
}

static uint64_t number_of(const struct trial *trial, const char *key) {
  return strtoull(reply_text(&trial->reply, key), NULL, 10);
}

static uint64_t growth_of(const struct trial *trial, const char *key, uint64_t *clock) {
  uint64_t before = *clock;
  *clock = number_of(trial, key);
  return *clock - before;
}

static bool take_reading(struct trial *trial, struct window *window, enum side next) {
  static struct request request;
  request.verb = next == ON ? REQUEST_TRIAL_ON : REQUEST_TRIAL_OFF;
  snprintf(request.options, sizeof request.options, "%s", trial->plan->progress);
  if (!ask(trial, &request)) return false;
  *window = (struct window){.ns = growth_of(trial, "time_ns", &trial->time_ns),
                            .cpu_ns = growth_of(trial, "process_cpu_ns", &trial->process_ns),
                            .calls = number_of(trial, "calls"),
                            .calls_ns = number_of(trial, "calls_ns")};
  for (char *at = (char *)reply_text(&trial->reply, "durations"); *at != '\0' && at[1] != '\0';) {
    uint64_t bucket = strtoull(at, &at, 10), count = strtoull(at, &at, 10);
    if (count == 0 || bucket >= LOG_BUCKETS) break;
    window->durations[bucket] = count;
  }
  trial->own.agent_ns += growth_of(trial, "agent_cpu_ns", &trial->agent_ns);
  if (trial->side == ON) trial->own.process_ns += window->cpu_ns;
  trial->own.peak_bytes = number_of(trial, "peak_bytes");
  trial->side = next;
  return true;
}

// The sources that a pause leaves running.
static bool set_other_sources(struct trial *trial, enum side side) {
  static struct request request = {.verb = REQUEST_SET};
  if (side == ON) {
    trial_options(trial->plan, request.options);
  } else {
    strcpy(request.options, "time=off,wall=off,lock=off,counters=off,nativemem=off,live=off");
    add_progress(trial->plan, request.options);
  }
  bool is_answered = ask(trial, &request);
  while (is_answered && reply_find(&trial->reply, "switching") != NULL) {
    clock_sleep(10 * MILLISECOND);
    is_answered = ask_status(trial);
  }
  return is_answered;
}

bool trial_read(struct trial *trial, struct window *window, enum side next) {
  static struct window meanwhile;
  bool sets =
      next != trial->side && trial_switching(&trial->plan->settings.options) != SWITCH_TRIGGERS;
  if (!sets) return take_reading(trial, window, next);
  if (!take_reading(trial, window, trial->side) || !set_other_sources(trial, next)) return false;
  trial->side = OFF;  // the time of a switch is in no account
  return take_reading(trial, &meanwhile, next);
}

// The folder is ours alone, but a pid in it may have passed to another process.
static bool records_here(struct trial *trial) {
  return ask_status(trial) &&
         strcmp(reply_text(&trial->reply, "folder"), trial->plan->recording) == 0;
}

static bool has_progress(struct trial *trial, pid_t pid) {
  static struct window window;
  trial->target = (struct target){.process.folder = -1};
  bool has_calls = process_open(&trial->target.process, pid) && target_connect(&trial->target) &&
                   records_here(trial) && take_reading(trial, &window, ON) && window.calls > 0;
  if (!has_calls) trial_close(trial);
  return has_calls;
}

bool trial_find(struct trial *trial) {
  struct roster roster = {.folder = trial->plan->recording};
  roster_refresh(&roster);
  bool is_found = false;
  for (size_t i = 0; i < roster.count && !is_found; i++) {
    struct segment *facts = glance_at_run(&roster.runs[i]);
    is_found = facts != NULL && has_progress(trial, (pid_t)run_number(facts, "pid"));
    segment_free(facts);
  }
  roster_release(&roster);
  return is_found;
}

void trial_close(struct trial *trial) {
  target_close(&trial->target);
}
