// Requests whose answers must wait: for their time, for the follower, or for a worker.
#ifndef DUNLIN_TOOLS_DUNLIN_SERVE_TASKS_H
#define DUNLIN_TOOLS_DUNLIN_SERVE_TASKS_H

#include <sys/queue.h>

#include "tools/dunlin/serve/follower.h"
#include "tools/dunlin/serve/parameters.h"
#include "tools/dunlin/serve/worker.h"

// Each has workers of its own, so that no page delays a scraper.
enum lane { LANE_METRICS, LANE_PROFILES, LANE_PAGES, LANE_COUNT };

struct task;

struct task_kind {
  enum lane lane;
  const char *type;                            // of the answer
  bool (*is_ready)(struct task *task);         // NULL: always
  int (*write)(struct task *task, FILE *out);  // in a worker, except for the metrics
};

struct task {
  const struct task_kind *kind;
  struct parameters parameters;  // it waits for their length first
  struct scrape scrape;
  struct follower *follower;

  TAILQ_ENTRY(task) links;
  struct tasks *tasks;
  struct connection *connection;
  int64_t due_ns;
  bool is_due;
  struct worker worker;
};

struct tasks;

// Also keeps the follower going. Workers close `listener` and the connections.
struct tasks *tasks_create(struct event_base *base, struct follower *follower,
                           const struct connections *connections, int listener);

// After the connections have been closed.
void tasks_free(struct tasks *tasks);

// Fill in its parameters, and then add or free it.
struct task *task_create(const struct task_kind *kind);
void task_free(struct task *task);
void tasks_add(struct tasks *tasks, struct task *task, struct connection *connection);

#endif
