#include "agent/probes/natives.h"

#include "agent/bytecode/probe_class.h"
#include "agent/calls/calls.h"
#include "agent/probes/boot_class.h"
#include "agent/probes/class_files.inc"
#include "agent/probes/own_carrier.h"
#include "agent/spans/methods.h"
#include "agent/spans/mounts.h"
#include "agent/spans/quick.h"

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

// When the method is timed as well, its span carries that token.
RARE jlong enter_span(jlong virtual_thread, jint id, uintptr_t place) {
  uint32_t timed_id = span_id_timed(id);
  jlong cargo = timed_id ? enter_unlisted(virtual_thread, (jint)timed_id) : 0;
  if (!span_id_counts(id)) return cargo;
  struct thread *thread = own_thread_record();
  if (!thread) {
    span_count_loss(LOST_SPANS);
    return cargo;
  }
  return (jlong)spanning_enter(spanner_of(thread, virtual_thread), span_id_name(id), cargo, place);
}

static jlong JNICALL probe_enter(JNIEnv *jni, jclass type, jlong virtual_thread, jint id) {
  (void)jni, (void)type;
  struct carrier *carrier = own_carrier_if_listed();
  if (!is_span_id(id)) {
    if (!carrier) return enter_unlisted(virtual_thread, id);
    return (jlong)calls_enter(&natives_tracker, carrier, virtual_thread, id);
  }
  uintptr_t place = (uintptr_t)__builtin_dwarf_cfa();
  if (UNLIKELY(!carrier || !span_id_is_usual(id) || (virtual_thread && !PEEK(mounts_are_wanted)))) {
    return enter_span(virtual_thread, id, place);
  }
  struct spanner who = {&thread_carrying(carrier)->spans, virtual_thread};
  return (jlong)quick_span_enter(who, span_id_name(id), place);
}

#define TOKEN_PROBE(name)                                                                      \
  RARE void span_##name(jlong virtual_thread, jlong token) {                                   \
    struct thread *thread = own_thread_record();                                               \
    if (!thread) return;                                                                       \
    uint64_t cargo = spanning_##name((struct spanner){&thread->spans, virtual_thread}, token); \
    if (cargo) calls_##name(&natives_tracker, &thread->timing, virtual_thread, cargo);         \
  }                                                                                            \
                                                                                               \
  HOT void JNICALL probe_##name(JNIEnv *jni, jclass type, jlong virtual_thread, jlong token) { \
    (void)jni, (void)type;                                                                     \
    struct carrier *carrier = own_carrier_if_listed();                                         \
    if (is_span_token(token)) {                                                                \
      span_##name(virtual_thread, token);                                                      \
    } else if (carrier) {                                                                      \
      calls_##name(&natives_tracker, carrier, virtual_thread, token);                          \
    } else {                                                                                   \
      pass_on_unlisted(calls_##name, virtual_thread, token);                                   \
    }                                                                                          \
  }

TOKEN_PROBE(exit)
TOKEN_PROBE(thrown)
TOKEN_PROBE(delegating)
TOKEN_PROBE(resumed)

static void JNICALL probe_exit_quickly(JNIEnv *jni, jclass type, jlong virtual_thread,
                                       jlong token) {
  struct carrier *carrier = is_span_token(token) ? own_carrier_if_listed() : NULL;
  if (carrier && LIKELY(!token_has_cargo(token))) {
    quick_span_exit((struct spanner){&thread_carrying(carrier)->spans, virtual_thread}, token);
  } else {
    probe_exit(jni, type, virtual_thread, token);
  }
}

static bool define_and_bind(JNIEnv *jni) {
  static const JNINativeMethod methods[] = {
      {"onEnter", "(JI)J", probe_enter},     {"onExit", "(JJ)V", probe_exit_quickly},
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
