// `dunlin report`
#include "tools/dunlin/views/report.h"

#include "tools/dunlin/commands.h"
#include "tools/dunlin/support/output.h"

// So that a flat table still shows the outer methods that the time passes through.
enum { ROWS_KEPT_FOR_THEIR_TOTAL = 10 };

enum { VIEW, SORT, JSON };
enum sort { SORT_SELF, SORT_TOTAL };

struct request {
  struct scope scope;
  struct query query;
  const struct view *view;
  int sort;
  bool json;
};

static struct choices view_choices;

static const struct flag flags[] = {
    [VIEW] = {"view", view_choices.text, .help = "The table to show",
              .initial = "flat for cpu, sites for alloc"},
    [SORT] = {"sort", "self|total", .help = "The flat view's order", .initial = "self"},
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

static enum status write_report(const struct request *request, struct profile *profile) {
  const struct query *query = &request->query;
  struct report report = {.view = request->view, .scope = &request->scope, .profile = profile};
  double default_cutoff = request->json ? 0 : request->view->default_cutoff_percent;
  report.arrangement = (struct arrangement){
      .cutoff_percent = query->has_cutoff ? query->cutoff_percent : default_cutoff,
      .by_self = request->view->sorts_by_self && request->sort == SORT_SELF,
      .most_extra = ROWS_KEPT_FOR_THEIR_TOTAL,
  };
  report.omitted = profile_arrange(profile, &report.arrangement);
  struct output output;
  output_open(&output, NULL);
  (request->json ? report_write_json : report_write_text)(output.stream, &report);
  enum status status = output_close(&output);
  profile_explain_if_empty(profile, &request->scope);
  return status;
}

static enum status report_on(struct request *request, struct recording *recording) {
  struct query *query = &request->query;
  profile_choose_event(recording, query);
  if (request->view == NULL) request->view = view_named(query->event->default_view);
  if (query->frames == 0) query->frames = request->view->default_frames;
  struct profile profile;
  enum status status = profile_load(&profile, recording, query, request->view->reduce);
  if (status == STATUS_DONE) status = write_report(request, &profile);
  profile_release(&profile);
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
      .about = "Shows where the CPU or the allocations of a recording went.",
      .examples =
          "  dunlin report rec                             the hottest methods\n"
          "  dunlin report rec --view sites                what is allocated, and where\n"
          "  dunlin report rec --view tree --level package --last 15m\n"
          "  dunlin report rec@03:10..03:20 --view callers --thread 'http-*'\n",
      .sets = {{"Output", flags, apply, &request},
               query_flags(&request.query),
               scope_flags(&request.scope)},
  };
  enum status status;
  char **operand = flags_parse(&syntax, words, &status);
  if (operand != NULL) {
    struct recording recording = {0};
    status = scope_set_path(&request.scope, *operand);
    const struct event *implied = request.view != NULL ? request.view->only_event : NULL;
    if (status == STATUS_DONE) status = query_settle(&request.query, implied);
    if (status == STATUS_DONE) status = recording_open(&recording, &request.scope);
    if (status == STATUS_DONE) status = report_on(&request, &recording);
    recording_release(&recording);
  }
  query_release(&request.query);
  scope_release(&request.scope);
  return status;
}
