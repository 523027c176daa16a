#include "tools/dunlin/follow/roster.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "agent/os/clock.h"
#include "agent/recording/format.h"
#include "agent/recording/reader.h"
#include "tools/dunlin/support/memory.h"

// A file system's clock may tick this slowly.
static const uint64_t COARSEST_TICK_NS = 2 * SECOND;

static int compare(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

// Among copies of one segment, the agent's own comes first.
static int by_run_and_sequence(const void *left, const void *right) {
  const struct run_file *a = left, *b = right;
  int order = compare(a->run_id, b->run_id);
  if (order == 0) order = compare(a->sequence, b->sequence);
  if (order == 0) order = compare(a->is_renamed, b->is_renamed);
  return order != 0 ? order : strcmp(a->path, b->path);
}

static bool identify_by_header(struct run_file *file) {
  struct stat status;
  struct segment_list list;
  struct read_error error;
  if (stat(file->path, &status) != 0 || !S_ISREG(status.st_mode) ||
      !segment_list_load(&list, file->path, &error)) {
    return false;
  }
  file->run_id = list.entries[0].identity.run_id;
  file->sequence = list.entries[0].identity.sequence;
  file->is_renamed = true;
  segment_list_release(&list);
  return file->sequence != 0;
}

static void add_if_segment(struct roster *roster, size_t *capacity, const char *name) {
  const char *ending = strrchr(name, '.');
  if (ending == NULL || strcmp(ending, ".dunlin") != 0) return;
  struct run_file file = {0};
  if (asprintf(&file.path, "%s/%s", roster->folder, name) < 0) out_of_memory();
  if (!segment_name_parse(name, &file.run_id, &file.sequence) && !identify_by_header(&file)) {
    free(file.path);
    return;
  }
  roster->files = reserve(roster->files, capacity, roster->file_count + 1, sizeof file);
  roster->files[roster->file_count++] = file;
}

static void group_by_run(struct roster *roster) {
  if (roster->file_count == 0) return;
  qsort(roster->files, roster->file_count, sizeof *roster->files, by_run_and_sequence);
  size_t kept = 0, capacity = 0;
  for (size_t i = 0; i < roster->file_count; i++) {
    struct run_file file = roster->files[i];
    bool is_same_run = kept > 0 && roster->files[kept - 1].run_id == file.run_id;
    if (is_same_run && roster->files[kept - 1].sequence == file.sequence) {
      free(file.path);
      continue;
    }
    if (!is_same_run) {
      roster->runs = reserve(roster->runs, &capacity, roster->count + 1, sizeof *roster->runs);
      roster->runs[roster->count++] = (struct run_files){file.run_id, &roster->files[kept], 0};
    }
    roster->runs[roster->count - 1].count++;
    roster->files[kept++] = file;
  }
  roster->file_count = kept;
}

// A listing that fails half way would make runs seem pruned, so the one before it stays.
static int list_folder(struct roster *roster) {
  DIR *folder = opendir(roster->folder);
  if (folder == NULL) return errno;
  struct roster fresh = {.folder = roster->folder};
  size_t capacity = 0;
  for (const struct dirent *entry; errno = 0, (entry = readdir(folder)) != NULL;) {
    add_if_segment(&fresh, &capacity, entry->d_name);
  }
  int error = errno;
  closedir(folder);
  group_by_run(&fresh);
  roster_release(error == 0 ? roster : &fresh);
  if (error == 0) *roster = fresh;
  return error;
}

void roster_refresh(struct roster *roster) {
  struct stat status;
  int error = stat(roster->folder, &status) == 0 ? 0 : errno;
  if (error == 0) {
    uint64_t now_ns = clock_now();
    uint64_t changed_ns = status.st_ctim.tv_sec * SECOND + status.st_ctim.tv_nsec;
    bool is_same = roster->error == 0 && changed_ns == roster->changed_ns;
    if (is_same && roster->is_settled) return;
    uint64_t noticed_ns = is_same ? roster->noticed_ns : now_ns;
    error = list_folder(roster);
    roster->changed_ns = changed_ns;
    roster->noticed_ns = noticed_ns;
    roster->is_settled = now_ns - noticed_ns > COARSEST_TICK_NS;
  }
  if (error == ENOENT) roster_release(roster);
  roster->error = error;
}

static int by_id(const void *id, const void *run) {
  return compare(*(const uint64_t *)id, ((const struct run_files *)run)->id);
}

const struct run_files *roster_find(const struct roster *roster, uint64_t run_id) {
  if (roster->count == 0) return NULL;
  return bsearch(&run_id, roster->runs, roster->count, sizeof *roster->runs, by_id);
}

void roster_release(struct roster *roster) {
  for (size_t i = 0; i < roster->file_count; i++) free(roster->files[i].path);
  free(roster->files);
  free(roster->runs);
  *roster = (struct roster){.folder = roster->folder};
}
