// The functions that stand between the process's libraries and its allocator. Once installed they
// stay for ever, and while the sampler is closed they only pass calls on.
#ifndef DUNLIN_AGENT_NATIVEMEM_HOOKS_H
#define DUNLIN_AGENT_NATIVEMEM_HOOKS_H

#include <stdbool.h>

// Hooks all that is loaded. False when the process's allocator cannot be found.
bool hooks_install(void);

// Measures what the hooks add to a malloc and its free when they take no sample, in nanoseconds.
// For Dunlin's own thread, while the sampler is open.
double hooks_measure_cost(void);

#endif
