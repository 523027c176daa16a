// Prometheus's text format 0.0.4.
#ifndef DUNLIN_TOOLS_DUNLIN_METRICS_EXPOSITION_H
#define DUNLIN_TOOLS_DUNLIN_METRICS_EXPOSITION_H

#include <stdio.h>

#include "tools/dunlin/support/memory.h"

enum metric_type { METRIC_COUNTER, METRIC_GAUGE, METRIC_HISTOGRAM };

// Its type and help are written before its first series, so one without any leaves no trace.
struct family {
  const char *name;
  const char *help;
  enum metric_type type;
  bool is_in_seconds;  // its values are given in nanoseconds
  bool has_begun;
};

// Each is `NAME="VALUE"` pairs with commas between them, and the second may be NULL.
struct series {
  const char *jvm_labels;
  const char *own_labels;
};

// Adds a pair, after a comma if it is not the first. The value may hold anything.
void exposition_add_label(struct builder *labels, const char *name, struct text value);

void exposition_write(FILE *out, struct family *family, struct series series, uint64_t value);

struct distribution {
  const uint64_t *edges_ns;
  const uint64_t *counts;  // above the edge before, and up to each
  size_t edge_count;
  uint64_t count;
  uint64_t sum_ns;
};

void exposition_write_histogram(FILE *out, struct family *family, struct series series,
                                const struct distribution *distribution);

#endif
