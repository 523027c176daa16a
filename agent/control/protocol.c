#include "agent/control/protocol.h"

#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "agent/os/clock.h"

static uint64_t checksum(uint32_t ticket, const char *bytes, size_t size) {
  return XXH64(bytes, size, ticket);
}

bool slot_move(_Atomic(uint32_t) *state, uint32_t from, uint32_t to) {
  // Release: publishes the slot's message to the acquire of the next move, and of the client's
  // look at the state in await_answer.
  if (!atomic_compare_exchange_strong_explicit(state, &from, to, memory_order_acq_rel,
                                               memory_order_relaxed)) {
    return false;
  }
  syscall(SYS_futex, state, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
  return true;
}

void slot_wait(_Atomic(uint32_t) *state, uint32_t seen, int64_t ns) {
  struct timespec limit = clock_timespec(ns);
  syscall(SYS_futex, state, FUTEX_WAIT, seen, &limit, NULL, 0);
}

void message_write(struct message *message, uint32_t ticket, const char *bytes, size_t size) {
  memcpy(message->bytes, bytes, size);
  atomic_store_explicit(&message->size, size, memory_order_relaxed);
  atomic_store_explicit(&message->checksum, checksum(ticket, bytes, size), memory_order_relaxed);
}

bool message_take(struct message *message, uint32_t ticket, char bytes[MESSAGE_SIZE],
                  size_t *size) {
  uint64_t claimed = atomic_exchange_explicit(&message->checksum, 0, memory_order_relaxed);
  *size = atomic_load_explicit(&message->size, memory_order_relaxed);
  if (*size > MESSAGE_SIZE) return false;
  memcpy(bytes, message->bytes, *size);
  return checksum(ticket, bytes, *size) == claimed && (*size == 0 || bytes[*size - 1] == '\0');
}
