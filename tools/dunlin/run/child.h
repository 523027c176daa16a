// Runs a command so that, to whoever started us, we behave as the command would.
#ifndef DUNLIN_TOOLS_DUNLIN_RUN_CHILD_H
#define DUNLIN_TOOLS_DUNLIN_RUN_CHILD_H

#include <stdbool.h>

// Waits for `command`, passing signals on to it, and gives its wait status. Those signals stay
// blocked afterwards. If it cannot start, says why, gives a shell's status for that, and is false.
bool child_run(char **command, int *wait_status);

// Returns the child's exit status, or dies of the signal that it died of.
int child_imitate(int wait_status);

#endif
