#include "tools/dunlin/overhead/windows.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "agent/os/clock.h"
#include "tools/dunlin/live/interruption.h"
#include "tools/dunlin/overhead/pilot.h"
#include "tools/dunlin/overhead/subject.h"
#include "tools/dunlin/overhead/tally.h"
#include "tools/dunlin/run/injection.h"

// The ends of a window cut calls, which matters little with this many in it.
enum { CALLS_IN_A_WINDOW = 20, FEWEST_PAIRS = 4, WINDOWS_AT_LEAST = 24 };

static const int64_t STEP_NS = 10 * MILLISECOND;
static const int64_t POLL_NS = 100 * MILLISECOND;
static const int64_t LONGEST_WARM_UP_NS = 10 * SECOND;

struct rhythm {
  int64_t window_ns;
  int64_t settle_ns;  // after a switch, before the window opens
};

static const struct rhythm quickest[] = {
    [SWITCH_TRIGGERS] = {10 * MILLISECOND, 2 * MILLISECOND},
    [SWITCH_SOURCES] = {250 * MILLISECOND, 25 * MILLISECOND},
    [SWITCH_CODE] = {500 * MILLISECOND, 500 * MILLISECOND},
};

struct experiment {
  const struct overhead_plan *plan;
  struct subject subject;
  struct trial trial;
  struct rhythm rhythm;
  struct window windows[SIDES], between, warm;
  struct pilot pilot;
  struct tally tally;
};

static int64_t time_left(const struct experiment *experiment) {
  return plan_deadline(experiment->plan) - clock_now();
}

// False when the measurement is over.
static bool wait_for(struct experiment *experiment, int64_t ns) {
  return ns < time_left(experiment) && interruption_sleep(MAX(ns, 0));
}

// A script may end and leave its JVM running.
static bool find_jvm(struct experiment *experiment) {
  while (!trial_find(&experiment->trial)) {
    if (!subject_is_left(&experiment->subject) || !wait_for(experiment, POLL_NS)) return false;
    if (findings_are_due(experiment->plan)) {
      findings_tell(experiment->plan, "waiting for the method's first call", (struct estimate){0});
    }
  }
  return true;
}

static bool idle(struct experiment *experiment, int64_t ns) {
  if (findings_are_due(experiment->plan)) {
    findings_tell(experiment->plan, "warming up", (struct estimate){0});
  }
  return wait_for(experiment, ns) && trial_read(&experiment->trial, &experiment->between, ON);
}

// Its last part is the pilot.
static bool warm_up(struct experiment *experiment) {
  const struct overhead_plan *plan = experiment->plan;
  const struct window *step = &experiment->between;
  int64_t length_ns = plan->warm_up_ns != UINT64_MAX
                          ? MAX((int64_t)plan->warm_up_ns, POLL_NS)
                          : MIN(LONGEST_WARM_UP_NS, time_left(experiment) / 6);
  int64_t end_ns = clock_now() + length_ns;
  int64_t pilot_ns = end_ns - MIN(length_ns / 2, MOST_PILOT_STEPS * STEP_NS);
  while (clock_now() < pilot_ns) {
    if (!idle(experiment, MIN(POLL_NS, pilot_ns - clock_now()))) return false;
  }
  do {
    if (!idle(experiment, STEP_NS)) return false;
    pilot_add(&experiment->pilot, step->ns, step->calls);
    experiment->warm.ns += step->ns;
    experiment->warm.calls += step->calls;
    experiment->warm.calls_ns += step->calls_ns;
  } while (clock_now() < end_ns);
  return true;
}

// It grows with the number of threads.
static int64_t time_to_pause_and_resume(struct experiment *experiment) {
  struct trial *trial = &experiment->trial;
  int64_t least_ns = INT64_MAX;
  for (int i = 0; i < 3; i++) {
    int64_t start_ns = clock_now();
    if (!trial_read(trial, experiment->windows, OFF) || !trial_read(trial, experiment->windows, ON))
      break;
    least_ns = MIN(least_ns, clock_now() - start_ns);
  }
  return least_ns != INT64_MAX ? least_ns : 0;
}

static struct rhythm choose_rhythm(struct experiment *experiment) {
  const struct overhead_plan *plan = experiment->plan;
  const struct window *warm = &experiment->warm;
  enum switching switching = trial_switching(&plan->settings.options);
  struct rhythm rhythm = quickest[switching];
  int64_t calls = (int64_t)MAX(warm->calls, 1), call_ns = (int64_t)warm->calls_ns / calls;
  int64_t wanted_ns = MAX(CALLS_IN_A_WINDOW * (int64_t)warm->ns / calls, 5 * call_ns);
  int64_t switch_ns = switching == SWITCH_TRIGGERS ? time_to_pause_and_resume(experiment) : 0;
  wanted_ns = MAX(wanted_ns, 4 * switch_ns);
  wanted_ns = MAX(wanted_ns, (int64_t)pilot_best_steps(&experiment->pilot) * STEP_NS);
  wanted_ns = MIN(wanted_ns, time_left(experiment) / WINDOWS_AT_LEAST);
  int64_t window_ns =
      plan->window_ns != 0 ? (int64_t)plan->window_ns : MAX(rhythm.window_ns, wanted_ns);
  // A call that began before the switch should have ended.
  int64_t settle_ns = switching == SWITCH_CODE ? window_ns : MAX(rhythm.settle_ns, call_ns);
  return (struct rhythm){window_ns, MIN(settle_ns, window_ns)};
}

static bool take_window(struct experiment *experiment, enum side next) {
  struct trial *trial = &experiment->trial;
  enum side side = trial->side;
  return wait_for(experiment, experiment->rhythm.settle_ns) &&
         trial_read(trial, &experiment->between, side) &&
         wait_for(experiment, experiment->rhythm.window_ns) &&
         trial_read(trial, &experiment->windows[side], next);
}

static enum side toss(void) {
  return lrand48() % 2 == 0 ? OFF : ON;
}

static void take_pairs(struct experiment *experiment) {
  struct trial *trial = &experiment->trial;
  experiment->rhythm = choose_rhythm(experiment);
  if (!trial_read(trial, &experiment->between, toss())) return;
  trial->own = (struct own_cost){0};
  while (take_window(experiment, trial->side == ON ? OFF : ON) && take_window(experiment, toss())) {
    tally_add(&experiment->tally, experiment->windows);
    if (findings_are_due(experiment->plan)) {
      findings_tell(experiment->plan, "measuring", tally_slowdown(&experiment->tally));
    }
  }
}

static enum status explain_lack(struct experiment *experiment, bool was_found) {
  const struct overhead_plan *plan = experiment->plan;
  bool has_ended = subject_await(&experiment->subject, was_found ? clock_now() + SECOND : 0);
  struct phrase spent = human_duration(clock_now() - plan->start_ns);
  if (interruption_is_pending()) return FAIL("interrupted before there was enough to tell");
  if (has_ended) {
    return FAIL("%s %s after %s, %s; --progress needs a program that works on for a while",
                plan->command[0], subject_fate(&experiment->subject).text, spent.text,
                was_found ? "too soon to tell" : "with no call of the method seen");
  }
  if (was_found) {
    return FAIL("%s gave %s of windows%s, too little to tell; give a longer --duration", spent.text,
                human_counted(experiment->tally.count, "pair").text,
                experiment->tally.count >= FEWEST_PAIRS ? " with next to no calls" : "");
  }
  return FAIL(
      "no call of the --progress method ended in %s; check its name, as in com.shop.Api.handle, "
      "and that the program is given work",
      spent.text);
}

static enum status conduct(struct experiment *experiment, json_t *findings) {
  bool was_found = find_jvm(experiment);
  if (was_found && warm_up(experiment)) take_pairs(experiment);
  if (experiment->tally.count < FEWEST_PAIRS || !tally_slowdown(&experiment->tally).is_known) {
    return explain_lack(experiment, was_found);
  }
  const struct rhythm *rhythm = &experiment->rhythm;
  json_object_update_new(findings, json_pack("{ss so so}", "method", "windows", "window_ns",
                                             json_from_count(rhythm->window_ns), "agent",
                                             own_cost_json(&experiment->trial.own)));
  if (time_left(experiment) > MAX(rhythm->window_ns, rhythm->settle_ns)) {
    findings_add(findings, "notes", "%s after %s, which cut the measurement short.",
                 interruption_is_pending() ? "An interruption came" : "The JVM ended",
                 human_duration(clock_now() - experiment->plan->start_ns).text);
  }
  tally_report(&experiment->tally, &experiment->plan->settings.options, findings);
  return STATUS_DONE;
}

enum status windows_measure(const struct overhead_plan *plan, json_t *findings) {
  char list[REQUEST_OPTIONS_SIZE];
  if (!trial_options(plan, list)) return BAD_USAGE("the options are too long in all");
  // Reading the terminal would stop a process group in the background, so it gets a silent pipe.
  int silent[2];
  if (pipe2(silent, O_CLOEXEC) != 0) return FAIL("cannot make a pipe: %s", strerror(errno));
  int input = isatty(STDIN_FILENO) ? silent[0] : STDIN_FILENO;
  struct experiment *experiment = allocate(1, sizeof *experiment);
  experiment->plan = experiment->trial.plan = plan;
  experiment->trial.target.process.folder = -1;
  struct builder flag = {0};
  enum status status = add_agent_flag(&flag, list);
  if (status == STATUS_DONE) {
    status = subject_start(&experiment->subject, plan->command, builder_text(&flag).bytes, input,
                           STDERR_FILENO);
  }
  if (status == STATUS_DONE) {
    status = conduct(experiment, findings);
    subject_end(&experiment->subject);
  }
  trial_close(&experiment->trial);
  tally_release(&experiment->tally);
  free(experiment);
  free(flag.bytes);
  close(silent[0]);
  close(silent[1]);
  return status;
}
