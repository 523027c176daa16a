// Turns Ctrl-C and its like into a flag, so that a command can withdraw and tidy up first.
#ifndef DUNLIN_TOOLS_DUNLIN_LIVE_INTERRUPTION_H
#define DUNLIN_TOOLS_DUNLIN_LIVE_INTERRUPTION_H

#include <stdbool.h>
#include <stdint.h>

void interruption_defer(void);
bool interruption_is_pending(void);

// False, perhaps early, when an interruption is pending.
bool interruption_sleep(int64_t ns);

// Dies of the pending signal, as the shell expects, or else returns `status`.
int interruption_deliver(int status);

#endif
