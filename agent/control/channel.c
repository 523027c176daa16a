#include "agent/control/channel.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/control/protocol.h"

static struct channel_memory *shared;
static struct doorbell private_bell;
static int descriptor = -1;
static struct stat identity;

// The request in hand. Its bytes make room for those of its reply.
static struct {
  size_t slot;
  uint32_t ticket;
  size_t size;
  char bytes[MESSAGE_SIZE];
} current;

// Sizing a file beyond `ulimit -f` raises a signal that ends a JVM which is still starting.
static bool may_have_size(size_t size) {
  struct rlimit limit;
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= size;
}

static void write_header(void) {
  atomic_store_explicit(&shared->version, CHANNEL_VERSION, memory_order_relaxed);
  atomic_store_explicit(&shared->magic, CHANNEL_MAGIC, memory_order_relaxed);
}

bool channel_open(void) {
  if (shared != NULL) return true;
  if (!may_have_size(sizeof *shared)) return false;
  int file = memfd_create(CHANNEL_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (file < 0) return false;
  // Without the seals, a client could shrink the file and make our next access a SIGBUS.
  bool ready = fchmod(file, S_IRUSR | S_IWUSR) == 0 && ftruncate(file, sizeof *shared) == 0 &&
               fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0 &&
               fstat(file, &identity) == 0;
  void *memory =
      ready ? mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  if (memory == MAP_FAILED) {
    close(file);
    return false;
  }
  shared = memory;
  descriptor = file;
  write_header();
  return true;
}

struct doorbell *channel_doorbell(void) {
  return shared != NULL ? &shared->bell : &private_bell;
}

static void finish(enum slot_phase outcome) {
  slot_move(&shared->states[current.slot], slot_state(current.ticket, SLOT_TAKEN),
            slot_state(current.ticket, outcome));
}

// Makes the next slot the current one, and takes it if it holds a request.
static bool take_next_slot(void) {
  current.slot = (current.slot + 1) % CHANNEL_SLOTS;
  _Atomic(uint32_t) *state = &shared->states[current.slot];
  uint32_t seen = atomic_load_explicit(state, memory_order_relaxed);
  current.ticket = slot_ticket(seen);
  if (slot_phase(seen) == SLOT_TAKEN) finish(SLOT_FREE);  // not by us, so it is damage
  return slot_phase(seen) == SLOT_ASKED &&
         slot_move(state, seen, slot_state(current.ticket, SLOT_TAKEN));
}

// Answers those itself that the rest of the agent could not.
static bool read_request(struct request *request) {
  struct request_head head;
  size_t size;
  if (!message_take(&shared->requests[current.slot], current.ticket, current.bytes, &size) ||
      size <= sizeof head) {
    finish(SLOT_GARBLED);
    return false;
  }
  current.size = 0;
  memcpy(&head, current.bytes, sizeof head);
  if (head.verb < REQUEST_STATUS || head.verb > REQUEST_LAST || head.duration_ns > INT64_MAX / 2) {
    channel_add_fact("error", "the agent in this JVM does not understand that request");
    channel_send_reply();
    return false;
  }
  _Static_assert(sizeof head + sizeof request->options == MESSAGE_SIZE, "the options must fit");
  request->verb = (enum request_verb)head.verb;
  request->duration_ns = head.duration_ns;
  memcpy(request->options, current.bytes + sizeof head, size - sizeof head);
  return true;
}

bool channel_receive(struct request *request) {
  if (shared == NULL) return false;
  write_header();  // in case a client wrote over it
  for (int i = 0; i < CHANNEL_SLOTS; i++) {
    if (take_next_slot() && read_request(request)) return true;
  }
  return false;
}

void channel_add_fact(const char *key, const char *value) {
  size_t key_size = strlen(key) + 1;
  size_t value_size = strlen(value) + 1;
  if (key_size + value_size > sizeof current.bytes - current.size) return;
  memcpy(current.bytes + current.size, key, key_size);
  memcpy(current.bytes + current.size + key_size, value, value_size);
  current.size += key_size + value_size;
}

void channel_send_reply(void) {
  message_write(&shared->replies[current.slot], current.ticket, current.bytes, current.size);
  finish(SLOT_ANSWERED);
}

void channel_close_in_child(void) {
  // The application may have closed our descriptor, and the number may now be its own.
  struct stat now;
  if (fstat(descriptor, &now) == 0 && now.st_dev == identity.st_dev &&
      now.st_ino == identity.st_ino) {
    close(descriptor);
  }
  descriptor = -1;
  shared = NULL;
}
