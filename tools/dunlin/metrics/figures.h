// The series that come from a run's totals and counters, which every segment has from its start.
#ifndef DUNLIN_TOOLS_DUNLIN_METRICS_FIGURES_H
#define DUNLIN_TOOLS_DUNLIN_METRICS_FIGURES_H

#include <stdio.h>

#include "agent/recording/reader.h"

enum { MOST_FIGURES = 64, FIGURE_LABEL_SIZE = 80 };

struct figure {
  uint32_t row;  // in the table of figures
  char label[FIGURE_LABEL_SIZE];
  uint64_t value;
};

// Start from zero.
struct figures {
  struct figure items[MOST_FIGURES];
  size_t count;
};

// A counter keeps its value when the segment has a lower one.
void figures_take(struct figures *figures, const struct segment *segment);

struct labelled_figures {
  const char *jvm_labels;
  const struct figures *figures;
};

void figures_write(FILE *out, const struct labelled_figures *jvms, size_t count);

#endif
