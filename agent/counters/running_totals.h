// Compilations and GC pauses, which are counted already and need only be read. JVMTI's event for
// compilations would have the JVM describe each method's code, and make ids that it never frees.
// For the background thread, or a Java thread before there is one.
#ifndef DUNLIN_AGENT_COUNTERS_RUNNING_TOTALS_H
#define DUNLIN_AGENT_COUNTERS_RUNNING_TOTALS_H

#include <stdbool.h>

// False when the JVM keeps no count of its compilations.
bool running_totals_begin(bool from_jvm_start);

// What has come since the last call.
void running_totals_report(void);

#endif
