#include "tools/dunlin/serve/tasks.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/os/clock.h"
#include "tools/dunlin/serve/reply.h"

enum { MOST_MINUTES = 5 };

static const int64_t ROUND_NS = SECOND, POLL_NS = 50 * MILLISECOND;
static const int most_workers[LANE_COUNT] = {[LANE_PROFILES] = 4, [LANE_PAGES] = 2};

struct tasks {
  TAILQ_HEAD(, task) list;  // in order of arrival
  struct follower *follower;
  const struct connections *connections;
  int listener;
  struct event *turn, *child_ended;
  int64_t round_ns;  // when the follower next looks by itself
  int workers[LANE_COUNT];
};

struct task *task_create(const struct task_kind *kind) {
  struct task *task = allocate(1, sizeof *task);
  task->kind = kind;
  return task;
}

void task_free(struct task *task) {
  parameters_release(&task->parameters);
  free(task);
}

static void take_turn_now(struct tasks *tasks) {
  event_active(tasks->turn, EV_TIMEOUT, 0);
}

static void finish(struct task *task, bool is_running) {
  struct tasks *tasks = task->tasks;
  if (task->worker.pid != 0) {
    worker_release(&task->worker, is_running);
    tasks->workers[task->kind->lane]--;
    take_turn_now(tasks);
  }
  TAILQ_REMOVE(&tasks->list, task, links);
  task_free(task);
}

static void abandon(void *task) {
  finish(task, true);
}

static void give_up(struct task *task, const char *cause, const char *detail) {
  reply_error(task->connection, HTTP_SERVUNAVAIL, "%s%s", cause, detail);
  finish(task, true);
}

static void answer_from(struct tasks *tasks, pid_t worker, int wait_status) {
  struct task *task = TAILQ_FIRST(&tasks->list);
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not see that TAILQ_REMOVE moves the head
  while (task != NULL && task->worker.pid != worker) task = TAILQ_NEXT(task, links);
  if (task == NULL) return;
  worker_reply(&task->worker, wait_status, task->connection, task->kind->type);
  finish(task, false);
}

static void reap(int number, short what, void *state) {
  (void)number, (void)what;
  int status;
  for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) answer_from(state, pid, status);
}

static int work(void *state, FILE *out) {
  struct task *task = state;
  close(task->tasks->listener);
  connections_disown(task->tasks->connections);
  return task->kind->write(task, out);
}

static void answer_here(struct task *task) {
  char *bytes = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&bytes, &size);
  if (out == NULL) out_of_memory();
  task->kind->write(task, out);
  if (fclose(out) != 0) out_of_memory();
  reply_compressed(task->connection, task->kind->type, (struct text){bytes, size});
  free(bytes);
  finish(task, false);
}

static void start(struct task *task) {
  int error = worker_start(&task->worker, work, task);
  if (error == 0) task->tasks->workers[task->kind->lane]++;
  if (error != 0) give_up(task, "cannot start a process for the answer: ", strerror(error));
}

// Gives when it next needs a turn of its own.
static int64_t advance(struct task *task, int64_t now_ns) {
  enum lane lane = task->kind->lane;
  bool has_room = lane == LANE_METRICS || task->tasks->workers[lane] < most_workers[lane];
  if (!task->is_due) return task->due_ns;
  if (now_ns - task->due_ns > SECOND * 60 * MOST_MINUTES) {
    give_up(task, "the answer took more than 5 minutes",
            lane == LANE_PAGES ? "; choose a shorter range, or use 'dunlin export'" : "");
  } else if (task->worker.pid != 0 || !has_room) {
    return INT64_MAX;
  } else if (lane != LANE_PAGES && task->follower->fault.size > 0) {
    give_up(task, task->follower->fault.bytes, "");
  } else if (task->kind->is_ready != NULL && !task->kind->is_ready(task)) {
    return now_ns + POLL_NS;
  } else if (lane == LANE_METRICS) {
    answer_here(task);
  } else {
    start(task);
  }
  return INT64_MAX;
}

// The follower looks each second, and afresh for a request that has come due.
static void wake_follower(struct tasks *tasks, int64_t now_ns) {
  struct follower *follower = tasks->follower;
  bool must_look = now_ns >= tasks->round_ns;
  if (must_look) {
    tasks->round_ns = now_ns + ROUND_NS;
    follower->metrics_are_behind = follower->scrapes_are_behind = true;
  }
  struct task *task;
  TAILQ_FOREACH(task, &tasks->list, links) {
    if (now_ns < task->due_ns || task->worker.pid != 0) continue;
    follower->scrapes_are_behind |= task->kind->lane == LANE_PROFILES;
    if (task->is_due) continue;
    task->is_due = must_look = true;
    follower->metrics_are_behind |= task->kind->lane == LANE_METRICS;
  }
  if (must_look) follower_look(follower);
}

static void take_turn(int unused, short what, void *state) {
  (void)unused, (void)what;
  struct tasks *tasks = state;
  int64_t now_ns = clock_now();
  wake_follower(tasks, now_ns);
  int64_t next_ns = follower_step(tasks->follower) ? now_ns : tasks->round_ns;
  for (struct task *task = TAILQ_FIRST(&tasks->list), *next; task != NULL; task = next) {
    next = TAILQ_NEXT(task, links);
    int64_t wanted_ns = advance(task, now_ns);
    next_ns = MIN(next_ns, wanted_ns);
  }
  int64_t delay_ns = next_ns - clock_now();
  struct timespec delay = clock_timespec(MAX(delay_ns, 0));
  event_add(tasks->turn, &(struct timeval){delay.tv_sec, delay.tv_nsec / MICROSECOND});
}

struct tasks *tasks_create(struct event_base *base, struct follower *follower,
                           const struct connections *connections, int listener) {
  struct tasks *tasks = allocate(1, sizeof *tasks);
  *tasks = (struct tasks){.follower = follower,
                          .connections = connections,
                          .listener = listener,
                          .turn = evtimer_new(base, take_turn, tasks),
                          .child_ended = evsignal_new(base, SIGCHLD, reap, tasks)};
  TAILQ_INIT(&tasks->list);
  event_add(tasks->child_ended, NULL);
  take_turn_now(tasks);
  return tasks;
}

void tasks_free(struct tasks *tasks) {
  event_free(tasks->turn);
  event_free(tasks->child_ended);
  free(tasks);
}

void tasks_add(struct tasks *tasks, struct task *task, struct connection *connection) {
  if (task->kind->lane != LANE_METRICS && connections_are_busy(tasks->connections)) {
    reply_add_header(connection, "Retry-After", "5");
    reply_error(connection, HTTP_SERVUNAVAIL, "too many requests are waiting for their answers");
    task_free(task);
    return;
  }
  task->tasks = tasks;
  task->follower = tasks->follower;
  task->connection = connection;
  task->due_ns = clock_now() + (int64_t)task->parameters.length_ns;
  TAILQ_INSERT_TAIL(&tasks->list, task, links);
  connection_hold(connection, abandon, task);
  take_turn_now(tasks);
}
