// Short windows with the agent on and off, in pairs of random order, inside one JVM.
#ifndef DUNLIN_TOOLS_DUNLIN_OVERHEAD_WINDOWS_H
#define DUNLIN_TOOLS_DUNLIN_OVERHEAD_WINDOWS_H

#include "tools/dunlin/overhead/findings.h"

// Fills in the findings, or says why not.
enum status windows_measure(const struct overhead_plan *plan, json_t *findings);

#endif
