// `dunlin check`
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/dunlin/check/trial.h"
#include "tools/dunlin/commands.h"
#include "tools/dunlin/live/files.h"
#include "tools/dunlin/live/interruption.h"
#include "tools/dunlin/live/state.h"

static void add_problem(json_t *result, struct builder *problem) {
  json_array_append_new(json_object_get(result, "problems"), json_from_text(builder_text(problem)));
  free(problem->bytes);
}

static void check_folder(json_t *result, const struct options *options) {
  char folder[PATH_MAX];
  int error = options_folder(options, folder) ? files_check_own_folder(folder) : ENAMETOOLONG;
  json_object_set_new(result, "out", json_from_text(text_of(options->out)));
  json_object_set_new(result, "writable", json_boolean(error == 0));
  if (error == 0) return;
  struct builder problem = {0};
  builder_format(&problem, "cannot write to %s: %s; choose another --out", folder, strerror(error));
  add_problem(result, &problem);
}

// A source that is on only by default may be missing, as allocations are on JDK 8, if another
// works.
static void check_sources(json_t *result, const struct settings *settings) {
  const struct {
    const char *name;
    bool is_wanted;
    bool is_named;
  } sources[] = {
      {"cpu", settings->options.cpu_interval_ns != 0, settings->names_cpu},
      {"alloc", settings->options.alloc_interval_bytes != 0, settings->names_alloc},
      {"live", settings->options.live, true},
      {"nativemem", settings->options.native_interval_bytes != 0, true},
      {"counters", settings->options.counters, true},
      {"time", *settings->options.time_patterns != '\0', true},
      {"wall", settings->options.wall_interval_ns != 0, true},
      {"lock", settings->options.lock, true},
      {"span", *settings->options.span_patterns != '\0', true},
  };
  enum { COUNT = sizeof sources / sizeof *sources };
  int works[COUNT] = {0}, any_works = false;
  for (size_t i = 0; i < COUNT; i++) {
    json_unpack(result, "{s{s{sb}}}", "sources", sources[i].name, "on", &works[i]);
    any_works |= works[i];
  }
  for (size_t i = 0; i < COUNT; i++) {
    if (works[i] || !sources[i].is_wanted || (any_works && !sources[i].is_named)) continue;
    struct builder problem = {0};
    builder_format(&problem, "%s would not be recorded", sources[i].name);
    add_problem(result, &problem);
  }
}

static json_t *judge(struct trial *trial, const struct settings *settings, const char *java) {
  json_t *result = json_pack("{sb s[] so sO? sb}", "ok", false, "problems", "java",
                             json_from_text(text_of(java)), "jvm_version",
                             json_object_get(trial->properties, "jvm.version"), "loads",
                             trial->properties != NULL);
  check_folder(result, &settings->options);
  // The trial loads none of the application's classes.
  json_object_del(trial->properties, "note.time.unmatched");
  json_object_del(trial->properties, "note.span.unmatched");
  state_add_sampling(result, trial->properties);
  if (trial->properties != NULL) {
    check_sources(result, settings);
  } else {
    add_problem(result, &trial->failure);
    trial->failure.bytes = NULL;
  }
  bool ok = json_array_size(json_object_get(result, "problems")) == 0;
  json_object_set_new(result, "ok", json_boolean(ok));
  return result;
}

static void write_result(FILE *out, json_t *result) {
  bool loads = json_is_true(json_object_get(result, "loads"));
  bool ok = json_is_true(json_object_get(result, "ok"));
  fputs(ok ? "Dunlin works here.\n" : "Dunlin would not work here as asked.\n", out);
  state_write_line(out, "java", text_at(result, "java").bytes);
  if (loads) state_write_line(out, "jvm", text_at(result, "jvm_version").bytes);
  state_write_line(out, "agent", loads ? "loads" : "did not load");
  state_write_line(out, "folder",
                   json_is_true(json_object_get(result, "writable")) ? "writable" : "not writable");
  if (loads) state_write_sampling(out, result);
  json_t *problems = json_object_get(result, "problems");
  for (size_t i = 0; i < json_array_size(problems); i++) {
    state_write_line(out, "problem", json_string_value(json_array_get(problems, i)));
  }
}

static enum status check(struct settings *settings, char *const *java, bool json) {
  struct trial trial = {0};
  enum status status = trial_run(&trial, settings, java);
  if (status == STATUS_DONE && !interruption_is_pending()) {
    json_t *result = judge(&trial, settings, java[0]);
    bool ok = json_is_true(json_object_get(result, "ok"));
    status =
        state_print(result, json, write_result) == STATUS_DONE && ok ? STATUS_DONE : STATUS_FAILED;
  }
  trial_release(&trial);
  return status;
}

// `named` is a launcher or a JDK's folder.
static void find_java(const char *named, char java[PATH_MAX]) {
  const char *home = named != NULL ? named : getenv("JAVA_HOME");
  if (home != NULL && *home != '\0') {
    snprintf(java, PATH_MAX, "%s/bin/java", home);
    if (access(java, X_OK) == 0 || named == NULL) return;
  }
  snprintf(java, PATH_MAX, "%s", named != NULL ? named : "java");
}

static bool apply_java(void *target, int index, const char *value, struct refusal *refusal) {
  (void)index, (void)refusal;
  *(const char **)target = value;
  return true;
}

int command_check(char **words) {
  static const struct flag flags[] = {
      {"java", "PATH", "The launcher or JDK to try", .initial = "JAVA_HOME, or else PATH"},
      {.name = NULL},
  };
  struct settings settings = {0};
  const char *named = NULL;
  bool json = false;
  const struct syntax syntax = {
      .command = "check",
      .operands = "[options] [-- JAVA [JVM FLAG]...]",
      .about =
          "Starts a short JVM with the agent and these options. Says whether the agent loads, the\n"
          "folder is writable and the sources work, and fails if not. Leaves no recording.",
      .examples =
          "  dunlin check --out /var/lib/dunlin --engine perf\n"
          "  dunlin check --time 'com.shop.*' --clock both\n"
          "  dunlin check --json -- /opt/jdk/bin/java -XX:+UseZGC\n",
      .sets = {{"JVM", flags, apply_java, &named}, json_flag(&json), settings_flags(&settings)},
  };
  char **command = words;
  while (*command != NULL && strcmp(*command, "--") != 0) command++;
  if (*command != NULL) *command++ = NULL;
  enum status status;
  if (!arguments_parse(syntax, words, NULL, &status)) return status;
  if (named != NULL && *command != NULL) return BAD_USAGE("give --java or a command, not both");
  char java[PATH_MAX];
  find_java(named, java);
  interruption_defer();
  return interruption_deliver(
      check(&settings, *command != NULL ? command : (char *[]){java, NULL}, json));
}
