// The memory that the agent shares with its clients. A later command must be able to talk to an
// agent of this version, so this layout never changes, and any other begins with the same header.
//
// A slot's state is one word, of a ticket and a phase, and changes only by compare-and-swap:
//
//   FREE -> WRITING -> ASKED -> TAKEN -> ANSWERED or GARBLED -> FREE
//        client     client   agent    agent                  client
//
// A client withdraws by ASKED -> FREE, so a request is either withdrawn or taken, never both.
//
// Invariants. No phase is a lock. The agent empties ASKED and TAKEN slots, and a client may claim
// any other that has stood still. Its earlier owner may then still write to it, as may any process
// of this user, so a reader copies a message first and believes it only if its checksum, which
// covers the ticket, is right. Nothing read from here is used as an index or a size unchecked.
//
// Progress. The agent is wait-free. Clients wait for the agent, and never long for each other.
#ifndef DUNLIN_AGENT_CONTROL_PROTOCOL_H
#define DUNLIN_AGENT_CONTROL_PROTOCOL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/control/request.h"
#include "agent/os/doorbell.h"

#define CHANNEL_NAME "dunlin-control"
#define CHANNEL_MAGIC UINT64_C(0x6c74636e696c6e64)

enum { CHANNEL_VERSION = 1, CHANNEL_SLOTS = 4, MESSAGE_SIZE = REQUEST_OPTIONS_SIZE + 16 };

enum slot_phase {
  SLOT_FREE,
  SLOT_WRITING,
  SLOT_ASKED,
  SLOT_TAKEN,
  SLOT_ANSWERED,
  SLOT_GARBLED,  // the request was damaged, and nothing was done
  SLOT_PHASES = 8,
};

// A request is this, then its options and a NUL. A reply is keys and values, each with a NUL.
struct request_head {
  uint64_t verb;
  uint64_t duration_ns;
};

struct message {
  _Atomic(uint64_t) checksum;
  _Atomic(uint64_t) size;
  char bytes[MESSAGE_SIZE];
};

struct channel_memory {
  _Atomic(uint64_t) magic;
  _Atomic(uint32_t) version;
  struct doorbell bell;  // the last of the header

  _Atomic(uint32_t) next_ticket;
  _Atomic(uint32_t) states[CHANNEL_SLOTS];  // together, so that an idle channel is one page
  struct message requests[CHANNEL_SLOTS];
  struct message replies[CHANNEL_SLOTS];
};

static inline uint32_t slot_state(uint32_t ticket, enum slot_phase phase) {
  return ticket * SLOT_PHASES + phase;
}

static inline uint32_t slot_ticket(uint32_t state) {
  return state / SLOT_PHASES;
}

static inline uint32_t slot_phase(uint32_t state) {
  return state % SLOT_PHASES;
}

// Changes the state if it is still `from`, and wakes those who wait for that.
bool slot_move(_Atomic(uint32_t) *state, uint32_t from, uint32_t to);

// Sleeps while the state is `seen`, for `ns` at most.
void slot_wait(_Atomic(uint32_t) *state, uint32_t seen, int64_t ns);

void message_write(struct message *message, uint32_t ticket, const char *bytes, size_t size);

// Copies the message, which can be done once. False unless it is whole, bears this ticket, and is
// empty or ends with NUL.
bool message_take(struct message *message, uint32_t ticket, char bytes[MESSAGE_SIZE], size_t *size);

#endif
