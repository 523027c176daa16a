#include "tools/dunlin/push/ledger.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tools/dunlin/support/memory.h"

enum { VERSION = 1 };

static const char MAGIC[16] = "dunlin push\n";

struct record {
  union {
    struct {
      char magic[sizeof MAGIC];
      uint64_t version;
      uint64_t count;
      uint64_t from_ns;
    } head;
    struct {
      uint64_t run_id, offset, time_ns, ended_bytes, length_ns;
      uint32_t sequence, fingerprint, stacks, requests;
    } slot;
  };
  uint64_t checksum;
};

_Static_assert(sizeof(struct record) == 64, "a record must not cross a sector's end");

static uint64_t checksum_of(const struct record *record, size_t index) {
  return XXH3_64bits_withSeed(record, offsetof(struct record, checksum), index);
}

static enum status fail_to_store(const struct ledger *ledger) {
  return FAIL("cannot keep the place in %s: %s", ledger->path, strerror(errno));
}

static enum status synchronize(struct ledger *ledger) {
  if (ledger->needs_sync && fdatasync(ledger->fd) != 0) return fail_to_store(ledger);
  ledger->needs_sync = false;
  return STATUS_DONE;
}

static enum status store(struct ledger *ledger, size_t index, struct record *record) {
  ledger->needs_sync = true;
  record->checksum = checksum_of(record, index);
  errno = ENOSPC;
  ssize_t size = pwrite(ledger->fd, record, sizeof *record, (off_t)(index * sizeof *record));
  return size == sizeof *record ? STATUS_DONE : fail_to_store(ledger);
}

static enum status store_head(struct ledger *ledger) {
  struct record record;
  memset(&record, 0, sizeof record);
  memcpy(record.head.magic, MAGIC, sizeof MAGIC);
  record.head.version = VERSION;
  record.head.count = ledger->counted = ledger->count;
  record.head.from_ns = ledger->from_ns;
  return store(ledger, 0, &record);
}

static enum status store_slot(struct ledger *ledger, size_t slot) {
  const struct bookmark *mark = &ledger->slots[slot];
  struct record record = {.slot = {mark->run_id, mark->place.offset, mark->place.time_ns,
                                   mark->ended_bytes, mark->progress.length_ns,
                                   mark->place.sequence, mark->progress.fingerprint,
                                   mark->progress.stacks, mark->progress.requests}};
  return store(ledger, slot, &record);
}

static void append(struct ledger *ledger, struct bookmark bookmark) {
  ledger->slots = reserve(ledger->slots, &ledger->capacity, ++ledger->count + 1, sizeof bookmark);
  ledger->slots[ledger->count] = bookmark;
}

static enum status refuse_file(const struct ledger *ledger, const char *cause) {
  return FAIL(
      "the state file %s is damaged: %s. Delete it to send the whole folder again, or "
      "delete it and give --from",
      ledger->path, cause);
}

static enum status fetch(const struct ledger *ledger, size_t index, struct record *record) {
  ssize_t size = pread(ledger->fd, record, sizeof *record, (off_t)(index * sizeof *record));
  if (size < 0) return FAIL("cannot read %s: %s", ledger->path, strerror(errno));
  if (size != sizeof *record) return refuse_file(ledger, "it is cut short");
  if (record->checksum == checksum_of(record, index)) return STATUS_DONE;
  return refuse_file(ledger, "a checksum is wrong");
}

static enum status read_all(struct ledger *ledger) {
  struct record first, record;
  if (fetch(ledger, 0, &first) != STATUS_DONE) return STATUS_FAILED;
  if (memcmp(first.head.magic, MAGIC, sizeof MAGIC) != 0) {
    return refuse_file(ledger, "it does not start as one does");
  }
  if (first.head.version != VERSION) {
    return FAIL("the state file %s is in a later format; use a newer Dunlin", ledger->path);
  }
  ledger->from_ns = first.head.from_ns;
  ledger->counted = first.head.count;
  while (ledger->count < first.head.count) {
    if (fetch(ledger, ledger->count + 1, &record) != STATUS_DONE) return STATUS_FAILED;
    append(ledger,
           (struct bookmark){record.slot.run_id,
                             {record.slot.sequence, record.slot.offset, record.slot.time_ns},
                             record.slot.ended_bytes,
                             {record.slot.length_ns, record.slot.fingerprint, record.slot.stacks,
                              record.slot.requests}});
  }
  return STATUS_DONE;
}

enum status ledger_load(struct ledger *ledger, int fd, const char *path, uint64_t from_ns) {
  *ledger = (struct ledger){.path = strdup(path), .fd = fd, .from_ns = from_ns, .first_free = 1};
  if (ledger->path == NULL) out_of_memory();
  struct stat status;
  if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
    return errno == EWOULDBLOCK
               ? FAIL("another push is already sending this folder there: it holds %s", path)
               : FAIL("cannot lock %s: %s; give --state a folder on another disk", path,
                      strerror(errno));
  }
  if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
    return refuse_file(ledger, "it is not a regular file");
  }
  ledger->is_new = status.st_size == 0;
  return ledger->is_new ? store_head(ledger) : read_all(ledger);
}

enum status ledger_write(struct ledger *ledger, size_t *slot, const struct bookmark *bookmark) {
  if (*slot == 0) {
    size_t *free_slot = &ledger->first_free;
    while (*free_slot <= ledger->count && ledger->slots[*free_slot].place.sequence != 0) {
      ++*free_slot;
    }
    *slot = *free_slot;
  }
  if (*slot <= ledger->count) {
    ledger->slots[*slot] = *bookmark;
  } else {
    append(ledger, *bookmark);
  }
  return store_slot(ledger, *slot);
}

enum status ledger_commit(struct ledger *ledger) {
  if (ledger->count == ledger->counted) return STATUS_DONE;
  return synchronize(ledger) == STATUS_DONE ? store_head(ledger) : STATUS_FAILED;
}

enum status ledger_sync(struct ledger *ledger) {
  return ledger_commit(ledger) == STATUS_DONE ? synchronize(ledger) : STATUS_FAILED;
}

enum status ledger_erase(struct ledger *ledger, size_t slot) {
  ledger->slots[slot] = (struct bookmark){0};
  ledger->first_free = MIN(ledger->first_free, slot);
  return store_slot(ledger, slot);
}

bool ledger_is_lost(const struct ledger *ledger) {
  struct stat held, named;
  if (stat(ledger->path, &named) != 0) return errno == ENOENT;
  return fstat(ledger->fd, &held) == 0 && held.st_ino != named.st_ino;
}

void ledger_release(struct ledger *ledger) {
  if (ledger->path != NULL) close(ledger->fd);
  free(ledger->path);
  free(ledger->slots);
  *ledger = (struct ledger){0};
}
