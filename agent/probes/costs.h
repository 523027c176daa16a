// Decides when to calibrate, and keeps the cost that probes and harvests take out up to date. For
// the collector, with the tracker open.
#ifndef DUNLIN_AGENT_PROBES_COSTS_H
#define DUNLIN_AGENT_PROBES_COSTS_H

#include "agent/probes/harvest.h"

// With new probes or another clock.
void costs_start(JNIEnv *jni, struct harvest *harvest, bool is_jvm_starting);

// These two are called outside jvm_enter.

// In each round. The first few correct a start that the JIT had not caught up with.
void costs_settle(struct harvest *harvest);

// Once a second, to follow the machine's speed.
void costs_follow(struct harvest *harvest);

#endif
