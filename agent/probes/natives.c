#include "agent/probes/natives.h"

#include "agent/bytecode/probe_class.h"
#include "agent/calls/calls.h"
#include "agent/probes/boot_class.h"
#include "agent/probes/class_files.inc"
#include "agent/probes/own_carrier.h"
#include "agent/spans/methods.h"
#include "agent/spans/mounts.h"

struct tracker natives_tracker;

static jclass probes_class;
static jmethodID rehearse;

// These two are apart so that the usual path ends in a jump, and saves no registers.

__attribute__((noinline)) static jlong enter_unlisted(jlong virtual_thread, jint id) {
  struct carrier *carrier = own_carrier();
  if (carrier) return (jlong)calls_enter(&natives_tracker, carrier, virtual_thread, id);
  calls_enter_as_stranger(&natives_tracker, id);
  return 0;
}

__attribute__((noinline)) static void pass_on_unlisted(void (*probe)(struct tracker *,
                                                                     struct carrier *, uint64_t,
                                                                     uint64_t),
                                                       jlong virtual_thread, jlong token) {
  struct carrier *carrier = own_carrier();
  if (carrier) probe(&natives_tracker, carrier, virtual_thread, token);
}

HOT jlong enter_timed(jlong virtual_thread, jint id) {
  struct carrier *carrier = own_carrier_if_listed();
  if (!carrier) return enter_unlisted(virtual_thread, id);
  return (jlong)calls_enter(&natives_tracker, carrier, virtual_thread, id);
}

// When the method is timed as well, its span carries that token.
__attribute__((noinline)) static jlong enter_span(jlong virtual_thread, jint id) {
  uint32_t timed_id = span_id_timed(id);
  jlong cargo = UNLIKELY(timed_id) ? enter_unlisted(virtual_thread, (jint)timed_id) : 0;
  if (UNLIKELY(!span_id_counts(id))) return cargo;
  struct thread *thread = own_thread_record();
  if (UNLIKELY(!thread)) {
    span_count_loss(LOST_SPANS);
    return cargo;
  }
  return (jlong)spanning_enter(spanner_of(thread, virtual_thread), span_id_name(id), cargo,
                               (uintptr_t)__builtin_frame_address(0));
}

static jlong JNICALL probe_enter(JNIEnv *jni, jclass type, jlong virtual_thread, jint id) {
  (void)jni, (void)type;
  return is_span_id(id) ? enter_span(virtual_thread, id) : enter_timed(virtual_thread, id);
}

#define TOKEN_PROBE(name)                                                                         \
  __attribute__((noinline)) static void span_##name(jlong virtual_thread, jlong token) {          \
    struct thread *thread = own_thread_record();                                                  \
    if (UNLIKELY(!thread)) return;                                                                \
    uint64_t cargo = spanning_##name((struct spanner){&thread->spans, virtual_thread}, token);    \
    if (UNLIKELY(cargo)) calls_##name(&natives_tracker, &thread->timing, virtual_thread, cargo);  \
  }                                                                                               \
                                                                                                  \
  static void JNICALL probe_##name(JNIEnv *jni, jclass type, jlong virtual_thread, jlong token) { \
    (void)jni, (void)type;                                                                        \
    if (is_span_token(token)) {                                                                   \
      span_##name(virtual_thread, token);                                                         \
      return;                                                                                     \
    }                                                                                             \
    struct carrier *carrier = own_carrier_if_listed();                                            \
    if (carrier) {                                                                                \
      calls_##name(&natives_tracker, carrier, virtual_thread, token);                             \
    } else {                                                                                      \
      pass_on_unlisted(calls_##name, virtual_thread, token);                                      \
    }                                                                                             \
  }

TOKEN_PROBE(exit)
TOKEN_PROBE(thrown)
TOKEN_PROBE(delegating)
TOKEN_PROBE(resumed)

static bool define_and_bind(JNIEnv *jni) {
  static const JNINativeMethod methods[] = {
      {"onEnter", "(JI)J", probe_enter},     {"onExit", "(JJ)V", probe_exit},
      {"onThrown", "(JJ)V", probe_thrown},   {"onDelegating", "(JJ)V", probe_delegating},
      {"onResumed", "(JJ)V", probe_resumed},
  };
  static const struct boot_class probes = {PROBE_CLASS, PROBES_FILE, sizeof PROBES_FILE, methods,
                                           sizeof methods / sizeof *methods};
  if (!boot_class_define(jni, &probes, &probes_class)) return false;
  rehearse = (*jni)->GetStaticMethodID(jni, probes_class, "rehearse", "(III)V");
  return rehearse != NULL;
}

bool natives_define(JNIEnv *jni) {
  if (rehearse) return true;
  bool is_defined = own_carrier_prepare() && define_and_bind(jni);
  (*jni)->ExceptionClear(jni);
  return is_defined;
}

void natives_rehearse(JNIEnv *jni, struct carrier *carrier, uint32_t id, int calls) {
  struct carrier *own = own_carrier();
  if (!own_carrier_set(carrier)) return;
  (*jni)->CallStaticVoidMethod(jni, probes_class, rehearse, (jint)(id >> PROBE_ID_PART_BITS),
                               (jint)(id % (1U << PROBE_ID_PART_BITS)), calls);
  (*jni)->ExceptionClear(jni);
  own_carrier_set(own);
}
