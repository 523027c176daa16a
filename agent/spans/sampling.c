// The gate keeps the store from being freed under a sampler.
#include "agent/spans/sampling.h"

#include "agent/spans/nest.h"
#include "agent/spans/records.h"
#include "agent/spans/watchers.h"
#include "agent/threads/gate.h"

static const int64_t LINGERING = 3 * SECOND;
// About how far the stamps and the monotonic clock may part between two flushes.
static const int64_t DRIFT = 20 * MICROSECOND;

static _Atomic(void (*)(struct thread *, JNIEnv *, int64_t)) resumed_watcher;
static _Atomic(void (*)(struct thread *)) began_watcher;
static atomic_bool is_fresh, was_in_use;
static int64_t in_use_until;

uint64_t span_for_sample(struct thread *thread) {
  struct span_nest *nest = nest_of(&thread->spans);
  return nest ? nest_sample(nest) : 0;
}

uint64_t span_for_wait(struct thread *thread, int64_t until) {
  struct span_nest *nest = nest_of(&thread->spans);
  if (!nest) return 0;
  return span_number_tentatively(nest_innermost(nest), records_stamp_of(until - DRIFT));
}

int64_t span_start_of(struct thread *thread) {
  struct span_nest *nest = nest_of(&thread->spans);
  int64_t start = nest ? nest_outermost_start(nest) : 0;
  return start ? records_time_of(start) : 0;
}

bool spans_are_in_use(void) {
  return atomic_load(&is_fresh) || atomic_load(&was_in_use);
}

void watchers_review_use(bool is_in_use, int64_t now) {
  if (is_in_use || atomic_load(&is_fresh)) in_use_until = now + LINGERING;
  atomic_store(&was_in_use, now < in_use_until);
  atomic_store(&is_fresh, false);
}

void watchers_forget_use(void) {
  in_use_until = 0;
  atomic_store(&was_in_use, false);
  atomic_store(&is_fresh, false);
}

void spans_watch_resumptions(void (*resumed)(struct thread *carrier, JNIEnv *jni, int64_t since)) {
  SHOW(resumed_watcher, resumed);
}

void spans_watch_beginnings(void (*began)(struct thread *carrier)) {
  SHOW(began_watcher, began);
}

void watchers_tell_of_activity(struct span_own *own) {
  if (!PEEK(is_fresh)) atomic_store(&is_fresh, true);
  struct thread *thread = thread_with(own);
  if (!PEEK(began_watcher) || !gate_enter(thread)) return;
  void (*began)(struct thread *) = SEE(began_watcher);
  if (began) began(thread);
  gate_leave(thread);
}

void watchers_tell_of_resumption(struct thread *carrier, JNIEnv *jni, int64_t left_at) {
  if (!PEEK(resumed_watcher) || !gate_enter(carrier)) return;
  void (*resumed)(struct thread *, JNIEnv *, int64_t) = SEE(resumed_watcher);
  if (resumed) resumed(carrier, jni, records_time_of(left_at));
  gate_leave(carrier);
}
