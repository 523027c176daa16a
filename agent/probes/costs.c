#include "agent/probes/costs.h"

#include "agent/jvm/jvm.h"

// A few long rehearsals, with a rest as long after each, get the probes compiled.
static const int64_t LONG_REHEARSAL = 3 * MILLISECOND;
static const int64_t SHORT_REHEARSAL = 300 * MICROSECOND;
enum { ROUNDS_TO_SETTLE = 4 };

static struct calibrations kept;
static bool is_warm;
static int rounds_left;
static uint64_t calls_seen;

static void calibrate(JNIEnv *jni, struct harvest *harvest, int64_t duration) {
  calibration_run(jni, PEEK(harvest->tracker->tag), duration, &kept);
  harvest->calibration = calibration_typical(&kept);
}

static void tell_probes(struct tracker *tracker, struct probe_cost cost) {
  POKE(tracker->inner_ns, (int32_t)((cost.inner_ps + 500) / 1000));
  POKE(tracker->probe_ns, (int32_t)((cost.inner_ps + cost.outer_ps + 500) / 1000));
}

static void renew(JNIEnv *jni, struct harvest *harvest) {
  for (int i = 0; !is_warm && i < CALIBRATIONS_KEPT - 1; i++) {
    calibrate(jni, harvest, LONG_REHEARSAL);
    clock_sleep(LONG_REHEARSAL);
  }
  is_warm = true;
  calibrate(jni, harvest, SHORT_REHEARSAL);
  tell_probes(harvest->tracker, harvest->calibration.wall);
  calls_seen = harvest->totals.calls;
}

void costs_start(JNIEnv *jni, struct harvest *harvest, bool is_jvm_starting) {
  kept.count = 0;
  rounds_left = ROUNDS_TO_SETTLE;
  if (is_jvm_starting && jvm_release() < 9) {
    // JDK 8 compiles nothing yet, and the interpreter's cost would soon be far too much.
    calibrate(jni, harvest, SHORT_REHEARSAL);
    tell_probes(harvest->tracker, (struct probe_cost){0});
  } else {
    renew(jni, harvest);
  }
}

static bool try_to_renew(struct harvest *harvest) {
  JNIEnv *jni = jvm_is_collecting() ? NULL : jvm_enter();
  if (!jni) return false;
  renew(jni, harvest);
  jvm_leave(jni);
  return true;
}

void costs_settle(struct harvest *harvest) {
  if (rounds_left > 0 && try_to_renew(harvest)) rounds_left--;
}

void costs_follow(struct harvest *harvest) {
  if (calls_seen != harvest->totals.calls) try_to_renew(harvest);
}
