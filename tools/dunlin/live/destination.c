#include "tools/dunlin/live/destination.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/dunlin/live/files.h"

struct place {
  char pattern[PATH_MAX];  // absolute, with %h left to the JVM, whose host may not be ours
  char path[PATH_MAX];
  int error;  // why the JVM cannot write there
  bool is_shared;
};

static bool make_pattern(char pattern[PATH_MAX], const char *out, pid_t inner_pid) {
  char here[PATH_MAX] = "";
  if (out[0] != '/' && getcwd(here, sizeof here) == NULL) return false;
  struct builder text = {0};
  out_pattern_add(&text, here);
  if (text.size > 1) builder_add_string(&text, "/");
  for (const char *at = strncmp(out, "./", 2) == 0 ? out + 2 : out; *at != '\0';) {
    size_t size = at[0] == '%' && at[1] != '\0' ? 2 : 1;
    if (size == 2 && at[1] == 'p') {
      builder_format(&text, "%d", inner_pid);
    } else {
      builder_add(&text, (struct text){at, size});
    }
    at += size;
  }
  bool fits = snprintf(pattern, PATH_MAX, "%s", builder_text(&text).bytes) < PATH_MAX;
  free(text.bytes);
  return fits;
}

static bool survey(struct place *place, const struct process *process, const char *out) {
  struct options options = {0};
  if (!make_pattern(options.out, out, process->inner_pid) ||
      !options_folder(&options, place->path)) {
    return false;
  }
  memcpy(place->pattern, options.out, sizeof place->pattern);
  place->error = files_check_folder(process, place->path, &place->is_shared);
  return true;
}

// Anyone can make a folder of our name in /tmp, and so get hold of the recording.
static bool belongs_to_another(const struct process *process, const char *path) {
  int folder = files_find(process, path);
  if (folder < 0) return false;
  struct stat status;
  bool is_foreign = fstat(folder, &status) != 0 || status.st_uid != process->user;
  close(folder);
  return is_foreign;
}

static enum status add_default(struct settings *settings, const struct process *process) {
  static const char *const choices[] = {"dunlin-%p", "/tmp/dunlin-%p", "/var/tmp/dunlin-%p"};
  for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
    struct place place;
    if (survey(&place, process, choices[i]) && place.error == 0 &&
        (place.is_shared || choices[i][0] == '/') && !belongs_to_another(process, place.path)) {
      return settings_add_out(settings, place.pattern);
    }
  }
  return FAIL("JVM %d can write neither here nor to its /tmp or /var/tmp; name a folder with --out",
              process->pid);
}

static bool is_same_folder(const struct process *process, const char *one, const char *other) {
  int files[] = {files_find(process, one), files_find(process, other)};
  struct stat a, b;
  bool same = fstat(files[0], &a) == 0 && fstat(files[1], &b) == 0 && a.st_dev == b.st_dev &&
              a.st_ino == b.st_ino;
  for (int i = 0; i < 2; i++) {
    if (files[i] >= 0) close(files[i]);
  }
  return same;
}

// So that a long wait does not end in nothing.
static enum status check_copy(const char *path) {
  int error = files_check_own_folder(path);
  return error == 0 ? STATUS_DONE
                    : FAIL("cannot write to %s: %s; choose another --out", path, strerror(error));
}

enum status destination_settle(struct settings *settings, const struct process *process,
                               const char *current, char copy[PATH_MAX]) {
  if (copy != NULL) copy[0] = '\0';
  if (!settings->has_out) return current != NULL ? STATUS_DONE : add_default(settings, process);
  struct place place;
  if (!survey(&place, process, settings->options.out)) {
    return FAIL("cannot make --out absolute: it is too long, or this folder is gone");
  }
  if (current != NULL && is_same_folder(process, current, place.path)) return STATUS_DONE;
  bool is_reachable = place.is_shared || settings->options.out[0] == '/';
  bool is_usable = is_reachable && place.error == 0;
  if (copy != NULL && (current != NULL || !is_usable || !place.is_shared)) {
    memcpy(copy, place.path, PATH_MAX);
    if (check_copy(copy) != STATUS_DONE) return STATUS_FAILED;
    if (current != NULL) return STATUS_DONE;
    if (!is_usable) return add_default(settings, process);
  }
  if (is_usable) return settings_add_out(settings, place.pattern);
  if (place.error == 0 || (!is_reachable && place.error != EACCES)) {
    return FAIL("JVM %d has a file system of its own; give --out as an absolute path in that",
                process->pid);
  }
  return FAIL("JVM %d runs as user %s and cannot write to %s: %s; choose another --out, or none",
              process->pid, process_user_name(process).text, place.path, strerror(place.error));
}
