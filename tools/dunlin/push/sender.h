// Sends a window, one request at a time, in parts that are small enough for the server.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_SENDER_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_SENDER_H

#include "tools/dunlin/push/client.h"
#include "tools/dunlin/push/ledger.h"
#include "tools/dunlin/push/window.h"

// Set the first four, and zero the rest.
struct sender {
  struct client *client;
  const struct destination *destination;
  struct credentials *credentials;
  struct message_limits limits;

  struct builder reason;  // for the last verdict
  int status;
  uint64_t wait_seconds;  // that the server asked for with it

  struct builder message;
  uint32_t most_stacks;  // that fit in a request of this window, or 0 while unknown
  int lone_refusals;     // of single stacks, in a row
  size_t refused_bytes;  // the smallest request of this window that was too large, or 0
  size_t ceiling_bytes;  // the same, once a smaller one has shown that size was the cause
  int64_t ceiling_until_ns;
  bool has_told_of_labels;
};

void sender_begin_window(struct sender *sender);

// Sends the next part, and moves `progress` past it unless it should be tried again. After
// VERDICT_TOO_LARGE the next step tries a smaller one.
enum verdict sender_step(struct sender *sender, const struct window *window,
                         struct progress *progress);

void sender_release(struct sender *sender);

#endif
