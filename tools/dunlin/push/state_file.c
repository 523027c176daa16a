#include "tools/dunlin/push/state_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tools/dunlin/support/memory.h"

static uint64_t hash_more(uint64_t hash, const char *text) {
  return text == NULL ? hash : XXH3_64bits_withSeed(text, strlen(text), hash);
}

// Inside the recording the name does not depend on its path, so the folder can be moved.
static void add_path(struct builder *path, const char *folder, const struct state_choice *choice) {
  uint64_t key = hash_more(hash_more(0, choice->endpoint), choice->tenant);
  char *recording = realpath(choice->recording, NULL), *own = realpath(folder, NULL);
  if (recording == NULL || own == NULL || strcmp(own, recording) != 0) {
    key = hash_more(key, recording != NULL ? recording : choice->recording);
  }
  builder_format(path, "%s/push-%016" PRIx64 ".state", folder, key);
  builder_text(path);
  free(recording);
  free(own);
}

// The user's folder for such files, as systemd or the desktop names it. Empty if there is none.
static void add_own_folder(struct builder *folder) {
  const char *unit = getenv("STATE_DIRECTORY"), *xdg = getenv("XDG_STATE_HOME");
  const char *home = getenv("HOME");
  if (unit != NULL && unit[0] == '/') {
    builder_add(folder, (struct text){unit, strcspn(unit, ":")});
  } else if (xdg != NULL && xdg[0] == '/') {
    builder_format(folder, "%s/dunlin", xdg);
  } else if (home != NULL && home[0] == '/') {
    builder_format(folder, "%s/.local/state/dunlin", home);
  }
  builder_text(folder);
}

// Opening the file tells what went wrong here.
static void make_folders(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
    *slash = '\0';
    mkdir(path, 0700);
  }
}

static int open_file(const char *path) {
  return open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
}

static enum status load(struct ledger *ledger, int fd, const char *folder, const char *path,
                        uint64_t from_ns) {
  if (fd < 0) {
    return FAIL("cannot keep the place in %s: %s; give --state a folder that can be written", path,
                strerror(errno));
  }
  enum status status = ledger_load(ledger, fd, path, from_ns);
  int parent = ledger->is_new ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
  if (parent >= 0) {
    fsync(parent);
    close(parent);
  }
  return status;
}

static enum status open_in(struct ledger *ledger, const char *folder,
                           const struct state_choice *choice, uint64_t from_ns) {
  struct builder path = {0};
  add_path(&path, folder, choice);
  make_folders(path.bytes);
  enum status status = load(ledger, open_file(path.bytes), folder, path.bytes, from_ns);
  free(path.bytes);
  return status;
}

// A file that is there already comes first, wherever it is, so that nothing is sent again.
enum status state_file_open(struct ledger *ledger, const struct state_choice *choice,
                            uint64_t from_ns) {
  if (choice->folder != NULL) return open_in(ledger, choice->folder, choice, from_ns);
  struct builder inside = {0}, own = {0}, outside = {0};
  add_path(&inside, choice->recording, choice);
  add_own_folder(&own);
  add_path(&outside, own.bytes, choice);
  bool may_move = own.size > 0 && access(inside.bytes, F_OK) != 0;
  bool has_moved = own.size > 0 && access(outside.bytes, F_OK) == 0;
  int fd = has_moved ? -1 : open_file(inside.bytes);
  enum status status;
  if (has_moved || (fd < 0 && may_move)) {
    if (!has_moved) {
      say("cannot write to %s (%s), so the place is kept in %s; --state chooses another folder",
          choice->recording, strerror(errno), own.bytes);
    }
    status = open_in(ledger, own.bytes, choice, from_ns);
  } else {
    status = load(ledger, fd, choice->recording, inside.bytes, from_ns);
  }
  free(inside.bytes);
  free(own.bytes);
  free(outside.bytes);
  return status;
}
