// Measures what the probes cost, by running them on the calling Java thread. For the collector.
#ifndef DUNLIN_AGENT_PROBES_CALIBRATION_H
#define DUNLIN_AGENT_PROBES_CALIBRATION_H

#include <jni.h>
#include <stdint.h>

// Of one call, in picoseconds: what falls between its own two stamps, and what its caller pays.
struct probe_cost {
  int64_t inner_ps, outer_ps;
};

struct calibration {
  struct probe_cost wall, cpu;
};

// The latest few. Empty when `count` is 0.
enum { CALIBRATIONS_KEPT = 5 };
struct calibrations {
  struct calibration latest[CALIBRATIONS_KEPT];
  uint64_t count;
};

// Rehearses under the open `tag` for about `duration`, and adds the fastest round for each clock.
// Adds nothing when there is no memory for a rehearsal.
void calibration_run(JNIEnv *jni, uint32_t tag, int64_t duration, struct calibrations *kept);

// The newest or the median, whichever is lower: a disturbed rehearsal must not take real time away.
struct calibration calibration_typical(const struct calibrations *kept);

#endif
