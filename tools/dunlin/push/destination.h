// Where profiles go, from the URL as it was typed.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_DESTINATION_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_DESTINATION_H

#include <stdbool.h>

enum protocol { PROTOCOL_UNSTATED, PROTOCOL_PYROSCOPE, PROTOCOL_OTLP };

struct destination {
  enum protocol protocol;
  char *endpoint;  // the same however it was spelled, and safe to show
  bool has_tls;
  bool is_loopback;
};

// Gives NULL, or what is wrong. That never quotes the URL, which might hold a secret.
const char *destination_parse(struct destination *destination, const char *url,
                              enum protocol protocol);

void destination_release(struct destination *destination);

#endif
