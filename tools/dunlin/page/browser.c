#include "tools/dunlin/page/browser.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/dunlin/support/memory.h"
#include "tools/dunlin/support/messages.h"

// Standard output has the path alone, so a script can read it. The command ignores two signals.
static int spawn(char **words, pid_t *child) {
  sigset_t ignored;
  sigemptyset(&ignored);
  sigaddset(&ignored, SIGPIPE);
  sigaddset(&ignored, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &ignored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  int error = posix_spawnp(child, words[0], &actions, &attributes, words, environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return error;
}

static bool run(char **words) {
  pid_t child;
  int error = spawn(words, &child), status = 0;
  if (error != 0) {
    say("cannot start %s: %s", words[0], strerror(error));
    return false;
  }
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status != 0) say("%s failed to open the page", words[0]);
  return status == 0;
}

static char *with_path(const char *word, const char *path) {
  const char *place = strstr(word, "%s");
  struct builder filled = {0};
  if (place == NULL) {
    builder_add_string(&filled, word);
  } else {
    builder_format(&filled, "%.*s%s%s", (int)(place - word), word, path, place + 2);
  }
  builder_text(&filled);
  return filled.bytes;
}

// A program's own path may have spaces.
static bool try_command(char *command, const char *path) {
  const char *spaces = access(command, X_OK) == 0 ? "" : " \t";
  bool has_place = strstr(command, "%s") != NULL;
  char **words = allocate(strlen(command) + 2, sizeof *words);
  size_t count = 0;
  char *rest;
  for (char *word = strtok_r(command, spaces, &rest); word != NULL;
       word = strtok_r(NULL, spaces, &rest)) {
    words[count++] = with_path(word, path);
  }
  if (count > 0 && !has_place) words[count++] = with_path("%s", path);
  bool is_open = count > 0 && run(words);
  while (count > 0) free(words[--count]);
  free((void *)words);
  return is_open;
}

static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value != NULL ? value : "";
}

bool browser_open(const char *path) {
  bool has_display = *variable("DISPLAY") != '\0' || *variable("WAYLAND_DISPLAY") != '\0';
  struct builder commands = {0};
  builder_format(&commands, "%s:%s", variable("BROWSER"), has_display ? "xdg-open" : "");
  builder_text(&commands);
  bool is_open = false;
  char *rest;
  for (char *command = strtok_r(commands.bytes, ":", &rest); command != NULL && !is_open;
       command = strtok_r(NULL, ":", &rest)) {
    is_open = try_command(command, path);
  }
  free(commands.bytes);
  return is_open;
}
