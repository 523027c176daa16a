#include "tools/dunlin/serve/reply.h"

#include <stdarg.h>
#include <stdlib.h>

#include "tools/dunlin/page/gzip.h"
#include "tools/dunlin/serve/parameters.h"
#include "tools/dunlin/support/printable.h"

// The viewer's page narrows this further, to its own script and styles.
static const char POLICY[] =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const char *request_header(const struct connection *connection, const char *name) {
  return evhttp_find_header(evhttp_request_get_input_headers(connection_request(connection)), name);
}

const char *request_query(const struct connection *connection) {
  return evhttp_uri_get_query(evhttp_request_get_evhttp_uri(connection_request(connection)));
}

void reply_add_header(struct connection *connection, const char *name, const char *value) {
  evhttp_add_header(evhttp_request_get_output_headers(connection_request(connection)), name, value);
}

void reply_with_buffer(struct connection *connection, int code, const char *type) {
  struct evhttp_request *request = connection_request(connection);
  struct evbuffer *body = evhttp_request_get_output_buffer(request);
  char length[24];
  snprintf(length, sizeof length, "%zu", evbuffer_get_length(body));
  reply_add_header(connection, "Content-Type", type);
  reply_add_header(connection, "Content-Length", length);
  reply_add_header(connection, "Cache-Control", "no-store");
  reply_add_header(connection, "Content-Security-Policy", POLICY);
  reply_add_header(connection, "Cross-Origin-Resource-Policy", "same-origin");
  reply_add_header(connection, "Referrer-Policy", "no-referrer");
  reply_add_header(connection, "X-Content-Type-Options", "nosniff");
  if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD) {
    evbuffer_drain(body, evbuffer_get_length(body));
  }
  connection_send(connection, code);
}

void reply(struct connection *connection, int code, const char *type, struct text body) {
  struct evbuffer *buffer = evhttp_request_get_output_buffer(connection_request(connection));
  if (evbuffer_add(buffer, body.bytes, body.size) != 0) out_of_memory();
  reply_with_buffer(connection, code, type);
}

void reply_compressed(struct connection *connection, const char *type, struct text body) {
  reply_add_header(connection, "Vary", "Accept-Encoding");
  struct builder packed = {0};
  if (accepts_gzip(request_header(connection, "Accept-Encoding"))) {
    reply_add_header(connection, "Content-Encoding", "gzip");
    packed = gzipped(body);
    body = (struct text){packed.bytes, packed.size};
  }
  reply(connection, HTTP_OK, type, body);
  free(packed.bytes);
}

void reply_error(struct connection *connection, int code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message;
  if (vasprintf(&message, format, arguments) < 0) out_of_memory();
  va_end(arguments);
  struct builder line = {0};
  printable_add(&line, text_of(message), "");
  builder_add_string(&line, "\n");
  // `go tool pprof` shows an error's text only with this.
  reply_add_header(connection, "X-Go-Pprof", "1");
  reply(connection, code, TYPE_TEXT, builder_text(&line));
  free(line.bytes);
  free(message);
}
