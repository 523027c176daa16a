// Chooses each thread's trigger.
//
// perf fires on time, but costs a descriptor and a few microseconds at each context switch. A timer
// is free, but fires only on the kernel's tick. So `auto` gives a thread perf where it can, and
// moves it to a timer if it switches so often that perf would slow it.
#ifndef DUNLIN_AGENT_CPU_ENGINE_H
#define DUNLIN_AGENT_CPU_ENGINE_H

#include "agent/cpu/trigger.h"
#include "agent/options/options.h"

void engine_start(const struct options *options, bool from_jvm_start);

// Any thread. `clock` is the sampled thread's CPU clock.
void engine_arm(struct thread *thread, int64_t clock);

// The rest is for the background thread.

// Brings perf in once start-up is over. Until then, timers serve.
void engine_maintain(int64_t now);

// Now and then, for each thread that has run.
void engine_review(struct thread *thread, int64_t clock);

void engine_note_sample(enum trigger_kind kind, int64_t time);
void engine_publish(void);

void engine_stop(void);

#endif
