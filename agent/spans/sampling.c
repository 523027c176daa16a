#include "agent/spans/sampling.h"

uint64_t span_for_sample(struct thread *thread) {
  (void)thread;
  return 0;
}

int64_t span_start_of(struct thread *thread) {
  (void)thread;
  return 0;
}

bool spans_are_in_use(void) {
  return false;
}

void spans_watch_resumptions(void (*resumed)(struct thread *carrier, JNIEnv *jni, int64_t since)) {
  (void)resumed;
}
