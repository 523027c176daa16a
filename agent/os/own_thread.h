// Starts a thread of the agent's, which the application's signals never reach.
#ifndef DUNLIN_AGENT_OS_OWN_THREAD_H
#define DUNLIN_AGENT_OS_OWN_THREAD_H

#include <stdbool.h>

// The thread is detached. False when the system has none to spare.
bool own_thread_start(void *(*work)(void *unused));

#endif
