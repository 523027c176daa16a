// POSTs to one server, over a connection that is kept. It follows no redirect.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_CLIENT_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_CLIENT_H

#include "tools/dunlin/push/credentials.h"
#include "tools/dunlin/push/reply.h"

struct client_settings {
  const char *ca_path;  // NULL: the host's authorities
  uint64_t timeout_ns;
  bool (*must_abort)(void);  // asked at least once a second during a request
};

struct client;

// NULL after saying why.
struct client *client_create(const struct destination *destination,
                             const struct client_settings *settings);

// Adds `text` to a URL, as the value of a parameter.
void client_escape(struct client *client, struct builder *url, struct text text);

// The body is a gzipped message. The reply holds until the next request.
struct reply client_post(struct client *client, const char *url, const struct headers *headers,
                         struct text body);

void client_free(struct client *client);

#endif
