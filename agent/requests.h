// Answers the command's requests, and undoes a timed change when its time is up.
// For the background thread.
#ifndef DUNLIN_AGENT_REQUESTS_H
#define DUNLIN_AGENT_REQUESTS_H

#include <stdbool.h>
#include <stdint.h>

// True when the last request was a trial's.
bool requests_serve(void);

// The monotonic time at which requests_serve has something to undo, or INT64_MAX.
int64_t requests_next_expiry(void);

#endif
