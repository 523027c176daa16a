#include "agent/locks/synchronizers.h"

#include <stdatomic.h>

#include "agent/bytecode/rewrite.h"
#include "agent/jvm/jvm.h"
#include "agent/locks/lock_probes.h"

static const char *const CLASSES[] = {QUEUED_SYNCHRONIZER, QUEUED_LONG_SYNCHRONIZER, STAMPED_LOCK};
enum { CLASS_COUNT = sizeof CLASSES / sizeof *CLASSES };

// A bit for each class. Set by the hook, which runs on the thread that retransforms.
static atomic_uint probed_classes;

// Until JDK 13 a synchronizer has six such methods, and since then one, which takes a node.
static bool is_queued_path(void *is_whole, const struct class_method *method) {
  (void)is_whole;
  struct text name = method->name;
  return text_equal(name, text_of("acquireQueued")) || text_starts_with(name, "doAcquire") ||
         (text_equal(name, text_of("acquire")) && text_starts_with(method->descriptor, "(L")) ||
         text_equal(name, text_of("acquireRead")) || text_equal(name, text_of("acquireWrite"));
}

static uint32_t always(void *is_whole, const struct class_method *method) {
  (void)is_whole, (void)method;
  return 1;
}

// It has probes already when another agent redefines the class from the bytes that it was shown.
static void cannot_probe(void *is_whole, const struct class_method *method,
                         enum rewrite_obstacle obstacle) {
  (void)method;
  if (obstacle != OBSTACLE_ALREADY_PROBED) *(bool *)is_whole = false;
}

static void *allocate(void *is_whole, size_t size) {
  (void)is_whole;
  unsigned char *memory = NULL;
  (*jvmti)->Allocate(jvmti, (jlong)size, &memory);
  return memory;
}

void JNICALL synchronizers_on_class_file(jvmtiEnv *env, JNIEnv *jni, jclass redefined,
                                         jobject loader, const char *name, jobject domain,
                                         jint size, const unsigned char *bytes, jint *new_size,
                                         unsigned char **new_bytes) {
  (void)env, (void)jni, (void)domain;
  if (!redefined || loader || !name) return;
  for (unsigned i = 0; i < CLASS_COUNT; i++) {
    if (strcmp(name, CLASSES[i]) != 0) continue;
    bool is_whole = true;
    struct rewrite_plan plan = {&is_whole,    is_queued_path, always,
                                cannot_probe, allocate,       PROBES_OF_WAITING};
    struct rewritten_class result;
    if (class_rewrite(bytes, (size_t)size, &plan, &result) != REWRITE_DONE) return;
    *new_bytes = result.bytes;
    *new_size = (jint)result.size;
    if (is_whole) atomic_fetch_or_explicit(&probed_classes, 1U << i, memory_order_relaxed);
  }
}

static bool retransform(jvmtiEnv *env, JNIEnv *jni, jvmtiEventMode hook) {
  jclass types[CLASS_COUNT];
  bool are_found = true;
  for (size_t i = 0; i < CLASS_COUNT; i++) {
    types[i] = (*jni)->FindClass(jni, CLASSES[i]);
    (*jni)->ExceptionClear(jni);
    are_found &= types[i] != NULL;
  }
  return !(*env)->SetEventNotificationMode(env, hook, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL) &&
         are_found && !(*env)->RetransformClasses(env, CLASS_COUNT, types);
}

static bool has_begun;

const char *synchronizers_begin(jvmtiEnv *env, JNIEnv *jni) {
  if (!lock_probes_define(jni))
    return "the JVM would not take the probes' class, and may be out of memory";
  if ((*env)->AddCapabilities(env, &(jvmtiCapabilities){.can_retransform_classes = 1}))
    return "this JVM does not let agents change classes";
  has_begun = true;
  atomic_store_explicit(&probed_classes, 0, memory_order_relaxed);
  if (!retransform(env, jni, JVMTI_ENABLE))
    return "the JVM would not change their classes, and may be out of memory";
  bool has_all =
      atomic_load_explicit(&probed_classes, memory_order_relaxed) == (1U << CLASS_COUNT) - 1;
  return has_all ? NULL : "their classes are not as Dunlin knows them";
}

// If this fails, the probes stay and record nothing.
void synchronizers_end(jvmtiEnv *env, JNIEnv *jni) {
  if (has_begun) retransform(env, jni, JVMTI_DISABLE);
  has_begun = false;
}
