// `dunlin push`
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/options/words.h"
#include "agent/os/clock.h"
#include "tools/dunlin/commands.h"
#include "tools/dunlin/push/pusher.h"

enum {
  TO,
  FORMAT,
  ONCE,
  RETRY_FOR,
  STATE,
  FROM,
  EVENT,
  WINDOW,
  MAX_SIZE,
  MAX_STACKS,
  MAX_DEPTH,
  TIMEOUT,
  CA_FILE,
  TOKEN_FILE,
  PASSWORD_FILE,
  HEADERS_FILE,
};

static const char EVENT_CHOICES[] = "cpu|alloc|live|wall|lock|counters|span|nativemem|time";
static const enum event_kind choices[] = {EVENT_CPU,  EVENT_ALLOC,  EVENT_LIVE,
                                          EVENT_WALL, EVENT_LOCK,   EVENT_COUNTER,
                                          EVENT_SPAN, EVENT_NATIVE, EVENT_TIME};
enum { DEFAULT_CHOICES = 5 };

static const struct flag flags[] = {
    [TO] = {"to", "URL", .help = "The server, or its full endpoint"},
    [FORMAT] = {"format", "pyroscope|otlp", .help = "The protocol",
                .initial = "otlp for port 4318 or OTLP's path, else pyroscope"},
    [ONCE] = {"once", .help = "Send what is there and exit, with status 0 if all went through"},
    [RETRY_FOR] = {"retry-for", "DURATION", .help = "How long --once waits out an outage",
                   .initial = "20s"},
    [STATE] = {"state", "DIR", .help = "The folder in which to keep the place",
               .initial = "the recording's, or else ~/.local/state/dunlin"},
    [FROM] = {"from", "TIME", .help = "Where a first push starts: now, -15m or 2026-03-01T03:10",
              .initial = "all that is in the folder"},
    [EVENT] = {"event", EVENT_CHOICES, .help = "What to send; repeatable",
               .initial = "cpu,alloc,live,wall,lock"},
    [WINDOW] = {"window", "DURATION", .help = "How much time a profile covers", .initial = "15s"},
    [MAX_SIZE] = {"max-size", "SIZE", .help = "Of a request before compression; 0 is no limit",
                  .initial = "1m"},
    [MAX_STACKS] = {"max-stacks", "N", .help = "In a request; 0 is no limit", .initial = "16000"},
    [MAX_DEPTH] = {"max-depth", "N", .help = "Frames in a stack; 0 is no limit", .initial = "1000"},
    [TIMEOUT] = {"timeout", "DURATION", .help = "For one request", .initial = "15s"},
    [CA_FILE] = {"ca-file", "FILE", .help = "Trust these certificates (PEM) and not the host's"},
    [TOKEN_FILE] = {"token-file", "FILE", .help = "A bearer token"},
    [PASSWORD_FILE] = {"password-file", "FILE", .help = "The password of DUNLIN_PUSH_USER"},
    [HEADERS_FILE] = {"headers-file", "FILE", .help = "More headers: NAME: VALUE on each line"},
    {.name = NULL},
};

static const struct quantity_range ranges[] = {
    [RETRY_FOR] = {QUANTITY_DURATION, 0, NS_PER_MINUTE * 60 * 24, NS_PER_SECOND},
    [WINDOW] = {QUANTITY_DURATION, NS_PER_SECOND, 5 * NS_PER_MINUTE, NS_PER_SECOND},
    [MAX_SIZE] = {QUANTITY_SIZE, LEAST_MESSAGE_BYTES, 1 << 30, 1 << 20},
    [MAX_STACKS] = {QUANTITY_COUNT, 1, INT32_MAX, 1},
    [MAX_DEPTH] = {QUANTITY_COUNT, 2, INT32_MAX, 1},
    [TIMEOUT] = {QUANTITY_DURATION, 100 * NS_PER_MS, 60 * NS_PER_MINUTE, NS_PER_SECOND},
};

struct request {
  struct push_plan plan;
  const char *url;
  enum protocol protocol;
  uint64_t amounts[TIMEOUT + 1];  // by flag
  bool is_chosen[EVENT_KIND_COUNT];
  bool chooses_events;
};

static bool choose_events(struct request *request, const char *list, struct refusal *refusal) {
  request->chooses_events = true;
  for (;; list += strcspn(list, ",") + 1) {
    char name[32];
    int choice;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(list, ","), list);
    if (!value_among(name, EVENT_CHOICES, &choice, refusal)) return false;
    request->is_chosen[choices[choice]] = true;
    if (strchr(list, ',') == NULL) return true;
  }
}

static bool choose_format(struct request *request, const char *value, struct refusal *refusal) {
  int choice;
  if (!value_among(value, "otlp|pyroscope|pprof", &choice, refusal)) return false;
  request->protocol = choice == 0 ? PROTOCOL_OTLP : PROTOCOL_PYROSCOPE;
  return true;
}

// A time that moves would leave a gap at each restart, so only a fixed one holds for a later push.
static bool choose_start(struct push_plan *plan, const char *value, struct refusal *refusal) {
  struct moment *from = &plan->scope.from;
  bool is_now = word_is(word_trim(text_of(value)), "now");
  *from = (struct moment){MOMENT_ABSOLUTE, .ns = clock_read(CLOCK_REALTIME)};
  if (!is_now && !moment_parse(value, from, refusal)) return false;
  plan->skips_ahead = !is_now && from->kind == MOMENT_ABSOLUTE;
  return true;
}

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  struct request *request = target;
  struct push_plan *plan = &request->plan;
  struct source *sources = plan->credentials.sources;
  // The URL is checked later, since a refusal here would quote it.
  const char **const texts[] = {[TO] = &request->url,
                                [STATE] = &plan->state_folder,
                                [CA_FILE] = &plan->client.ca_path,
                                [TOKEN_FILE] = &sources[SOURCE_TOKEN].path,
                                [PASSWORD_FILE] = &sources[SOURCE_PASSWORD].path,
                                [HEADERS_FILE] = &sources[SOURCE_HEADERS].path};
  if (texts[index] != NULL) {
    *texts[index] = value;
    return *value != '\0' || refuse(refusal, "", "expected %s", flags[index].argument);
  }
  if (index == ONCE) return plan->is_once = true;
  if (index == FORMAT) return choose_format(request, value, refusal);
  if (index == FROM) return choose_start(plan, value, refusal);
  if (index == EVENT) return choose_events(request, value, refusal);
  request->amounts[index] = 0;
  bool may_be_zero = index != WINDOW && index != TIMEOUT;
  return (may_be_zero && word_is(word_trim(text_of(value)), "0")) ||
         value_in_range(value, &ranges[index], &request->amounts[index], refusal);
}

// The scope's flags begin with those of time, which mean something else here.
enum { TIME_FLAGS = 3 };

static bool apply_selector(void *scope, int index, const char *value, struct refusal *refusal) {
  return scope_flags(scope).apply(scope, index + TIME_FLAGS, value, refusal);
}

static enum status settle_events(struct request *request) {
  struct push_plan *plan = &request->plan;
  for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
    enum event_kind kind = choices[i];
    if (request->chooses_events ? !request->is_chosen[kind] : i >= DEFAULT_CHOICES) continue;
    if (plan->destination.protocol == PROTOCOL_PYROSCOPE &&
        (kind == EVENT_NATIVE || kind == EVENT_TIME)) {
      return BAD_USAGE("Pyroscope would count --event %s as %s; send it as OTLP, or export it",
                       events[kind].name, kind == EVENT_TIME ? "wall-clock samples" : "heap");
    }
    plan->queries[plan->query_count++] = (struct query){.event = &events[kind]};
  }
  return STATUS_DONE;
}

static enum status settle(struct request *request, const char *operand) {
  struct push_plan *plan = &request->plan;
  if (request->url == NULL) return BAD_USAGE("where to? Give --to URL");
  const char *fault = destination_parse(&plan->destination, request->url, request->protocol);
  if (fault != NULL) return BAD_USAGE("bad URL after --to: %s", fault);
  enum status status = scope_set_path(&plan->scope, operand);
  if (status == STATUS_DONE) status = settle_events(request);
  if (status != STATUS_DONE) return status;
  if (plan->scope.to.kind != MOMENT_UNSET) {
    return BAD_USAGE("push takes no end of a range; 'dunlin save' can copy one to push");
  }
  if (plan->client.ca_path != NULL && access(plan->client.ca_path, R_OK) != 0) {
    return BAD_USAGE("cannot read --ca-file %s: %s", plan->client.ca_path, strerror(errno));
  }
  const uint64_t *amounts = request->amounts;
  plan->retry_for_ns = amounts[RETRY_FOR];
  plan->window_ns = amounts[WINDOW];
  plan->client.timeout_ns = amounts[TIMEOUT];
  plan->limits =
      (struct message_limits){amounts[MAX_SIZE], amounts[MAX_STACKS], (uint32_t)amounts[MAX_DEPTH]};
  status = credentials_load(&plan->credentials, plan->destination.protocol);
  if (status == STATUS_DONE && !plan->destination.has_tls && !plan->destination.is_loopback &&
      headers_find(&plan->credentials.headers, "Authorization") != NULL) {
    say("the credentials cross the network unencrypted; https:// would protect them");
  }
  return status;
}

int command_push(char **words) {
  struct request request = {0};
  struct push_plan *plan = &request.plan;
  for (int i = 0; i <= TIMEOUT; i++) {
    if (ranges[i].most != 0) apply(&request, i, flags[i].initial, &(struct refusal){0});
  }
  struct syntax syntax = {
      .command = "push",
      .operands = "DIR --to URL [options]",
      .about =
          "Sends the profiles of each JVM in DIR to Pyroscope or OpenTelemetry as they are\n"
          "recorded. It keeps its place, and goes on from there after an outage or a restart.\n"
          "Credentials come from files or the environment: DUNLIN_PUSH_TOKEN, or DUNLIN_PUSH_USER\n"
          "and DUNLIN_PUSH_PASSWORD; DUNLIN_PUSH_TENANT for X-Scope-OrgID; DUNLIN_PUSH_HEADERS\n"
          "with NAME: VALUE on each line; and for OTLP also OTEL_EXPORTER_OTLP_HEADERS.",
      .examples =
          "  dunlin push rec --to http://pyroscope:4040\n"
          "  dunlin push rec --to http://collector:4318 --format otlp\n"
          "  dunlin push rec --to https://profiles.example.com --token-file token --once\n",
      .sets = {{"Options", flags, apply, &request},
               {"Which part of the recording", scope_flags(&plan->scope).flags + TIME_FLAGS,
                apply_selector, &plan->scope}},
  };
  enum status status;
  char **operand = flags_parse(&syntax, words, &status);
  if (operand != NULL) status = settle(&request, *operand);
  if (operand != NULL && status == STATUS_DONE) status = pusher_run(plan);
  credentials_release(&plan->credentials);
  destination_release(&plan->destination);
  scope_release(&plan->scope);
  return status;
}
