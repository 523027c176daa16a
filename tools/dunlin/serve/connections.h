// Keeps evhttp's connections within bounds of time, number and memory, which it does not do itself.
#ifndef DUNLIN_TOOLS_DUNLIN_SERVE_CONNECTIONS_H
#define DUNLIN_TOOLS_DUNLIN_SERVE_CONNECTIONS_H

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <stdbool.h>

struct connections;
struct connection;

// Must send an answer or hold the connection.
typedef void request_handler(void *state, struct connection *connection);

struct connections *connections_create(struct event_base *base, struct evhttp *http,
                                       request_handler *handle, void *state);

// Closes them all.
void connections_free(struct connections *all);

// For a child process, which must not keep its parent's sockets open.
void connections_disown(const struct connections *all);

// Whether so many are held that the rest must be kept for quick requests.
bool connections_are_busy(const struct connections *all);

struct evhttp_request *connection_request(const struct connection *connection);

// The answer comes later, unless the client leaves first, which calls `abandon`.
void connection_hold(struct connection *connection, void (*abandon)(void *state), void *state);

// Sends the request's output headers and buffer.
void connection_send(struct connection *connection, int code);

#endif
