// Tells the user of patterns that match nothing. For the background thread.
#ifndef DUNLIN_AGENT_TIMING_UNMATCHED_H
#define DUNLIN_AGENT_TIMING_UNMATCHED_H

#include "agent/timing/selection.h"

// Keeps the recording's note for the option `time` or `span` up to date. `list` is what the
// selection was made from. With `warns`, the JVM's standard error gets it too.
void unmatched_publish(const char *option, const struct selection *selection, const char *list,
                       bool warns);

#endif
