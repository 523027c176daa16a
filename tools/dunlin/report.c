// `dunlin report`
#include "tools/dunlin/views/report.h"

#include <stdlib.h>

#include "tools/dunlin/commands.h"
#include "tools/dunlin/query/inquiry.h"
#include "tools/dunlin/query/selection.h"
#include "tools/dunlin/support/output.h"
#include "tools/dunlin/views/pauses.h"
#include "tools/dunlin/views/spans.h"
#include "tools/dunlin/views/stalls.h"

// So that a flat table still shows the outer methods that the time passes through.
enum { ROWS_KEPT_FOR_THEIR_TOTAL = 10 };

// Timed methods were chosen by hand, so this many are all shown.
enum { FEW_TIMED_ROWS = 50 };

enum { MOST_ROWS_UNDER_A_TITLE = 20 };

enum { SLOWEST_SHOWN = 10, SLOWEST_IN_JSON = 100 };

enum { VIEW, SORT, SLOWEST, JSON };
enum sort { SORT_SELF, SORT_TOTAL };

struct request {
  struct inquiry inquiry;
  const struct view *view;
  int sort;
  bool has_slowest;
  uint64_t slowest;
  bool json;
};

static struct choices view_choices;

static const struct flag flags[] = {
    [VIEW] = {"view", view_choices.text, .help = "The table to show",
              .initial = "sites for alloc, live, nativemem and lock, else flat"},
    [SORT] = {"sort", "self|total",
              .help = "The order of the flat view, and of timed callers and sites",
              .initial = "self"},
    [SLOWEST] = {"slowest", "N", .help = "How many requests --event span lists",
                 .initial = "10, or 100 in JSON"},
    [JSON] = {"json", .help = "Write JSON, which has every row unless --cutoff is given"},
    {.name = NULL},
};

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  struct request *request = target;
  if (index == SORT) return value_among(value, flags[SORT].argument, &request->sort, refusal);
  if (index == JSON) return request->json = true;
  if (index == SLOWEST) {
    static const struct quantity_range range = {QUANTITY_COUNT, 0, 10000, 1};
    request->has_slowest = true;
    return value_in_range(value, &range, &request->slowest, refusal);
  }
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
  if (query->event == &events[EVENT_NATIVE] && query_levels(query) != NULL &&
      !query_is_of_state(query)) {
    arrangement.other_value = NATIVE_ROW_LIVE_BYTES;
  }
  if (view->has_titles) arrangement.most_rows = MOST_ROWS_UNDER_A_TITLE;
  if (!query_is_exact_time(query) || profile->tree.count > FEW_TIMED_ROWS) {
    arrangement.cutoff_percent = view->default_cutoff_percent;
  }
  return arrangement;
}

static enum status check_event(const struct request *request) {
  const struct query *query = &request->inquiry.query;
  bool is_span = query->event == &events[EVENT_SPAN];
  if (request->view != NULL && query->event->default_view == NULL) {
    return BAD_USAGE("--event %s has a table of its own; leave --view out", query->event->name);
  }
  if (request->has_slowest && !is_span) return BAD_USAGE("--slowest needs --event span");
  if (query->event == &events[EVENT_STALL] && query->grouping == BY_THREAD) {
    return BAD_USAGE("stalls are of the whole process; try --by minute or --by jvm");
  }
  return STATUS_DONE;
}

static enum status write_spans(FILE *out, struct request *request, struct profile *profile,
                               const struct report *report) {
  size_t listed = request->has_slowest ? request->slowest
                  : request->json      ? SLOWEST_IN_JSON
                                       : SLOWEST_SHOWN;
  struct request_study study;
  enum status status = request_study_load(&study, profile, &request->inquiry.recording, listed);
  (request->json ? spans_write_json : spans_write_text)(out, report, &study);
  fflush(out);
  if (study.slowest_count + study.name_count == 0 && !selection_explain_emptiness(profile)) {
    profile_explain_if_empty(profile, report->scope);
  }
  request_study_release(&study);
  return status;
}

static enum status report_on(struct request *request, const char *operand) {
  struct inquiry *inquiry = &request->inquiry;
  enum status status =
      inquiry_open(inquiry, operand, request->view != NULL ? request->view->only_event : NULL);
  if (status != STATUS_DONE) return status;
  if (request->has_slowest && inquiry->query.event == NULL)
    inquiry->query.event = &events[EVENT_SPAN];
  profile_choose_event(&inquiry->recording, &inquiry->query);
  if (check_event(request) != STATUS_DONE) return STATUS_BAD_USAGE;
  if (inquiry->query.event == &events[EVENT_SPAN])
    span_selectors_imply_threshold(&inquiry->query.spans);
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
  } else if (view == &spans_view) {
    status = write_spans(output.stream, request, profile, &report);
  } else if (view == &stalls_view) {
    (request->json ? stalls_write_json : stalls_write_text)(output.stream, &report);
  } else {
    (request->json ? report_write_json : report_write_text)(output.stream, &report);
  }
  if (output_close(&output) != STATUS_DONE) status = STATUS_FAILED;
  if (view != &spans_view) profile_explain_if_empty(profile, &inquiry->scope);
  return status;
}

int command_report(char **words) {
  for (const struct view *const *view = views; *view != NULL; view++) {
    choices_add(&view_choices, (*view)->name);
  }
  struct request request = {0};
  const struct syntax syntax = {
      .command = "report",
      .operands = "DIR|FILE [options]",
      .about =
          "Shows where the CPU, the memory or the time of a recording went, and why requests were "
          "slow.",
      .examples =
          "  dunlin report rec                             the hottest methods\n"
          "  dunlin report rec --view sites                what is allocated, and where\n"
          "  dunlin report rec --event time                calls, self and total time, latency\n"
          "  dunlin report rec --event live                what is alive on the heap, and how old\n"
          "  dunlin report rec --event nativemem --value live-bytes\n"
          "  dunlin report rec --event gc                  each pause, and what was allocated "
          "before\n"
          "  dunlin report rec --event span                percentiles, and the slowest requests\n"
          "  dunlin report rec --event wall --slower-than p99\n"
          "  dunlin report rec --event lock --span Api.handle\n"
          "  dunlin report rec --event stalls --by minute  safepoints, run queue and throttling\n"
          "  dunlin report rec --view tree --level package --last 15m\n"
          "  dunlin report stacks.collapsed                from another profiler; - is standard "
          "input\n"
          "  dunlin report rec@03:10..03:20 --view callers --thread 'http-*'\n",
      .sets = {{"Output", flags, apply, &request},
               query_flags(&request.inquiry.query),
               span_flags(&request.inquiry.query.spans),
               scope_flags(&request.inquiry.scope)},
  };
  enum status status;
  char **operand = flags_parse(&syntax, words, &status);
  if (operand != NULL) status = report_on(&request, *operand);
  inquiry_release(&request.inquiry);
  return status;
}
