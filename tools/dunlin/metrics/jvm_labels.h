// The labels that say which JVM a series is from. Release each with free.
#ifndef DUNLIN_TOOLS_DUNLIN_METRICS_JVM_LABELS_H
#define DUNLIN_TOOLS_DUNLIN_METRICS_JVM_LABELS_H

#include "agent/recording/reader.h"

// Its service, pid and run, and the user's labels.
char *jvm_labels(const struct segment *segment);

// What only `dunlin_jvm_info` has.
char *jvm_info_labels(const struct segment *segment);

#endif
