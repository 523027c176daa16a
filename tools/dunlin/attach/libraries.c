#include "tools/dunlin/attach/libraries.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "tools/dunlin/live/files.h"

// The agent also looks for libraries in ../lib, which must not be a folder that anyone can make.
static const char inner_folder[] = "lib";

static const struct link_map *map_of(void *handle) {
  struct link_map *map = NULL;
  dlinfo(handle, RTLD_DI_LINKMAP, &map);
  return map;
}

// The JVM has its own C library, and must keep to it.
static bool is_c_library(const char *name) {
  static const char *const parts[] = {"libc.",  "libm.",       "libdl.",
                                      "librt.", "libpthread.", "ld-linux"};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
    if (strncmp(name, parts[i], strlen(parts[i])) == 0) return true;
  }
  return false;
}

static void add(struct libraries *libraries, const char *name, void *handle) {
  if (handle == NULL || libraries->count == MAX_LIBRARIES) return;
  for (size_t i = 0; i < libraries->count; i++) {
    if (libraries->items[i].handle == handle) return;
  }
  libraries->items[libraries->count++] = (struct library){name, handle, map_of(handle)->l_name};
}

static void add_needed(struct libraries *libraries, const struct link_map *map) {
  const char *names = NULL;
  for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_STRTAB) names = (const char *)entry->d_un.d_ptr;
  }
  for (const ElfW(Dyn) *entry = map->l_ld; names != NULL && entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag != DT_NEEDED) continue;
    const char *name = names + entry->d_un.d_val;
    if (!is_c_library(name)) add(libraries, name, dlopen(name, RTLD_LAZY | RTLD_NOLOAD));
  }
}

enum status libraries_find(struct libraries *libraries, const char *agent) {
  void *handle = dlopen(agent, RTLD_NOW);
  if (handle == NULL) return FAIL("the agent does not load: %s; install Dunlin again", dlerror());
  if (dlsym(handle, "Agent_OnAttach") == NULL) {
    return FAIL("%s is not an agent that can be attached; install Dunlin again", agent);
  }
  add(libraries, "libdunlin.so", handle);
  for (size_t i = 0; i < libraries->count; i++) {
    add_needed(libraries, map_of(libraries->items[i].handle));
  }
  return STATUS_DONE;
}

static int open_folder(int parent, const char *name) {
  return openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static int make_folder(int parent, const char *name) {
  return mkdirat(parent, name, S_IRWXU) == 0 ? open_folder(parent, name) : -1;
}

// Read with our rights, and written with the user's.
static bool copy_library(const struct library *library, const struct process *process, int folder) {
  struct builder content = read_and_close(open(library->path, O_RDONLY | O_CLOEXEC));
  process_become_user(process);
  int file = openat(folder, library->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
  size_t done = 0;
  for (ssize_t size; file >= 0 && done < content.size; done += (size_t)size) {
    size = write(file, content.bytes + done, content.size - done);
    if (size <= 0) break;
  }
  bool copied = file >= 0 && close(file) == 0 && done > 0 && done == content.size;
  process_become_self();
  free(content.bytes);
  return copied;
}

// Returns 0 or an errno. Whatever it makes, libraries_release removes.
static int copy_all(struct libraries *libraries, const struct process *process) {
  struct statvfs disk;
  if (fstatvfs(libraries->copy_parent, &disk) != 0) return errno;
  if (disk.f_flag & ST_NOEXEC) return EPERM;
  process_become_user(process);
  int outer = make_folder(libraries->copy_parent, libraries->copy_name);
  int inner = outer < 0 ? -1 : make_folder(outer, inner_folder);
  process_become_self();
  int error = inner < 0 ? errno : 0;
  for (size_t i = 0; i < libraries->count && error == 0; i++) {
    if (!copy_library(&libraries->items[i], process, inner)) error = errno != 0 ? errno : EIO;
  }
  if (inner >= 0) close(inner);
  if (outer >= 0) close(outer);
  return error;
}

enum status libraries_offer(struct libraries *libraries, const struct process *process) {
  bool are_shared = true;
  for (size_t i = 0; i < libraries->count && are_shared; i++) {
    are_shared = files_are_shared(process, libraries->items[i].path);
  }
  snprintf(libraries->agent, PATH_MAX, "%s", libraries->items[0].path);
  if (are_shared) return STATUS_DONE;

  uint64_t token;
  if (getrandom(&token, sizeof token, 0) < 0) return FAIL("no random numbers: %s", strerror(errno));
  snprintf(libraries->copy_name, sizeof libraries->copy_name, ".dunlin-%016" PRIx64, token);
  static const char *const places[] = {"/tmp", "/var/tmp", "/dev/shm", "/run"};
  int errors[sizeof places / sizeof *places];
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    libraries->copy_parent = files_find(process, places[i]);
    libraries->is_copied = libraries->copy_parent >= 0;
    errors[i] = libraries->is_copied ? copy_all(libraries, process) : errno;
    snprintf(libraries->agent, PATH_MAX, "%s/%s/%s/%s", places[i], libraries->copy_name,
             inner_folder, libraries->items[0].name);
    if (errors[i] == 0) return STATUS_DONE;
    libraries_release(libraries, process);
  }
  return FAIL(
      "JVM %d cannot read %s, and has no place for a copy (its /tmp: %s); install or mount Dunlin "
      "where the JVM can read it at the same path",
      process->pid, libraries->items[0].path,
      errors[0] == EPERM ? "mounted noexec" : strerror(errors[0]));
}

void libraries_release(struct libraries *libraries, const struct process *process) {
  if (!libraries->is_copied) return;
  process_become_user(process);
  int outer = open_folder(libraries->copy_parent, libraries->copy_name);
  int inner = open_folder(outer, inner_folder);
  for (size_t i = 0; i < libraries->count; i++) unlinkat(inner, libraries->items[i].name, 0);
  unlinkat(outer, inner_folder, AT_REMOVEDIR);
  unlinkat(libraries->copy_parent, libraries->copy_name, AT_REMOVEDIR);
  process_become_self();
  if (inner >= 0) close(inner);
  if (outer >= 0) close(outer);
  close(libraries->copy_parent);
  libraries->is_copied = false;
}
