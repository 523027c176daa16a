// `dunlin overhead`
#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/options/words.h"
#include "agent/os/clock.h"
#include "tools/dunlin/commands.h"
#include "tools/dunlin/live/interruption.h"
#include "tools/dunlin/overhead/runs.h"
#include "tools/dunlin/overhead/windows.h"
#include "tools/dunlin/support/output.h"
#include "tools/dunlin/support/progress.h"

enum { PROGRESS, DURATION, WARM_UP, WINDOW, VS };

static const struct flag flags[] = {
    [PROGRESS] = {"progress", "METHOD",
                  .help = "Count its calls as work, and switch on and off inside one JVM"},
    [DURATION] = {"duration", "DURATION", "How long to take in all", "60s", .letter = 'd'},
    [WARM_UP] = {"warmup", "DURATION", "With --progress: how long to wait after the first call",
                 .initial = "a sixth of the time, up to 10s"},
    [WINDOW] = {"window", "DURATION", "With --progress: how long the agent stays on or off",
                .initial = "10ms or more, to suit the method and the options"},
    [VS] = {"vs", "'JVM FLAGS'",
            .help = "Also run with these, such as another profiler's; repeatable"},
    {.name = NULL},
};

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  static const uint64_t DAY_NS = NS_PER_MINUTE * 60 * 24;
  struct overhead_plan *plan = target;
  if (index == PROGRESS) return pattern_list_add(plan->progress, value, refusal);
  if (index == VS) {
    if (!text_starts_with(word_trim(text_of(value)), "-")) {
      return refuse(refusal, "", "expected flags of the JVM, such as -XX:StartFlightRecording");
    }
    patterns_add(&plan->peers, value);
    return plan->peers.count <= MOST_PEERS ||
           refuse(refusal, "", "there may be %d at most", MOST_PEERS);
  }
  const uint64_t least_ns[] = {[DURATION] = NS_PER_SECOND, [WINDOW] = 10 * NS_PER_MS};
  uint64_t *const lengths[] = {
      [DURATION] = &plan->duration_ns, [WARM_UP] = &plan->warm_up_ns, [WINDOW] = &plan->window_ns};
  struct quantity_range range = {QUANTITY_DURATION, least_ns[index], DAY_NS, NS_PER_SECOND};
  return value_in_range(value, &range, lengths[index], refusal);
}

static enum status check(const struct overhead_plan *plan) {
  if (check_is_command(plan->command[0]) != STATUS_DONE) return STATUS_BAD_USAGE;
  bool has_warm_up = plan->warm_up_ns != UINT64_MAX;
  if (*plan->progress == '\0') {
    return has_warm_up || plan->window_ns != 0
               ? BAD_USAGE("--warmup and --window need --progress METHOD")
               : STATUS_DONE;
  }
  if (!pattern_list_includes(plan->progress)) return BAD_USAGE("--progress only excludes methods");
  if (plan->peers.count > 0) {
    return BAD_USAGE(
        "--vs needs whole runs, since only Dunlin can be switched; leave --progress out");
  }
  if (has_warm_up && plan->warm_up_ns >= plan->duration_ns) {
    return BAD_USAGE("--duration includes --warmup, so it must be longer");
  }
  return STATUS_DONE;
}

// In `out` if that is given, so that the agent writes to the disk that it will have in real use.
static enum status make_scratch(struct overhead_plan *plan, char scratch[PATH_MAX]) {
  const char *temporary = getenv("TMPDIR");
  char parent[PATH_MAX], made[PATH_MAX + sizeof "/dunlin-overhead-XXXXXX"];
  snprintf(parent, sizeof parent, "%s", temporary != NULL && *temporary ? temporary : "/tmp");
  if (plan->settings.has_out && options_folder(&plan->settings.options, parent))
    mkdir(parent, 0700);
  snprintf(made, sizeof made, "%s/dunlin-overhead-XXXXXX", parent);
  if (mkdtemp(made) == NULL || realpath(made, scratch) == NULL) {
    return FAIL("cannot make a folder in %s: %s", parent, strerror(errno));
  }
  if (asprintf(&plan->recording, "%s/recording", scratch) < 0 ||
      asprintf(&plan->log, "%s/output", scratch) < 0) {
    out_of_memory();
  }
  struct builder out = {0};
  out_pattern_add(&out, plan->recording);
  enum status status = settings_add_out(&plan->settings, builder_text(&out).bytes);
  free(out.bytes);
  return status;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static enum status measure(struct overhead_plan *plan, bool as_json) {
  char scratch[PATH_MAX] = "";
  json_t *findings = json_pack("{s[] s[]}", "notes", "unseen");
  enum status status = make_scratch(plan, scratch);
  plan->start_ns = clock_now();
  srand48(plan->start_ns);
  if (status == STATUS_DONE) {
    status = (*plan->progress != '\0' ? windows_measure : runs_measure)(plan, findings);
  }
  progress_clear();
  if (*scratch != '\0') nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
  if (status == STATUS_DONE) {
    struct output output;
    output_open(&output, NULL);
    if (as_json) json_write(output.stream, json_incref(findings), JSON_INDENT(2) | JSON_SORT_KEYS);
    if (!as_json) findings_write(output.stream, findings);
    status = output_close(&output);
  }
  json_decref(findings);
  return status;
}

int command_overhead(char **words) {
  static struct overhead_plan plan = {.duration_ns = NS_PER_MINUTE, .warm_up_ns = UINT64_MAX};
  bool as_json = false;
  const struct syntax syntax = {
      .command = "overhead",
      .operands = "[options] -- COMMAND...",
      .about =
          "Runs a command, and reports how much profiling slows it, with a 95% interval. With\n"
          "--progress it switches the agent on and off in short windows inside one JVM, which can\n"
          "show a fraction of a percent. Without, it takes turns with whole runs. It ends the\n"
          "command at --duration, and keeps no recording.",
      .examples =
          "  dunlin overhead --progress com.shop.Api.handle -- java -jar shop.jar\n"
          "  dunlin overhead --progress Job.step --cpu 1ms --duration 2m --json -- ./job.sh\n"
          "  dunlin overhead --vs -XX:StartFlightRecording --duration 5m -- mvn -o compile\n",
      .takes_command = true,
      .sets = {{"Measuring", flags, apply, &plan},
               json_flag(&as_json),
               settings_flags(&plan.settings)},
  };
  enum status status;
  plan.command = flags_parse(&syntax, words, &status);
  if (plan.command != NULL) status = check(&plan);
  if (plan.command != NULL && status == STATUS_DONE) {
    interruption_defer();
    status = measure(&plan, as_json);
  }
  free(plan.peers.items);
  free(plan.recording);
  free(plan.log);
  return interruption_deliver(status);
}
