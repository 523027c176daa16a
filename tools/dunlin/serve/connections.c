#include "tools/dunlin/serve/connections.h"

#include <errno.h>
#include <event2/bufferevent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tools/dunlin/support/memory.h"

enum { REQUEST_SECONDS = 5, IDLE_SECONDS = 120, PARTING_SECONDS = 2 };
enum { STALL_SECONDS = 30, SENDING_SECONDS = 600 };
enum { MOST_CONNECTIONS = 512, MOST_REQUEST_BYTES = 32 << 10, MOST_UNSENT_BYTES = 64 << 20 };

enum phase { IDLE, RECEIVING, HELD, SENDING };

struct objection {
  const char *status, *cause;
};

static const struct objection TOO_SLOW = {"408 Request Timeout",
                                          "the request took more than 5 seconds to arrive"},
                              TOO_LARGE = {"431 Request Header Fields Too Large",
                                           "the request is larger than 32 KiB"},
                              HAS_BODY = {"413 Content Too Large",
                                          "the request has a body; serve takes only GET and HEAD"},
                              MALFORMED = {"400 Bad Request",
                                           "the request is not well-formed HTTP/1.1"};

struct connection {
  TAILQ_ENTRY(connection) links;
  struct connections *all;
  struct bufferevent *stream;
  struct evhttp_connection *http;
  struct evhttp_request *request;
  struct event *deadline, *departure;
  enum phase phase;
  size_t received, answer_bytes;
  const struct objection *objection;  // what the deadline sends, if anything
  void (*abandon)(void *state);
  void *state;
};

struct connections {
  TAILQ_HEAD(, connection) list;  // the longest in its phase first
  size_t count, most;
  struct bufferevent *newcomer;
  struct event *adoption;
  request_handler *handle;
  void *state;
};

// 0 seconds are no limit.
static void enter(struct connection *connection, enum phase phase, int seconds) {
  connection->phase = phase;
  connection->objection = NULL;
  connection->abandon = NULL;
  connection->received = connection->answer_bytes = 0;
  TAILQ_REMOVE(&connection->all->list, connection, links);
  TAILQ_INSERT_TAIL(&connection->all->list, connection, links);
  event_del(connection->departure);
  event_del(connection->deadline);
  if (seconds > 0) event_add(connection->deadline, &(struct timeval){.tv_sec = seconds});
}

// A buffer's callback must not free its connection, so the deadline does.
static void object(struct connection *connection, const struct objection *objection) {
  connection->objection = objection;
  event_active(connection->deadline, EV_TIMEOUT, 0);
}

static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *state) {
  (void)input;
  struct connection *connection = state;
  if (change->n_added == 0 || connection->phase > RECEIVING) return;
  if (connection->phase == IDLE) {
    enter(connection, RECEIVING, REQUEST_SECONDS);
    connection->objection = &TOO_SLOW;
  }
  connection->received += change->n_added;
  if (connection->received > MOST_REQUEST_BYTES) object(connection, &TOO_LARGE);
}

// What evhttp writes by itself is `100 Continue`, or an error in HTML that names no cause.
static void on_output(struct evbuffer *output, const struct evbuffer_cb_info *change, void *state) {
  struct connection *connection = state;
  if (change->n_added == 0 || change->orig_size > 0 || connection->phase > RECEIVING) return;
  if (evbuffer_search(output, " 100 ", 5, NULL).pos >= 0) return;
  object(connection, evbuffer_search(output, " 413 ", 5, NULL).pos >= 0 ? &HAS_BODY : &MALFORMED);
}

static void on_deadline(int unused, short what, void *state) {
  (void)unused, (void)what;
  struct connection *connection = state;
  const struct objection *objection = connection->objection;
  if (objection != NULL) {
    dprintf(bufferevent_getfd(connection->stream),
            "HTTP/1.1 %s\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: %zu\r\n"
            "Connection: close\r\n\r\n%s\n",
            objection->status, strlen(objection->cause) + 1, objection->cause);
  }
  evhttp_connection_free(connection->http);
}

// A client that has only closed its own half looks like one that has left, so it has a moment more.
// The next request may come before the answer, and then hides both.
static void on_readable(int socket, short what, void *state) {
  (void)what;
  struct connection *connection = state;
  ssize_t size = recv(socket, &(char){0}, 1, MSG_PEEK);
  if (size == 0) event_add(connection->deadline, &(struct timeval){.tv_sec = PARTING_SECONDS});
  if (size < 0 && errno != EAGAIN) evhttp_connection_free(connection->http);
}

static void on_close(struct evhttp_connection *http, void *state) {
  (void)http;
  struct connection *connection = state;
  if (connection->abandon != NULL) connection->abandon(connection->state);
  evbuffer_remove_cb(bufferevent_get_input(connection->stream), on_input, connection);
  evbuffer_remove_cb(bufferevent_get_output(connection->stream), on_output, connection);
  TAILQ_REMOVE(&connection->all->list, connection, links);
  connection->all->count--;
  event_free(connection->deadline);
  event_free(connection->departure);
  free(connection);
}

// evhttp 2.1 tells of a new connection only by asking for its stream, and makes the connection that
// stream's callback argument afterwards.
static void adopt_newcomer(int unused, short what, void *state) {
  (void)unused, (void)what;
  struct connections *all = state;
  struct bufferevent *stream = all->newcomer;
  if (stream == NULL) return;
  all->newcomer = NULL;
  void *http;
  bufferevent_getcb(stream, NULL, NULL, NULL, &http);
  if (http != NULL) {
    struct event_base *base = bufferevent_get_base(stream);
    struct connection *connection = allocate(1, sizeof *connection);
    *connection = (struct connection){
        .all = all,
        .stream = stream,
        .http = http,
        .deadline = evtimer_new(base, on_deadline, connection),
        .departure = event_new(base, bufferevent_getfd(stream), EV_READ, on_readable, connection)};
    TAILQ_INSERT_TAIL(&all->list, connection, links);
    all->count++;
    enter(connection, IDLE, REQUEST_SECONDS);
    evhttp_connection_set_closecb(http, on_close, connection);
    evbuffer_add_cb(bufferevent_get_input(stream), on_input, connection);
    evbuffer_add_cb(bufferevent_get_output(stream), on_output, connection);
    bufferevent_set_timeouts(stream, NULL, &(struct timeval){.tv_sec = STALL_SECONDS});
  }
  bufferevent_decref(stream);
}

static struct connection *oldest(const struct connections *all, enum phase from, enum phase to) {
  struct connection *each;
  TAILQ_FOREACH(each, &all->list, links) {
    if (each->phase >= from && each->phase <= to) break;
  }
  return each;
}

static struct bufferevent *on_accept(struct event_base *base, void *state) {
  struct connections *all = state;
  adopt_newcomer(-1, 0, all);
  if (all->count >= all->most) {
    struct connection *victim = oldest(all, IDLE, RECEIVING);
    if (victim == NULL) victim = oldest(all, SENDING, SENDING);
    evhttp_connection_free((victim != NULL ? victim : TAILQ_FIRST(&all->list))->http);
  }
  all->newcomer = bufferevent_socket_new(base, -1, 0);
  if (all->newcomer == NULL) out_of_memory();
  bufferevent_incref(all->newcomer);
  event_active(all->adoption, EV_TIMEOUT, 0);
  return all->newcomer;
}

static void on_request(struct evhttp_request *request, void *state) {
  struct connections *all = state;
  struct connection *connection = TAILQ_FIRST(&all->list);
  while (connection->http != evhttp_request_get_connection(request)) {
    connection = TAILQ_NEXT(connection, links);
  }
  connection->request = request;
  enter(connection, HELD, 0);
  all->handle(all->state, connection);
}

// Half of the descriptors stay for the recording's files.
static size_t room_for_connections(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  return MIN(MOST_CONNECTIONS, limit.rlim_max / 2);
}

struct connections *connections_create(struct event_base *base, struct evhttp *http,
                                       request_handler *handle, void *state) {
  struct connections *all = allocate(1, sizeof *all);
  *all = (struct connections){.most = room_for_connections(),
                              .adoption = evtimer_new(base, adopt_newcomer, all),
                              .handle = handle,
                              .state = state};
  TAILQ_INIT(&all->list);
  evhttp_set_max_body_size(http, MOST_REQUEST_BYTES / 2);
  evhttp_set_allowed_methods(http, UINT16_MAX);
  evhttp_set_bevcb(http, on_accept, all);
  evhttp_set_gencb(http, on_request, all);
  return all;
}

void connections_free(struct connections *all) {
  adopt_newcomer(-1, 0, all);
  while (!TAILQ_EMPTY(&all->list)) evhttp_connection_free(TAILQ_FIRST(&all->list)->http);
  event_free(all->adoption);
  free(all);
}

void connections_disown(const struct connections *all) {
  const struct connection *each;
  TAILQ_FOREACH(each, &all->list, links) close(bufferevent_getfd(each->stream));
  if (all->newcomer != NULL) close(bufferevent_getfd(all->newcomer));
}

bool connections_are_busy(const struct connections *all) {
  size_t held = 0;
  const struct connection *each;
  TAILQ_FOREACH(each, &all->list, links) held += each->phase == HELD;
  return held > all->most * 3 / 4;
}

struct evhttp_request *connection_request(const struct connection *connection) {
  return connection->request;
}

void connection_hold(struct connection *connection, void (*abandon)(void *state), void *state) {
  connection->abandon = abandon;
  connection->state = state;
  event_add(connection->departure, NULL);
}

static void on_sent(struct evhttp_request *request, void *state) {
  (void)request;
  enter(state, IDLE, IDLE_SECONDS);
}

// The readers that have taken longest give way.
static void make_room(struct connections *all, size_t bytes) {
  struct connection *each;
  TAILQ_FOREACH(each, &all->list, links) bytes += each->answer_bytes;
  while (bytes > MOST_UNSENT_BYTES && (each = oldest(all, SENDING, SENDING)) != NULL) {
    bytes -= each->answer_bytes;
    evhttp_connection_free(each->http);
  }
}

void connection_send(struct connection *connection, int code) {
  struct evhttp_request *request = connection->request;
  size_t bytes = evbuffer_get_length(evhttp_request_get_output_buffer(request));
  make_room(connection->all, bytes);
  enter(connection, SENDING, SENDING_SECONDS);
  connection->answer_bytes = bytes;
  evhttp_request_set_on_complete_cb(request, on_sent, connection);
  evhttp_send_reply(request, code, NULL, NULL);
  // evhttp would go on reading, without a limit.
  bufferevent_disable(connection->stream, EV_READ);
}
