// The methods with bytecode that JDK 8's HotSpot may replace with its own code. Later JDKs mark
// theirs with an annotation.
#ifndef DUNLIN_AGENT_TIMING_INTRINSICS_H
#define DUNLIN_AGENT_TIMING_INTRINSICS_H

#include "agent/bytecode/rewrite.h"

bool is_intrinsic_in_jdk8(const struct class_method *method);

#endif
