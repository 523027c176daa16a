#include "agent/counters/exceptions.h"

#include "agent/bytecode/probe_class.h"
#include "agent/bytecode/rewrite.h"
#include "agent/counters/class_files.inc"
#include "agent/counters/counts.h"
#include "agent/counters/names.h"
#include "agent/jvm/jvm.h"
#include "agent/probes/boot_class.h"

static const char THROWABLE[] = "java/lang/Throwable";

// Set by the hook, which runs on the thread that retransforms.
static atomic_bool has_probes;

static void JNICALL on_created(JNIEnv *jni, jclass counters, jclass type) {
  (void)counters;
  struct thread *thread;
  if (!counts_enter(&thread)) return;
  int64_t start = counts_start_if_timed(thread);
  char *held;
  struct counted counted = {TITLE_EXCEPTIONS, .type = name_of_class(type, &held)};
  if (thread) counted.site = site_find(jni, counted.type);
  counts_add(thread, &counted, 1);
  jvm_free(held);
  counts_leave(thread, start, QUICK_COUNTS_PER_TIMING);
}

static bool is_constructor(void *is_whole, const struct class_method *method) {
  (void)is_whole;
  return text_equal(method->name, text_of("<init>"));
}

// One that begins with `this(…)` would count twice.
static uint32_t begins_with_super(void *is_whole, const struct class_method *method) {
  (void)is_whole;
  return !text_equal(method->delegate_holder, method->holder);
}

static void cannot_probe(void *is_whole, const struct class_method *method,
                         enum rewrite_obstacle obstacle) {
  (void)method, (void)obstacle;
  *(bool *)is_whole = false;
}

// A part of the exceptions would be worse than none.
static void *allocate_if_whole(void *is_whole, size_t size) {
  unsigned char *memory = NULL;
  if (*(bool *)is_whole) (*jvmti)->Allocate(jvmti, (jlong)size, &memory);
  return memory;
}

void JNICALL exceptions_on_class_file(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                      const char *name, jobject domain, jint size,
                                      const unsigned char *bytes, jint *new_size,
                                      unsigned char **new_bytes) {
  (void)env, (void)jni, (void)domain;
  if (!redefined || loader || !name || strcmp(name, THROWABLE) != 0) return;
  bool is_whole = true;
  struct rewrite_plan plan = {&is_whole,    is_constructor,    begins_with_super,
                              cannot_probe, allocate_if_whole, PROBES_OF_CONSTRUCTION};
  struct rewritten_class result;
  bool is_done = class_rewrite(bytes, (size_t)size, &plan, &result) == REWRITE_DONE;
  atomic_store_explicit(&has_probes, is_done, memory_order_relaxed);
  if (!is_done) return;
  *new_bytes = result.bytes;
  *new_size = (jint)result.size;
}

// Finding the method initialises the class, which the first exception might have no room for.
static bool define_probe(JNIEnv *jni) {
  static const JNINativeMethod native = {"onCreated", "(Ljava/lang/Class;)V", on_created};
  static const struct boot_class wanted = {COUNTER_CLASS, COUNTERS_FILE, sizeof COUNTERS_FILE,
                                           &native, 1};
  static jclass type;
  static jmethodID probe;
  if (!probe && boot_class_define(jni, &wanted, &type)) {
    probe = (*jni)->GetStaticMethodID(jni, type, COUNTER_CREATED, COUNTER_CREATED_DESCRIPTOR);
  }
  (*jni)->ExceptionClear(jni);
  return probe != NULL;
}

static bool retransform(JNIEnv *jni) {
  jclass type = (*jni)->FindClass(jni, THROWABLE);
  (*jni)->ExceptionClear(jni);
  return type && (*jvmti)->RetransformClasses(jvmti, 1, &type) == JVMTI_ERROR_NONE;
}

const char *exceptions_begin(JNIEnv *jni) {
  if (!define_probe(jni))
    return "the JVM would not take the probe's class, and may be out of memory";
  if (!jvm_add_capabilities((jvmtiCapabilities){.can_retransform_classes = 1}) ||
      !jvm_set_event(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, true)) {
    return "this JVM does not let agents change classes";
  }
  bool is_changed = retransform(jni);
  if (is_changed && atomic_load_explicit(&has_probes, memory_order_relaxed)) return NULL;
  jvm_set_event(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, false);
  atomic_store_explicit(&has_probes, false, memory_order_relaxed);
  return is_changed ? "another agent has changed Throwable's constructors"
                    : "the JVM would not change Throwable, and may be out of memory";
}

// If this fails, the probe stays and counts nothing.
void exceptions_end(JNIEnv *jni) {
  jvm_set_event(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, false);
  if (atomic_exchange_explicit(&has_probes, false, memory_order_relaxed)) retransform(jni);
}
