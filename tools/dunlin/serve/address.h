// Addresses as people type them, and the hosts that requests name.
#ifndef DUNLIN_TOOLS_DUNLIN_SERVE_ADDRESS_H
#define DUNLIN_TOOLS_DUNLIN_SERVE_ADDRESS_H

#include <stdbool.h>
#include <sys/socket.h>

#include "agent/options/values.h"

#define DEFAULT_ADDRESS "127.0.0.1:3865"

enum { DEFAULT_PORT = 3865, HOST_BYTES = 256 };

struct address {
  char host[HOST_BYTES];  // without brackets or a last dot; empty when none was given
  int port;
};

// Takes `9000`, `:9000`, `localhost`, `[::1]:9000`, `::1` and `http://0.0.0.0:9000/`.
bool address_parse(const char *typed, struct address *address, struct refusal *refusal);

// Takes only `HOST` and `HOST:PORT`, as a Host header has them.
bool address_parse_authority(const char *authority, struct address *address);

// By its spelling alone: what a name resolves to is up to its owner.
bool host_is_loopback(const char *host);

bool socket_address_is_loopback(const struct sockaddr *address);

#endif
