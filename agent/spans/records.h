// Writes single spans into the recording. For the background thread, unless it says otherwise.
#ifndef DUNLIN_AGENT_SPANS_RECORDS_H
#define DUNLIN_AGENT_SPANS_RECORDS_H

#include "agent/threads/thread.h"

// Keeps the name of a thread that has ended, until the slowest spans have been written.
void records_remember_thread(struct thread *thread);

// As in sweep.h.
size_t records_write(bool takes_slowest, bool is_last);

// Notes how the stamps lie on the monotonic clock, since the two drift apart. One thread at a time.
void records_follow_clock(void);

// A stamp on the monotonic clock, and back. Any thread or signal handler.
int64_t records_time_of(int64_t stamp);
int64_t records_stamp_of(int64_t time);

#endif
