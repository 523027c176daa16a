// tools/viewer/live/served.ts reads what this puts beside the page's data.
#include "tools/dunlin/serve/viewer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/dunlin/follow/glance.h"
#include "tools/dunlin/page/page.h"
#include "tools/dunlin/query/runs.h"
#include "tools/dunlin/serve/worker.h"

enum { USUAL_MINUTES = 15, MOST_JVMS_LISTED = 300 };

struct phrase viewer_version(const struct follower *follower) {
  const struct roster *roster = &follower->roster;
  uint64_t sum = roster->file_count + follower->fault.size;
  for (size_t i = 0; i < roster->count; i++) {
    const struct run_file *file = last_file(&roster->runs[i]);
    struct stat status = {0};
    stat(file->path, &status);
    // An odd factor for each segment, so that no change of size is lost.
    sum += (status.st_size + UINT64_C(1)) * ((file->run_id + file->sequence) << 1 | 1);
  }
  struct phrase version;
  snprintf(version.text, sizeof version.text, "\"%" PRIx64 "\"", sum);
  return version;
}

static void add_jvm(json_t *jvms, const struct run_files *run, const struct scope *served) {
  struct segment *segment = glance_at_run(run);
  if (segment != NULL && scope_has_run(served, segment)) {
    struct builder name = {0};
    run_add_name(&name, segment);
    json_array_append_new(jvms, json_pack("{ss# so so}", "id", run_id(segment).text, SHORT_RUN_ID,
                                          "name", json_from_text(builder_text(&name)), "service",
                                          json_from_text(run_property(segment, "service"))));
    free(name.bytes);
  }
  segment_free(segment);
}

struct dated_run {
  const struct run_files *run;
  uint64_t written_ns;
};

static int latest_first(const void *left, const void *right) {
  const struct dated_run *a = left, *b = right;
  return (a->written_ns < b->written_ns) - (a->written_ns > b->written_ns);
}

static json_t *list_jvms(const struct follower *follower) {
  const struct roster *roster = &follower->roster;
  struct dated_run *runs = allocate(roster->count, sizeof *runs);
  for (size_t i = 0; i < roster->count; i++) {
    runs[i] = (struct dated_run){&roster->runs[i], file_written_ns(last_file(&roster->runs[i]))};
  }
  qsort(runs, roster->count, sizeof *runs, latest_first);
  json_t *jvms = json_array();
  for (size_t i = 0; i < roster->count && json_array_size(jvms) < MOST_JVMS_LISTED; i++) {
    add_jvm(jvms, runs[i].run, follower->served);
  }
  free(runs);
  return jvms;
}

static void write_lack(FILE *out, json_t *served, const char *heading, const char *advice) {
  json_object_set_new(
      served, "lack",
      json_pack("{ss so}", "heading", heading, "advice", json_from_text(text_of(advice))));
  page_write_served_start(out, served);
}

static void write_waiting(FILE *out, json_t *served, const struct scope *scope) {
  struct builder advice = {0};
  builder_format(&advice,
                 "No JVM%s has recorded into %s yet. Start one with the agent option out=%s, and "
                 "this page shows it by itself.",
                 scope_chooses_runs(scope) ? " that this server is limited to" : "", scope->path,
                 scope->path);
  write_lack(out, served, "Waiting for a JVM", builder_text(&advice).bytes);
  free(advice.bytes);
}

// A page looks into every chosen run, and a week's folder may have thousands that are long over.
static void pass_over_other_times(struct recording *recording) {
  if (recording_bytes(recording, NULL) == 0) return;
  for (size_t first = 0, end = 0; first < recording->list.count; first = end) {
    end = recording_run_end(recording, first);
    const struct segment_entry *entries = recording->list.entries;
    if (!recording->chosen[first] ||
        (entries[first].identity.start_ns < recording->wanted.to_ns &&
         entries[end - 1].identity.end_ns >= recording->wanted.from_ns))
      continue;
    memset(&recording->chosen[first], 0, (end - first) * sizeof *recording->chosen);
    recording->chosen_count -= end - first;
  }
}

static int write_profile(FILE *out, json_t *served, const char *folder, struct inquiry *inquiry) {
  struct scope *scope = &inquiry->scope;
  if (scope->from.kind == MOMENT_UNSET && scope->to.kind == MOMENT_UNSET && scope->last_ns == 0) {
    scope->last_ns = USUAL_MINUTES * NS_PER_MINUTE;
  }
  enum status status = inquiry_open(inquiry, folder, NULL);
  if (status == STATUS_FAILED && inquiry->recording.list.count > 0) {
    write_lack(out, served, "No JVM matches",
               "None fits the jvm, service and label in this page's address. If one starts, this "
               "page shows it by itself.");
    return WORK_FOUND_NOTHING;
  }
  if (status != STATUS_DONE) return status;
  // By JVM, live memory is also shown for those that have ended.
  if (inquiry->query.grouping != BY_JVM) pass_over_other_times(&inquiry->recording);
  bool is_particular = inquiry->query.event != NULL || query_chooses_spans(&inquiry->query);
  struct web_page *page = page_load(inquiry, usual_page_limits);
  if (page == NULL) return is_particular ? STATUS_BAD_USAGE : STATUS_FAILED;
  page_write_served_start(out, served);
  page_write_data(out, page);
  return STATUS_DONE;
}

int viewer_write_page(const struct follower *follower, struct inquiry *inquiry, FILE *out) {
  json_t *served = json_pack("{ss so sn}", "version", viewer_version(follower).text, "usualLast",
                             json_sprintf("%dm", USUAL_MINUTES), "lack");
  json_t *jvms = list_jvms(follower);
  json_object_set_new(served, "jvms", jvms);
  if (follower->fault.size > 0) {
    write_lack(out, served, "The recording cannot be read", follower->fault.bytes);
    return WORK_UNAVAILABLE;
  }
  // A run that does not tell who it is may be damaged, or only beginning.
  bool has_jvms = json_array_size(jvms) > 0;
  if (has_jvms || (follower->roster.count > 0 && !scope_chooses_runs(follower->served))) {
    inquiry->scope.within = follower->served;
    int status = write_profile(out, served, follower->served->path, inquiry);
    if (has_jvms || status != STATUS_FAILED) return status;
  }
  write_waiting(out, served, follower->served);
  return STATUS_DONE;
}
