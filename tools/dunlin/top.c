// `dunlin top`

#include "tools/dunlin/commands.h"
#include "tools/dunlin/live/interruption.h"
#include "tools/dunlin/live/target.h"
#include "tools/dunlin/top/screen.h"

enum { WINDOW, SORT };

static const struct flag flags[] = {
    [WINDOW] = {"window", "DURATION", .help = "How far back to look", .initial = "5s"},
    [SORT] = {"sort", "self|total", .help = "The order of methods", .initial = "self"},
    {.name = NULL},
};

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  static const struct quantity_range windows = {QUANTITY_DURATION, NS_PER_SECOND,
                                                10 * NS_PER_MINUTE, 5 * NS_PER_SECOND};
  struct top *top = target;
  if (index == SORT) return value_among(value, flags[SORT].argument, &top->order, refusal);
  return value_in_range(value, &windows, &top->feed.window_ns, refusal);
}

// Those of another set's flags that mean something for the latest seconds.
enum { MOST_BORROWED = 4 };

struct borrowed {
  struct flag_set lender;
  struct flag flags[MOST_BORROWED + 1];
  int places[MOST_BORROWED];
};

static bool apply_borrowed(void *target, int index, const char *value, struct refusal *refusal) {
  const struct borrowed *borrowed = target;
  return borrowed->lender.apply(borrowed->lender.target, borrowed->places[index], value, refusal);
}

static struct flag_set borrow(struct borrowed *borrowed, struct flag_set lender,
                              const char *const names[MOST_BORROWED]) {
  *borrowed = (struct borrowed){.lender = lender};
  for (int i = 0; i < MOST_BORROWED && names[i] != NULL; i++) {
    while (strcmp(lender.flags[borrowed->places[i]].name, names[i]) != 0) borrowed->places[i]++;
    borrowed->flags[i] = lender.flags[borrowed->places[i]];
  }
  return (struct flag_set){lender.title, borrowed->flags, apply_borrowed, borrowed};
}

// Other JVMs may share its folder, and in containers its pid too. `reply` holds the scope's text.
static enum status aim_at_process(struct scope *scope, const char *pid, struct reply *reply) {
  char folder[PATH_MAX];
  if (target_find_recording(pid, folder) != STATUS_DONE) return STATUS_FAILED;
  struct target target;
  enum status status = target_open(&target, pid);
  if (status == STATUS_DONE) status = target_require_agent(&target);
  if (status == STATUS_DONE) status = target_ask_status(&target, reply);
  target_close(&target);
  if (status != STATUS_DONE) return status;
  patterns_add(&scope->jvms, reply_text(reply, "pid"));
  scope->host = reply_text(reply, "host");
  return scope_set_path(scope, folder);
}

static enum status watch(struct top *top, struct scope *scope, const char *operand) {
  const struct event *event = top->query.event;
  if (event != NULL && top_page_of(event) == TOP_EVENTS) {
    return BAD_USAGE(
        "top shows cpu, alloc, time, span, wall and lock; try 'dunlin report DIR --event %s'",
        event->name);
  }
  struct reply reply;
  bool is_pid = operand[0] != '\0' && operand[strspn(operand, "0123456789")] == '\0';
  enum status status =
      is_pid ? aim_at_process(scope, operand, &reply) : scope_set_path(scope, operand);
  if (status != STATUS_DONE) return status;
  if (scope->from.kind != MOMENT_UNSET || scope->to.kind != MOMENT_UNSET) {
    return BAD_USAGE("top shows the latest seconds; 'dunlin report' takes a range");
  }
  return top_run(top);
}

int command_top(char **words) {
  struct scope scope = {0};
  struct top top = {.feed = {.scope = &scope, .window_ns = 5 * NS_PER_SECOND}};
  struct borrowed of_query, of_scope;
  const struct syntax syntax = {
      .command = "top",
      .operands = "PID|DIR [options]",
      .about =
          "Shows the hottest methods, allocation sites, latencies and waits of the last seconds, "
          "live.",
      .examples =
          "  dunlin top 4711\n"
          "  dunlin top rec --event alloc --window 30s\n"
          "  dunlin top 4711 --event span\n",
      .sets = {{"View", flags, apply, &top},
               borrow(&of_query, query_flags(&top.query),
                      (const char *[MOST_BORROWED]){"event", "level", "include", "exclude"}),
               borrow(&of_scope, scope_flags(&scope),
                      (const char *[MOST_BORROWED]){"thread", "jvm", "service", "label"}),
               span_flags_refused("top shows all the requests of its window")},
  };
  of_query.flags[0].argument = "cpu|alloc|time|span|wall|lock";
  enum status status;
  char **operand = flags_parse(&syntax, words, &status);
  if (operand != NULL) status = query_settle(&top.query, NULL);
  if (operand != NULL && status == STATUS_DONE) status = watch(&top, &scope, *operand);
  query_release(&top.query);
  scope_release(&scope);
  return interruption_deliver(status);
}
