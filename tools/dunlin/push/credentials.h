// The headers that say who sends, from the environment and from files that may change.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_CREDENTIALS_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_CREDENTIALS_H

#include "tools/dunlin/push/destination.h"
#include "tools/dunlin/push/headers.h"
#include "tools/dunlin/support/messages.h"

enum source_kind {
  SOURCE_OTLP_HEADERS,
  SOURCE_OTLP_PROFILES_HEADERS,
  SOURCE_HEADERS,
  SOURCE_TENANT,
  SOURCE_USER,
  SOURCE_PASSWORD,
  SOURCE_TOKEN,
  SOURCE_COUNT,
};

struct source {
  const char *path;  // takes the place of the variable
  struct builder content;
  bool is_spent;  // a pipe can be read only once
};

// Set any paths, and zero the rest.
struct credentials {
  struct source sources[SOURCE_COUNT];
  struct headers headers;
  struct secrets secrets;
  bool is_stale;
};

// Takes the variables out of the environment, and reads the files.
enum status credentials_load(struct credentials *credentials, enum protocol protocol);

// Reads the files again. While one is amiss, as it may be during a rotation, the old headers stay.
void credentials_refresh(struct credentials *credentials);

// NULL when there is none.
const char *credentials_tenant(const struct credentials *credentials);

void credentials_release(struct credentials *credentials);

#endif
