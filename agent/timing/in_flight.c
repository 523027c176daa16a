// Java's own stack traces hold their names. JVMTI's hold method ids, which may dangle once the old
// version of a retransformed method is freed (JDK-8313816).
#include "agent/timing/in_flight.h"

#include <sys/param.h>

#include "agent/jvm/jvm.h"
#include "agent/os/clock.h"
#include "agent/timing/plan.h"

enum { THREADS_AT_A_TIME = 16, MOST_THREADS = 1024, LOCAL_REFERENCES = 16 };

struct tracing {
  JNIEnv *jni;
  jclass thread_class;
  jmethodID dump_threads;
  jfieldID holder, name;
};

static bool prepare(struct tracing *tracing) {
  JNIEnv *jni = tracing->jni;
  static const char string[] = "Ljava/lang/String;";
  jclass element = (*jni)->FindClass(jni, "java/lang/StackTraceElement");
  return element &&
         (tracing->holder = (*jni)->GetFieldID(jni, element, "declaringClass", string)) &&
         (tracing->name = (*jni)->GetFieldID(jni, element, "methodName", string)) &&
         (tracing->thread_class = (*jni)->FindClass(jni, "java/lang/Thread")) &&
         (tracing->dump_threads =
              (*jni)->GetStaticMethodID(jni, tracing->thread_class, "dumpThreads",
                                        "([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;"));
}

// Empty when it does not fit.
static struct text read_string(JNIEnv *jni, jobject element, jfieldID field, char *bytes,
                               size_t capacity) {
  jstring string = (*jni)->GetObjectField(jni, element, field);
  if (!string) return text_of("");
  size_t size = (size_t)(*jni)->GetStringUTFLength(jni, string);
  if (size < capacity) {
    (*jni)->GetStringUTFRegion(jni, string, 0, (*jni)->GetStringLength(jni, string), bytes);
  }
  (*jni)->DeleteLocalRef(jni, string);
  return (struct text){bytes, size < capacity && !(*jni)->ExceptionCheck(jni) ? size : 0};
}

static void list_frame(const struct tracing *tracing, jobject element) {
  char holder[1024], name[1024];
  struct method_names names = {
      .holder = read_string(tracing->jni, element, tracing->holder, holder, sizeof holder),
      .name = read_string(tracing->jni, element, tracing->name, name, sizeof name)};
  for (size_t i = 0; i < names.holder.size; i++) {
    if (holder[i] == '.') holder[i] = '/';
  }
  struct plan *plan = names.holder.size > 0 && names.name.size > 0 ? plan_enter() : NULL;
  if (!plan) return;
  bool has_probes = class_marks_of(plan->marks, names.holder) & CLASS_CURRENT;
  for (enum purpose purpose = 0; has_probes && purpose < PURPOSES; purpose++) {
    if (selection_has(&plan->selection[purpose], names.holder, names.name, names.descriptor) &&
        !selection_has(&plan->earlier[purpose], names.holder, names.name, names.descriptor)) {
      skipped_add(plan->skipped, &names, SKIP_RUNNING);
    }
  }
  plan_leave();
}

static void list_trace(const struct tracing *tracing, jobjectArray trace) {
  JNIEnv *jni = tracing->jni;
  for (jsize i = 0; i < (*jni)->GetArrayLength(jni, trace); i++) {
    jobject element = (*jni)->GetObjectArrayElement(jni, trace, i);
    if (element) list_frame(tracing, element);
    (*jni)->DeleteLocalRef(jni, element);
  }
}

static bool list_threads(const struct tracing *tracing, const jthread *threads, jsize count) {
  JNIEnv *jni = tracing->jni;
  jobjectArray array = (*jni)->NewObjectArray(jni, count, tracing->thread_class, NULL);
  if (!array) return false;
  for (jsize i = 0; i < count; i++) {
    (*jni)->SetObjectArrayElement(jni, array, i, threads[i]);
    if ((*jni)->ExceptionCheck(jni)) return false;
  }
  jobjectArray traces =
      (*jni)->CallStaticObjectMethod(jni, tracing->thread_class, tracing->dump_threads, array);
  if ((*jni)->ExceptionCheck(jni) || !traces) return false;
  for (jsize i = 0; i < count; i++) {
    jobjectArray trace = (*jni)->GetObjectArrayElement(jni, traces, i);
    if (trace) list_trace(tracing, trace);
    (*jni)->DeleteLocalRef(jni, trace);
  }
  (*jni)->DeleteLocalRef(jni, traces);
  (*jni)->DeleteLocalRef(jni, array);
  return true;
}

void in_flight_list(JNIEnv *jni) {
  struct tracing tracing = {.jni = jni};
  jint count = 0;
  jthread *threads = NULL;
  if (prepare(&tracing) && (*jvmti)->GetAllThreads(jvmti, &count, &threads) == JVMTI_ERROR_NONE) {
    (*jni)->EnsureLocalCapacity(jni, count + LOCAL_REFERENCES);
    (*jni)->ExceptionClear(jni);
  }
  for (jint first = 0; first < MIN(count, MOST_THREADS); first += THREADS_AT_A_TIME) {
    if (first > 0) clock_sleep(MILLISECOND);
    if (!list_threads(&tracing, threads + first, MIN(count - first, THREADS_AT_A_TIME))) break;
  }
  (*jni)->ExceptionClear(jni);
  jvm_free(threads);
}
