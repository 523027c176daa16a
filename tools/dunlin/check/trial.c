#include "tools/dunlin/check/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/options/words.h"
#include "agent/os/clock.h"
#include "tools/dunlin/info/info.h"
#include "tools/dunlin/live/interruption.h"
#include "tools/dunlin/live/process.h"
#include "tools/dunlin/run/injection.h"

#define LONGEST_TRIAL (60 * SECOND)

static bool make_scratch(char folder[PATH_MAX]) {
  const char *const places[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    if (places[i] == NULL || places[i][0] != '/' || strchr(places[i], '%') != NULL) continue;
    snprintf(folder, PATH_MAX, "%s/dunlin-check-XXXXXX", places[i]);
    if (mkdtemp(folder) != NULL) return true;
  }
  return false;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

// Ours goes first, because the first holds where the variable names the agent already.
static enum status inject_first(const char *options) {
  static const char variable[] = "JAVA_TOOL_OPTIONS";
  struct builder theirs = {0}, both = {0};
  if (getenv(variable) != NULL) builder_format(&theirs, " %s", getenv(variable));
  unsetenv(variable);
  enum status status = inject_agent(options);
  if (status == STATUS_DONE) {
    builder_format(&both, "%s%s", getenv(variable), builder_text(&theirs).bytes);
    if (setenv(variable, builder_text(&both).bytes, 1) != 0) out_of_memory();
  }
  free(theirs.bytes);
  free(both.bytes);
  return status;
}

// Returns 0 or an errno.
static int spawn(char *const *java, int log, pid_t *child) {
  size_t count = 0;
  while (java[count] != NULL) count++;
  char **words = allocate(count + 2, sizeof *words);
  memcpy(words, java, count * sizeof *words);
  words[count] = "-version";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
  signal(SIGCHLD, SIG_DFL);
  int error = posix_spawnp(child, words[0], &actions, NULL, words, environ);
  posix_spawn_file_actions_destroy(&actions);
  free(words);
  return error;
}

static int await(pid_t child) {
  int wait_status = 0;
  for (int64_t deadline = clock_now() + LONGEST_TRIAL;
       waitpid(child, &wait_status, WNOHANG) == 0;) {
    if (!interruption_sleep(5 * MILLISECOND) || clock_now() > deadline) kill(child, SIGKILL);
  }
  return wait_status;
}

static json_t *read_properties(char *folder) {
  struct scope scope = {.path = folder};
  struct recording recording;
  struct read_error error;
  json_t *info = NULL;
  if (recording_list(&recording, &scope, &error) && recording.chosen_count > 0) {
    info_collect(&recording, &info);
  }
  json_t *run = json_array_get(json_object_get(info, "jvms"), 0);
  json_t *properties = json_incref(json_object_get(run, "properties"));
  json_decref(info);
  recording_release(&recording);
  return properties;
}

// On one line, without the JVM's echo of our options.
static void add_output(struct builder *failure, int log) {
  enum { LONGEST = 1000 };
  lseek(log, 0, SEEK_SET);
  struct builder output = read_and_close(dup(log));
  const char *separator = ": ";
  for (char *rest = output.bytes, *line; (line = strsep(&rest, "\n")) != NULL;) {
    struct text text = word_trim(text_of(line));
    if (text.size == 0 || word_take(&text, "Picked up ") || failure->size > LONGEST) continue;
    builder_format(failure, "%s%.*s", separator, LONGEST, text.bytes);
    separator = " | ";
  }
  free(output.bytes);
}

static void try_java(struct trial *trial, char *const *java, char *folder, int log) {
  pid_t child;
  int error = spawn(java, log, &child);
  if (error != 0) {
    builder_format(&trial->failure, "cannot run %s: %s; set JAVA_HOME or give --java", java[0],
                   strerror(error));
    return;
  }
  int wait_status = await(child);
  if (WIFSIGNALED(wait_status)) {
    builder_format(&trial->failure, "the JVM died of signal %d", WTERMSIG(wait_status));
  } else if (WEXITSTATUS(wait_status) != 0) {
    builder_format(&trial->failure, "the JVM ended with status %d", WEXITSTATUS(wait_status));
  } else if ((trial->properties = read_properties(folder)) == NULL) {
    builder_add_string(&trial->failure, "the JVM ran, but nothing was recorded");
  }
  if (trial->properties == NULL) add_output(&trial->failure, log);
}

enum status trial_run(struct trial *trial, struct settings *settings, char *const *java) {
  char folder[PATH_MAX];
  if (!make_scratch(folder)) {
    return FAIL("cannot make a temporary folder: %s; set TMPDIR to one", strerror(errno));
  }
  int log = memfd_create("output", MFD_CLOEXEC);
  enum status status = log >= 0 ? settings_add_out(settings, folder)
                                : FAIL("cannot keep the JVM's output: %s", strerror(errno));
  if (status == STATUS_DONE) status = inject_first(settings->request.options);
  if (status == STATUS_DONE) try_java(trial, java, folder, log);
  if (log >= 0) close(log);
  nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
  return status;
}

void trial_release(struct trial *trial) {
  json_decref(trial->properties);
  free(trial->failure.bytes);
}
