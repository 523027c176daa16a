#include "agent/probes/natives.h"

#include "agent/bytecode/probe_class.h"
#include "agent/calls/calls.h"
#include "agent/probes/class_files.inc"
#include "agent/probes/own_carrier.h"

struct tracker natives_tracker;

static jclass probes_class, binder_class;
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

static jlong JNICALL probe_enter(JNIEnv *jni, jclass type, jlong virtual_thread, jint id) {
  (void)jni, (void)type;
  struct carrier *carrier = own_carrier_if_listed();
  if (!carrier) return enter_unlisted(virtual_thread, id);
  return (jlong)calls_enter(&natives_tracker, carrier, virtual_thread, id);
}

#define TOKEN_PROBE(name)                                                                         \
  static void JNICALL probe_##name(JNIEnv *jni, jclass type, jlong virtual_thread, jlong token) { \
    (void)jni, (void)type;                                                                        \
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

static jboolean JNICALL bind(JNIEnv *jni, jclass binder, jclass probes) {
  (void)binder;
  static const JNINativeMethod methods[] = {
      {"onEnter", "(JI)J", probe_enter},     {"onExit", "(JJ)V", probe_exit},
      {"onThrown", "(JJ)V", probe_thrown},   {"onDelegating", "(JJ)V", probe_delegating},
      {"onResumed", "(JJ)V", probe_resumed},
  };
  return (*jni)->RegisterNatives(jni, probes, methods, sizeof methods / sizeof *methods) == JNI_OK;
}

// A class can be defined only once, so one that is there is kept through later failures.
static bool define(JNIEnv *jni, jclass *type, const char *name, const unsigned char *bytes,
                   size_t size) {
  if (*type) return true;
  jclass defined = (*jni)->DefineClass(jni, name, NULL, (const jbyte *)bytes, (jsize)size);
  *type = defined ? (*jni)->NewGlobalRef(jni, defined) : NULL;
  return *type != NULL;
}

static bool define_and_bind(JNIEnv *jni) {
  static const char takes_class[] = "(Ljava/lang/Class;)Z";
  static const JNINativeMethod binding = {"bind", (char *)takes_class, bind};
  if (!define(jni, &probes_class, PROBE_CLASS, PROBES_FILE, sizeof PROBES_FILE) ||
      !define(jni, &binder_class, "dunlin/Binder", BINDER_FILE, sizeof BINDER_FILE) ||
      (*jni)->RegisterNatives(jni, binder_class, &binding, 1) != JNI_OK) {
    return false;
  }
  jmethodID run = (*jni)->GetStaticMethodID(jni, binder_class, "run", takes_class);
  bool is_bound = run && (*jni)->CallStaticBooleanMethod(jni, binder_class, run, probes_class);
  if ((*jni)->ExceptionCheck(jni) || !is_bound) return false;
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
