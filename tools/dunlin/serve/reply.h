// Answers, with the headers that all of them have.
#ifndef DUNLIN_TOOLS_DUNLIN_SERVE_REPLY_H
#define DUNLIN_TOOLS_DUNLIN_SERVE_REPLY_H

#include "agent/base/text.h"
#include "tools/dunlin/serve/connections.h"

#define TYPE_TEXT "text/plain; charset=utf-8"
#define TYPE_HTML "text/html; charset=utf-8"

enum { HTTP_UNAUTHORIZED = 401, HTTP_FORBIDDEN = 403 };

// NULL when the request has none.
const char *request_header(const struct connection *connection, const char *name);

const char *request_query(const struct connection *connection);

void reply_add_header(struct connection *connection, const char *name, const char *value);

// Sends what is in the request's output buffer.
void reply_with_buffer(struct connection *connection, int code, const char *type);

void reply(struct connection *connection, int code, const char *type, struct text body);

// With gzip, if the client takes that.
void reply_compressed(struct connection *connection, const char *type, struct text body);

// One line of plain text, which may quote the request.
__attribute__((format(printf, 3, 4))) void reply_error(struct connection *connection, int code,
                                                       const char *format, ...);

#endif
