// Gives threads their current names in the recording. For the background thread.
#ifndef DUNLIN_AGENT_AGGREGATE_THREAD_NAMES_H
#define DUNLIN_AGENT_AGGREGATE_THREAD_NAMES_H

#include "agent/recording/recorder.h"
#include "agent/threads/thread.h"

// The recorder's id for `thread` around the monotonic `time`. NULL stands for unknown threads.
uint32_t thread_names_id(struct recorder *recorder, uint32_t generation, struct thread *thread,
                         int64_t time);

// Asks the JVM or the kernel. The text holds until the next call here.
struct text thread_names_current(struct thread *thread);

// Lets go of a java.lang.Thread that has ended, keeping its name for a thread that
// runs on. False when the JVM cannot be entered now.
bool thread_names_release(struct thread *thread);

#endif
