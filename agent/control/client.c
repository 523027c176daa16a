#include "agent/control/client.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "agent/os/clock.h"

#define RETRY_PERIOD MILLISECOND
#define RING_PERIOD (20 * MILLISECOND)
// A client that is alive needs microseconds for its step.
#define ABANDONED_AFTER (500 * MILLISECOND)

struct exchange {
  struct client *client;
  int64_t deadline;
  size_t slot;
  uint32_t ticket;
  struct {
    uint32_t state;
    int64_t since;
  } watched[CHANNEL_SLOTS];
};

bool client_open(struct client *client, int file) {
  struct stat status;
  int seals = fcntl(file, F_GET_SEALS);
  if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(file, &status) != 0 ||
      (size_t)status.st_size < sizeof *client->shared) {
    return false;
  }
  void *memory = mmap(NULL, sizeof *client->shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  *client = (struct client){.shared = memory == MAP_FAILED ? NULL : memory};
  return client->shared != NULL;
}

void client_close(struct client *client) {
  if (client->shared != NULL) munmap(client->shared, sizeof *client->shared);
  client->shared = NULL;
}

static bool may_wait(const struct exchange *exchange) {
  const struct client *client = exchange->client;
  return clock_now() < exchange->deadline &&
         (client->keep_waiting == NULL || client->keep_waiting(client->context));
}

// The agent repairs damage whenever it wakes.
static bool pause_for_repairs(const struct exchange *exchange) {
  doorbell_ring(&exchange->client->shared->bell);
  struct timespec pause = clock_timespec(RETRY_PERIOD);
  nanosleep(&pause, NULL);
  return may_wait(exchange);
}

static bool has_our_header(struct channel_memory *shared) {
  return atomic_load_explicit(&shared->magic, memory_order_relaxed) == CHANNEL_MAGIC &&
         atomic_load_explicit(&shared->version, memory_order_relaxed) == CHANNEL_VERSION;
}

static bool is_abandoned(struct exchange *exchange, size_t slot, uint32_t state) {
  if (slot_phase(state) == SLOT_ASKED || slot_phase(state) == SLOT_TAKEN) return false;
  if (exchange->watched[slot].state != state) {
    exchange->watched[slot].state = state;
    exchange->watched[slot].since = clock_now();
  }
  return clock_now() - exchange->watched[slot].since >= ABANDONED_AFTER;
}

static bool move(const struct exchange *exchange, enum slot_phase from, enum slot_phase to) {
  return slot_move(&exchange->client->shared->states[exchange->slot],
                   slot_state(exchange->ticket, from), slot_state(exchange->ticket, to));
}

// Tries the new ticket's own slot first, then the others.
static bool claim_slot(struct exchange *exchange) {
  struct channel_memory *shared = exchange->client->shared;
  uint32_t number = atomic_fetch_add_explicit(&shared->next_ticket, 1, memory_order_relaxed);
  uint32_t claim = slot_state(number, SLOT_WRITING);
  exchange->ticket = slot_ticket(claim);
  for (size_t i = 0; i < CHANNEL_SLOTS; i++) {
    exchange->slot = (exchange->ticket + i) % CHANNEL_SLOTS;
    _Atomic(uint32_t) *state = &shared->states[exchange->slot];
    uint32_t seen = atomic_load_explicit(state, memory_order_relaxed);
    bool available = slot_phase(seen) == SLOT_FREE || is_abandoned(exchange, exchange->slot, seen);
    if (available && slot_move(state, seen, claim)) return true;
  }
  return false;
}

static bool post(struct exchange *exchange, const struct request *request) {
  if (!claim_slot(exchange)) return false;
  struct request_head head = {request->verb, request->duration_ns};
  char bytes[MESSAGE_SIZE];
  size_t options_size = strlen(request->options) + 1;
  memcpy(bytes, &head, sizeof head);
  memcpy(bytes + sizeof head, request->options, options_size);
  message_write(&exchange->client->shared->requests[exchange->slot], exchange->ticket, bytes,
                sizeof head + options_size);
  return move(exchange, SLOT_WRITING, SLOT_ASKED);
}

static enum client_outcome await_answer(const struct exchange *exchange, struct reply *reply) {
  struct channel_memory *shared = exchange->client->shared;
  _Atomic(uint32_t) *state = &shared->states[exchange->slot];
  for (bool waiting = true;;) {
    // Acquire: pairs with the release of the agent's slot_move.
    uint32_t seen = atomic_load_explicit(state, memory_order_acquire);
    if (slot_ticket(seen) != exchange->ticket) return CLIENT_UNANSWERED;
    switch (slot_phase(seen)) {
      case SLOT_ASKED:
        if (!waiting && move(exchange, SLOT_ASKED, SLOT_FREE)) return CLIENT_WITHDRAWN;
        doorbell_ring(&shared->bell);
        break;
      case SLOT_TAKEN:
        if (!waiting) return CLIENT_UNANSWERED;
        break;
      case SLOT_ANSWERED: {
        bool whole = message_take(&shared->replies[exchange->slot], exchange->ticket, reply->bytes,
                                  &reply->size);
        move(exchange, SLOT_ANSWERED, SLOT_FREE);
        return whole ? CLIENT_ANSWERED : CLIENT_UNANSWERED;
      }
      case SLOT_GARBLED:
        move(exchange, SLOT_GARBLED, SLOT_FREE);
        return CLIENT_WITHDRAWN;
      default:
        return CLIENT_UNANSWERED;
    }
    slot_wait(state, seen, RING_PERIOD);
    waiting = waiting && may_wait(exchange);
  }
}

enum client_outcome client_ask(struct client *client, const struct request *request,
                               int64_t deadline, struct reply *reply) {
  struct exchange exchange = {.client = client, .deadline = deadline};
  enum client_outcome outcome;
  do {
    if (!has_our_header(client->shared)) {
      outcome = CLIENT_INCOMPATIBLE;
    } else {
      outcome = post(&exchange, request) ? await_answer(&exchange, reply) : CLIENT_WITHDRAWN;
    }
  } while (outcome != CLIENT_ANSWERED && outcome != CLIENT_UNANSWERED &&
           pause_for_repairs(&exchange));
  if (outcome != CLIENT_ANSWERED) reply->size = 0;
  return outcome;
}

static const char *after(const char *text) {
  return text + strlen(text) + 1;
}

bool reply_next(const struct reply *reply, struct reply_fact *fact) {
  const char *end = reply->bytes + reply->size;
  const char *key = fact->key == NULL ? reply->bytes : after(fact->value);
  if (key == end || after(key) == end) return false;
  *fact = (struct reply_fact){key, after(key)};
  return true;
}

const char *reply_find(const struct reply *reply, const char *key) {
  for (struct reply_fact fact = {0}; reply_next(reply, &fact);) {
    if (strcmp(fact.key, key) == 0) return fact.value;
  }
  return NULL;
}
