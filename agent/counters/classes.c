#include "agent/counters/classes.h"

#include "agent/counters/counts.h"
#include "agent/counters/names.h"
#include "agent/jvm/jvm.h"

enum { UNSEEN, SEEN };
enum { CLAIMS = 256 };

static jfieldID name_field;  // from JDK 9
static atomic_bool is_on;

// Two threads can find the same class untagged. The second then finds its hash here.
static _Atomic(jint) claims[CLAIMS];

static bool is_first_sight(jvmtiEnv *env, jclass type) {
  jlong tag = SEEN;
  jint hash = 0;
  (*env)->GetTag(env, type, &tag);
  if (tag == SEEN || (*env)->SetTag(env, type, SEEN)) return false;
  return (*env)->GetObjectHashCode(env, type, &hash) ||
         atomic_exchange_explicit(&claims[(uint32_t)hash % CLAIMS], hash, memory_order_relaxed) !=
             hash;
}

static void count(JNIEnv *jni, struct thread *thread, jclass type) {
  struct counted counted = {TITLE_CLASSES, .label = text_of("bootstrap")};
  char room[NAME_ROOM], *held = NULL;
  jobject loader = NULL;
  (*jvmti)->GetClassLoader(jvmti, type, &loader);
  jclass loader_type = loader ? (*jni)->GetObjectClass(jni, loader) : NULL;
  if (loader) {
    counted.type = name_of_class(loader_type, &held);
    counted.label = name_in_field(jni, loader, name_field, room);
  }
  counts_add(thread, &counted, 1);
  jvm_free(held);
  (*jni)->DeleteLocalRef(jni, loader_type);
  (*jni)->DeleteLocalRef(jni, loader);
}

static void see(jvmtiEnv *env, JNIEnv *jni, jclass type) {
  int64_t start = clock_now();
  bool is_new = is_first_sight(env, type);
  struct thread *thread;
  if (!counts_enter(&thread)) return;
  if (is_new) count(jni, thread, type);
  counts_leave(thread, start, 1);
}

void JNICALL classes_on_load(jvmtiEnv *env, JNIEnv *jni, jthread java, jclass type) {
  (void)java;
  // Acquire: pairs with the release in classes_begin.
  if (atomic_load_explicit(&is_on, memory_order_acquire)) see(env, jni, type);
}

static void forget(jvmtiEnv *env, JNIEnv *jni, jclass type) {
  (void)jni;
  (*env)->SetTag(env, type, UNSEEN);
}

static bool each_class(jvmtiEnv *env, JNIEnv *jni,
                       void (*visit)(jvmtiEnv *env, JNIEnv *jni, jclass type)) {
  enum { OWN_REFERENCES = 8 };
  jint count = 0;
  jclass *all = NULL;
  if ((*env)->GetLoadedClasses(env, &count, &all)) return false;
  // Only for -Xcheck:jni, which would warn.
  (*jni)->EnsureLocalCapacity(jni, count + OWN_REFERENCES);
  (*jni)->ExceptionClear(jni);
  for (jint i = 0; i < count; i++) {
    jboolean is_array = JNI_TRUE;
    (*env)->IsArrayClass(env, all[i], &is_array);
    if (!is_array) visit(env, jni, all[i]);
    (*jni)->DeleteLocalRef(jni, all[i]);
  }
  jvm_free(all);
  return true;
}

bool classes_begin(jvmtiEnv *env, JNIEnv *jni) {
  if (!name_field && jvm_release() >= 9) {
    name_field = name_field_of(jni, "java/lang/ClassLoader");
  }
  // Release: pairs with the acquire in classes_on_load.
  atomic_store_explicit(&is_on, true, memory_order_release);
  if (!(*env)->AddCapabilities(env, &(jvmtiCapabilities){.can_tag_objects = 1}) &&
      !(*env)->SetEventNotificationMode(env, JVMTI_ENABLE, JVMTI_EVENT_CLASS_LOAD, NULL) &&
      each_class(env, jni, see)) {
    return true;
  }
  classes_end(env, jni);
  return false;
}

void classes_end(jvmtiEnv *env, JNIEnv *jni) {
  atomic_store_explicit(&is_on, false, memory_order_relaxed);
  (*env)->SetEventNotificationMode(env, JVMTI_DISABLE, JVMTI_EVENT_CLASS_LOAD, NULL);
  each_class(env, jni, forget);
}
