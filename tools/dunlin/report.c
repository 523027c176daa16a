// `dunlin report`
#include "tools/dunlin/views/report.h"

#include <stdlib.h>

#include "tools/dunlin/commands.h"
#include "tools/dunlin/query/inquiry.h"
#include "tools/dunlin/support/output.h"
#include "tools/dunlin/views/pauses.h"

// So that a flat table still shows the outer methods that the time passes through.
enum { ROWS_KEPT_FOR_THEIR_TOTAL = 10 };

// Timed methods were chosen by hand, so this many are all shown.
enum { FEW_TIMED_ROWS = 50 };

enum { MOST_ROWS_UNDER_A_TITLE = 20 };

enum { VIEW, SORT, JSON };
enum sort { SORT_SELF, SORT_TOTAL };

struct request {
  struct inquiry inquiry;
  const struct view *view;
  int sort;
  bool json;
};

static struct choices view_choices;

static const struct flag flags[] = {
    [VIEW] = {"view", view_choices.text, .help = "The table to show",
              .initial = "sites for alloc, live, nativemem and lock, else flat"},
    [SORT] = {"sort", "self|total",
              .help = "The order of the flat view, and of timed callers and sites",
              .initial = "self"},
    [JSON] = {"json", .help = "Write JSON, which has every row unless --cutoff is given"},
    {.name = NULL},
};

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  struct request *request = target;
  if (index == SORT) return value_among(value, flags[SORT].argument, &request->sort, refusal);
  if (index == JSON) return request->json = true;
  int choice;
  if (!value_among(value, view_choices.text, &choice, refusal)) return false;
  request->view = views[choice];
  return true;
}

static struct arrangement arrangement_of(const struct request *request, const struct view *view,
                                         const struct profile *profile) {
  const struct query *query = profile->query;
  struct arrangement arrangement = {
      .cutoff_percent = query->cutoff_percent,
      .by_self = view->sorts_by_self && request->sort == SORT_SELF,
      .most_extra = ROWS_KEPT_FOR_THEIR_TOTAL,
      .has_titles = view->has_titles,
  };
  if (query->has_cutoff || request->json) return arrangement;
  if (query_is_exact_time(query)) arrangement.other_value = TIME_CALLS;
  // A slow leak is a small part of all that is allocated.
  if (query->event == &events[EVENT_NATIVE] && !query_is_of_state(query)) {
    arrangement.other_value = NATIVE_ROW_LIVE_BYTES;
  }
  if (view->has_titles) arrangement.most_rows = MOST_ROWS_UNDER_A_TITLE;
  if (!query_is_exact_time(query) || profile->tree.count > FEW_TIMED_ROWS) {
    arrangement.cutoff_percent = view->default_cutoff_percent;
  }
  return arrangement;
}

static enum status report_on(struct request *request, const char *operand) {
  struct inquiry *inquiry = &request->inquiry;
  enum status status =
      inquiry_open(inquiry, operand, request->view != NULL ? request->view->only_event : NULL);
  if (status != STATUS_DONE) return status;
  if (request->view != NULL && inquiry->query.event == &events[EVENT_GC]) {
    return BAD_USAGE("--event gc has a table of its own; leave --view out");
  }
  profile_choose_event(&inquiry->recording, &inquiry->query);
  const struct view *view = view_prepare(request->view, &inquiry->query);
  struct profile *profile = inquiry_load(inquiry, inquiry->query, view->reduce);
  if (profile == NULL) return STATUS_FAILED;
  if (view->finish != NULL) view->finish(profile);
  struct report report = {.view = view,
                          .scope = &inquiry->scope,
                          .profile = profile,
                          .arrangement = arrangement_of(request, view, profile)};
  report.omitted = profile_arrange(profile, &report.arrangement);
  struct output output;
  output_open(&output, NULL);
  report.screen_width = output_screen_width(output.descriptor);
  if (view == &pauses_view) {
    bool *plan = pause_list_plan(&inquiry->recording, &profile->exactness);
    status = (request->json ? pauses_write_json : pauses_write_text)(output.stream, &report,
                                                                     &inquiry->recording, plan);
    free(plan);
  } else {
    (request->json ? report_write_json : report_write_text)(output.stream, &report);
  }
  if (output_close(&output) != STATUS_DONE) status = STATUS_FAILED;
  profile_explain_if_empty(profile, &inquiry->scope);
  return status;
}

int command_report(char **words) {
  for (const struct view *const *view = views; *view != NULL; view++) {
    choices_add(&view_choices, (*view)->name);
  }
  struct request request = {0};
  const struct syntax syntax = {
      .command = "report",
      .operands = "DIR [options]",
      .about = "Shows where the CPU, the memory or the timed calls of a recording went.",
      .examples =
          "  dunlin report rec                             the hottest methods\n"
          "  dunlin report rec --view sites                what is allocated, and where\n"
          "  dunlin report rec --event time                calls, self and total time, latency\n"
          "  dunlin report rec --event live                what is alive on the heap, and how old\n"
          "  dunlin report rec --event nativemem --value live-bytes\n"
          "  dunlin report rec --event gc                  each pause, and what was allocated "
          "before\n"
          "  dunlin report rec --view tree --level package --last 15m\n"
          "  dunlin report rec@03:10..03:20 --view callers --thread 'http-*'\n",
      .sets = {{"Output", flags, apply, &request},
               query_flags(&request.inquiry.query),
               scope_flags(&request.inquiry.scope)},
  };
  enum status status;
  char **operand = flags_parse(&syntax, words, &status);
  if (operand != NULL) status = report_on(&request, *operand);
  inquiry_release(&request.inquiry);
  return status;
}
