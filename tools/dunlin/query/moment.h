// Times as users give them, some of which mean something only against a recording.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_MOMENT_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_MOMENT_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/options/values.h"

// Nanoseconds since the Unix epoch.
struct range {
  uint64_t from_ns;
  uint64_t to_ns;
};

enum moment_kind {
  MOMENT_UNSET,
  MOMENT_ABSOLUTE,     // 2026-03-01T03:10+01:00
  MOMENT_TIME_OF_DAY,  // 03:10
  MOMENT_BEFORE_END,   // -15m
  MOMENT_AFTER_START,  // +30s
};

struct moment {
  enum moment_kind kind;
  uint64_t ns;    // since the epoch or midnight, or from the recording's edge
  bool has_zone;  // for a time of day, which is otherwise local
  long zone_seconds;
};

bool moment_parse(const char *typed, struct moment *moment, struct refusal *refusal);

// An unset end is open: 0 or UINT64_MAX.
struct range moments_resolve(const struct moment *from, const struct moment *to,
                             struct range recorded);

#endif
