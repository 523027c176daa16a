#include "tools/dunlin/push/sender.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "agent/os/clock.h"
#include "tools/dunlin/push/series.h"

// After so many, the server is taken to refuse the profile whatever its size.
enum { MOST_LONE_REFUSALS = 3 };

// Someone may raise the server's limit.
static const int64_t CEILING_LASTS_NS = 600 * SECOND;

void sender_begin_window(struct sender *sender) {
  sender->most_stacks = 0;
  sender->lone_refusals = 0;
  sender->refused_bytes = 0;
  if (clock_now() > sender->ceiling_until_ns) sender->ceiling_bytes = 0;
}

static uint32_t stacks_in(struct part part) {
  return part.end - part.first;
}

static void halve(struct sender *sender, struct part part) {
  sender->most_stacks = (stacks_in(part) + 1) / 2;
}

// Pyroscope names a profile by its sample types, so it gets one kind in a request.
static uint32_t farthest_end(const struct sender *sender, const struct window *window,
                             uint32_t first) {
  return sender->destination->protocol == PROTOCOL_OTLP
             ? window->stack_count
             : window->ends[window_profile_of(window, first)];
}

static struct part encode_next(struct sender *sender, const struct window *window,
                               const struct progress *progress) {
  for (;;) {
    size_t count = farthest_end(sender, window, progress->stacks) - progress->stacks;
    if (sender->limits.stacks != 0) count = MIN(count, sender->limits.stacks);
    if (sender->most_stacks != 0) count = MIN(count, sender->most_stacks);
    struct part part = {progress->stacks, progress->stacks + (uint32_t)count, progress->requests};
    bool fits = window_encode(window, part, sender->destination->protocol, &sender->limits,
                              &sender->message) &&
                (sender->ceiling_bytes == 0 || sender->message.size < sender->ceiling_bytes);
    if (fits || count == 1) return part;
    halve(sender, part);
  }
}

static void add_query(struct sender *sender, const struct window *window, struct part part,
                      struct builder *url) {
  struct builder name = {0};
  size_t left_out = series_add_name(&name, window->run);
  if (left_out > 0 && !sender->has_told_of_labels) {
    sender->has_told_of_labels = true;
    say("Pyroscope limits the number of labels, so a JVM goes without its last %s",
        human_counted(left_out, "label").text);
  }
  builder_add_string(url, "?name=");
  client_escape(sender->client, url, builder_text(&name));
  struct range range = window_range_of(window, part);
  builder_format(url, "&from=%" PRIu64 "&until=%" PRIu64 "&format=pprof&spyName=dunlin",
                 range.from_ns, range.to_ns);
  free(name.bytes);
}

static enum verdict post(struct sender *sender, const struct window *window, struct part part) {
  enum protocol protocol = sender->destination->protocol;
  struct builder url = {0};
  builder_add_string(&url, sender->destination->endpoint);
  if (protocol == PROTOCOL_PYROSCOPE) add_query(sender, window, part, &url);
  credentials_refresh(sender->credentials);
  struct reply reply = client_post(sender->client, builder_text(&url).bytes,
                                   &sender->credentials->headers, builder_text(&sender->message));
  free(url.bytes);
  sender->reason.size = 0;
  sender->status = reply.status;
  sender->wait_seconds = reply.wait_seconds;
  enum verdict verdict =
      reply_judge(&reply, protocol, &sender->credentials->secrets, &sender->reason);
  builder_text(&sender->reason);
  return verdict;
}

static void learn_ceiling(struct sender *sender) {
  if (sender->refused_bytes <= sender->message.size) return;
  sender->ceiling_bytes = sender->refused_bytes;
  sender->ceiling_until_ns = clock_now() + CEILING_LASTS_NS;
}

enum verdict sender_step(struct sender *sender, const struct window *window,
                         struct progress *progress) {
  struct part part = encode_next(sender, window, progress);
  enum verdict verdict = post(sender, window, part);
  if (verdict == VERDICT_OUTAGE || verdict == VERDICT_REFUSED) return verdict;
  if (verdict == VERDICT_TOO_LARGE && stacks_in(part) > 1) {
    sender->refused_bytes = sender->message.size;
    halve(sender, part);
    return verdict;
  }
  if (verdict == VERDICT_TOO_LARGE) {
    verdict = VERDICT_REJECTED;
    sender->refused_bytes = sender->most_stacks = 0;
    if (++sender->lone_refusals >= MOST_LONE_REFUSALS) {
      part.end = farthest_end(sender, window, part.first);
    }
  } else if (verdict != VERDICT_REJECTED) {
    sender->lone_refusals = 0;
    learn_ceiling(sender);
  }
  progress->stacks = part.end;
  progress->requests++;
  return verdict;
}

void sender_release(struct sender *sender) {
  free(sender->reason.bytes);
  free(sender->message.bytes);
}
