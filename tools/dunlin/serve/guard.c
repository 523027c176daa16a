#include "tools/dunlin/serve/guard.h"

#include <event2/http_struct.h>
#include <event2/keyvalq_struct.h>
#include <fnmatch.h>
#include <strings.h>

#include "tools/dunlin/serve/address.h"
#include "tools/dunlin/serve/reply.h"

// The port is left out of it, because tunnels change it.
static bool check_host(const struct guard *guard, struct connection *connection, const char *host) {
  struct address address;
  if (!guard->checks_host || host == NULL) return true;
  if (!address_parse_authority(host, &address)) {
    reply_error(connection, HTTP_BADREQUEST, "the Host header is not HOST or HOST:PORT");
    return false;
  }
  bool is_allowed = host_is_loopback(address.host);
  for (size_t i = 0; i < guard->hosts.count; i++) {
    struct address allowed;
    is_allowed |= address_parse(guard->hosts.items[i], &allowed, &(struct refusal){0}) &&
                  fnmatch(allowed.host, address.host, FNM_CASEFOLD) == 0;
  }
  if (is_allowed) return true;
  reply_error(connection, HTTP_FORBIDDEN,
              "the Host header names '%s', which is not this server; use localhost, or start "
              "serve with --allow-host for a name that you trust",
              address.host);
  return false;
}

static size_t count_hosts(const struct evhttp_request *request) {
  size_t count = 0;
  for (struct evkeyval *each = request->input_headers->tqh_first; each;
       each = each->next.tqe_next) {
    count += strcasecmp(each->key, "Host") == 0;
  }
  return count;
}

static bool has_body(const struct connection *connection) {
  const char *length = request_header(connection, "Content-Length");
  return request_header(connection, "Transfer-Encoding") != NULL ||
         (length != NULL && strcmp(length, "0") != 0);
}

bool guard_check_form(const struct guard *guard, struct connection *connection) {
  struct evhttp_request *request = connection_request(connection);
  bool is_read = request->type == EVHTTP_REQ_GET || request->type == EVHTTP_REQ_HEAD;
  const char *fault = NULL;
  size_t hosts = count_hosts(request);
  if (hosts > 1 || (hosts == 0 && request->minor > 0)) fault = "a request needs one Host header";
  if (has_body(connection)) fault = "GET and HEAD take no body";
  if (request->major != 1) fault = "serve speaks HTTP/1.1 and HTTP/1.0";
  if (!is_read || fault != NULL) {
    // A body that was not read must not pass for the next request.
    reply_add_header(connection, "Connection", "close");
    if (!is_read) reply_add_header(connection, "Allow", "GET, HEAD");
    request->type = request->type == EVHTTP_REQ_HEAD ? EVHTTP_REQ_HEAD : EVHTTP_REQ_GET;
    request->major = request->minor = 1;
    reply_error(connection, is_read ? HTTP_BADREQUEST : HTTP_BADMETHOD, "%s",
                is_read ? fault : "serve takes only GET and HEAD");
    return false;
  }
  bool is_absolute = evhttp_uri_get_scheme(request->uri_elems) != NULL;
  return check_host(guard, connection, request_header(connection, "Host")) &&
         check_host(guard, connection,
                    is_absolute ? evhttp_uri_get_host(request->uri_elems) : NULL);
}

bool guard_check_token(const struct guard *guard, struct connection *connection) {
  const char *authorization = request_header(connection, "Authorization");
  if (guard->token.size == 0 || token_is_shown(&guard->token, authorization)) return true;
  reply_add_header(connection, "WWW-Authenticate", "Basic realm=\"Dunlin\", charset=\"UTF-8\"");
  reply_add_header(connection, "WWW-Authenticate", "Bearer realm=\"Dunlin\"");
  reply_error(connection, HTTP_UNAUTHORIZED,
              "%s; send it as 'Authorization: Bearer TOKEN', or as the password of any user",
              authorization == NULL ? "this server needs its token" : "the token is wrong");
  return false;
}
