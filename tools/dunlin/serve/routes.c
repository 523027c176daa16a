#include "tools/dunlin/serve/routes.h"

#include <stdlib.h>

#include "agent/os/clock.h"
#include "tools/dunlin/serve/reply.h"
#include "tools/dunlin/serve/viewer.h"

#define PROFILES "/debug/pprof"

static const uint64_t USUAL_CPU_NS = 30 * SECOND;

static bool are_metrics_ready(struct task *task) {
  return !task->follower->metrics_are_behind;
}

static int write_metrics(struct task *task, FILE *out) {
  metrics_write(task->follower->metrics, out);
  return STATUS_DONE;
}

static bool is_profile_ready(struct task *task) {
  return scrapes_prepare(task->follower->scrapes, &task->scrape, &task->follower->roster);
}

static int write_profile(struct task *task, FILE *out) {
  return scrapes_write(task->follower->scrapes, &task->scrape, out);
}

static int write_page(struct task *task, FILE *out) {
  return viewer_write_page(task->follower, &task->parameters.inquiry, out);
}

static const struct task_kind METRICS = {LANE_METRICS, "text/plain; version=0.0.4; charset=utf-8",
                                         are_metrics_ready, write_metrics},
                              PROFILE = {LANE_PROFILES, "application/octet-stream",
                                         is_profile_ready, write_profile},
                              PAGE = {LANE_PAGES, TYPE_HTML, NULL, write_page};

// NULL after a refusal.
static struct task *read_task(struct connection *connection, const struct task_kind *kind,
                              __typeof__(parameters_read_for_page) *read) {
  struct task *task = task_create(kind);
  struct builder fault = {0};
  if (read(&task->parameters, request_query(connection), &fault)) return task;
  reply_error(connection, HTTP_BADREQUEST, "%s", builder_text(&fault).bytes);
  free(fault.bytes);
  task_free(task);
  return NULL;
}

static void ask_for_page(const struct routes *routes, struct connection *connection) {
  const char *known = request_header(connection, "If-None-Match");
  if (known != NULL && strcmp(known, viewer_version(routes->follower).text) == 0) {
    reply_add_header(connection, "ETag", known);
    connection_send(connection, HTTP_NOTMODIFIED);
    return;
  }
  struct task *task = read_task(connection, &PAGE, parameters_read_for_page);
  if (task != NULL) tasks_add(routes->tasks, task, connection);
}

static void ask_for_profile(struct tasks *tasks, struct connection *connection, const char *name) {
  const struct scrape_kind *kind = scrape_kind_named(name);
  if (kind == NULL) {
    reply_error(connection, HTTP_NOTFOUND, "there is no such profile; " PROFILES "/ lists them");
    return;
  }
  struct task *task = read_task(connection, &PROFILE, parameters_read_for_profile);
  if (task == NULL) return;
  struct parameters *asked = &task->parameters;
  if (asked->length_ns == 0 && strcmp(name, "profile") == 0) asked->length_ns = USUAL_CPU_NS;
  task->scrape =
      (struct scrape){kind, clock_read(CLOCK_REALTIME), asked->length_ns, asked->inquiry.scope};
  tasks_add(tasks, task, connection);
}

static void list_profiles(struct connection *connection, const char *base) {
  struct builder page = {0};
  builder_add_string(&page,
                     "<!doctype html>\n<html lang=\"en\">\n<title>Dunlin's profiles</title>\n"
                     "<meta name=\"color-scheme\" content=\"light dark\">\n"
                     "<body style=\"font: 15px/1.6 system-ui; margin: 2em\">\n"
                     "<h1>Profiles</h1>\n<ul>\n");
  for (const char *const *name = scrape_names; *name != NULL; name++) {
    builder_format(&page, "<li><a href=\"%s%s\">%s</a>\n", base, *name, *name);
  }
  builder_add_string(&page,
                     "</ul>\n<p>Open one with <code>go tool pprof URL</code>. "
                     "<code>?seconds=N</code> gives the next N seconds, and <code>jvm</code>, "
                     "<code>service</code> and <code>label</code> choose JVMs.\n");
  reply(connection, HTTP_OK, TYPE_HTML, builder_text(&page));
  free(page.bytes);
}

static void route(const struct routes *routes, struct connection *connection, const char *path) {
  struct tasks *tasks = routes->tasks;
  if (strcmp(path, "/") == 0) {
    ask_for_page(routes, connection);
  } else if (strcmp(path, "/metrics") == 0 || strcmp(path, "/metrics/") == 0) {
    tasks_add(tasks, task_create(&METRICS), connection);
  } else if (strcmp(path, PROFILES) == 0 || strcmp(path, PROFILES "/") == 0) {
    list_profiles(connection, strcmp(path, PROFILES) == 0 ? "pprof/" : "");
  } else if (strncmp(path, PROFILES "/", sizeof PROFILES) == 0) {
    ask_for_profile(tasks, connection, path + sizeof PROFILES);
  } else {
    reply_error(connection, HTTP_NOTFOUND,
                "there is no such path; serve has /, /metrics, " PROFILES "/ and /healthz");
  }
}

void routes_handle(void *state, struct connection *connection) {
  const struct routes *routes = state;
  if (!guard_check_form(routes->guard, connection)) return;
  const char *path =
      evhttp_uri_get_path(evhttp_request_get_evhttp_uri(connection_request(connection)));
  if (strcmp(path, "/healthz") == 0) {
    reply(connection, HTTP_OK, TYPE_TEXT, text_of("ok\n"));
  } else if (guard_check_token(routes->guard, connection)) {
    route(routes, connection, path);
  }
}
