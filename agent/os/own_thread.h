// Starts a thread of the agent's, which the application's signals never reach.
#ifndef DUNLIN_AGENT_OS_OWN_THREAD_H
#define DUNLIN_AGENT_OS_OWN_THREAD_H

#include <stdbool.h>

// The thread is detached. False when the system has none to spare.
bool own_thread_start(void *(*work)(void *unused));

// Asks the scheduler to give the calling thread a core as soon as it wakes. Linux listens
// from 6.12.
void own_thread_ask_for_short_slices(void);

// For the background thread, as it starts.
void own_thread_become_background(void);

// Any thread or handler.
bool own_thread_is_background(void);

#endif
