#include "tools/dunlin/serve/routes.h"

#include <stdlib.h>

#include "agent/os/clock.h"
#include "tools/dunlin/serve/reply.h"
#include "tools/dunlin/serve/viewer.h"

static bool are_metrics_ready(struct task *task) {
  return !task->follower->metrics_are_behind;
}

static int write_metrics(struct task *task, FILE *out) {
  metrics_write(task->follower->metrics, out);
  return STATUS_DONE;
}

static int write_page(struct task *task, FILE *out) {
  return viewer_write_page(task->follower, &task->parameters.inquiry, out);
}

static const struct task_kind METRICS = {LANE_METRICS, "text/plain; version=0.0.4; charset=utf-8",
                                         are_metrics_ready, write_metrics},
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

static void route(const struct routes *routes, struct connection *connection, const char *path) {
  struct tasks *tasks = routes->tasks;
  if (strcmp(path, "/") == 0) {
    ask_for_page(routes, connection);
  } else if (strcmp(path, "/metrics") == 0 || strcmp(path, "/metrics/") == 0) {
    tasks_add(tasks, task_create(&METRICS), connection);
  } else {
    reply_error(connection, HTTP_NOTFOUND,
                "there is no such path; serve has /, /metrics and /healthz");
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
