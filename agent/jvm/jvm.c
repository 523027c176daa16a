#include "agent/jvm/jvm.h"

#include <stdatomic.h>

#include "agent/jvm/pause_log.h"
#include "agent/os/clock.h"

enum { LOCAL_REFERENCES = 16 };

// The oldest version that has all that is always needed. Newer functions sit behind capabilities.
static const jint JVMTI_BASELINE = JVMTI_VERSION_1_2;

jvmtiEnv *jvmti;

static JavaVM *java_vm;
static atomic_bool is_dead;
static JNIEnv *background_jni;
static jobject system_group;
static int64_t next_attach;

static void JNICALL on_collection_start(jvmtiEnv *env) {
  (void)env;
  pause_log_begin(clock_now());
}

static void JNICALL on_collection_finish(jvmtiEnv *env) {
  (void)env;
  pause_log_end(clock_now());
}

bool jvm_is_live(JavaVM *vm) {
  jvmtiEnv *probe = NULL;
  if ((*vm)->GetEnv(vm, (void **)&probe, JVMTI_BASELINE) != JNI_OK) return false;
  jvmtiPhase phase = JVMTI_PHASE_DEAD;
  (*probe)->GetPhase(probe, &phase);
  (*probe)->DisposeEnvironment(probe);
  return phase == JVMTI_PHASE_LIVE;
}

bool jvm_connect(JavaVM *vm, jvmtiEventCallbacks callbacks) {
  java_vm = vm;
  if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_BASELINE) != JNI_OK) return false;
  callbacks.GarbageCollectionStart = on_collection_start;
  callbacks.GarbageCollectionFinish = on_collection_finish;
  if ((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) != JVMTI_ERROR_NONE) {
    return false;
  }
  if (jvm_add_capabilities((jvmtiCapabilities){.can_generate_garbage_collection_events = 1}) &&
      jvm_set_event(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, true)) {
    jvm_set_event(JVMTI_EVENT_GARBAGE_COLLECTION_START, true);
  }
  return true;
}

int jvm_release(void) {
  jint version = 0;
  (*jvmti)->GetVersionNumber(jvmti, &version);
  return (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
}

bool jvm_add_capabilities(jvmtiCapabilities capabilities) {
  return (*jvmti)->AddCapabilities(jvmti, &capabilities) == JVMTI_ERROR_NONE;
}

bool jvm_set_event(jvmtiEvent event, bool on) {
  jvmtiEventMode mode = on ? JVMTI_ENABLE : JVMTI_DISABLE;
  return (*jvmti)->SetEventNotificationMode(jvmti, mode, event, NULL) == JVMTI_ERROR_NONE;
}

void jvm_free(void *jvmti_memory) {
  if (jvmti_memory) (*jvmti)->Deallocate(jvmti, jvmti_memory);
}

// In the application's group, the background thread would show in Thread.activeCount().
void jvm_find_system_group(JNIEnv *jni) {
  jint count = 0;
  jthreadGroup *groups = NULL;
  if ((*jvmti)->GetTopThreadGroups(jvmti, &count, &groups) != JVMTI_ERROR_NONE) return;
  if (count > 0) system_group = (*jni)->NewGlobalRef(jni, groups[0]);
  jvm_free(groups);
}

void jvm_set_dead(void) {
  atomic_store_explicit(&is_dead, true, memory_order_relaxed);
}

bool jvm_is_collecting(void) {
  return pause_log_is_open();
}

bool jvm_is_dead(void) {
  return atomic_load_explicit(&is_dead, memory_order_relaxed);
}

JNIEnv *jvm_attach_helper(const char *name) {
  JNIEnv *jni = NULL;
  JavaVMAttachArgs arguments = {
      .version = JNI_VERSION_1_6, .name = (char *)name, .group = system_group};
  if (jvm_is_dead()) return NULL;
  return (*java_vm)->AttachCurrentThreadAsDaemon(java_vm, (void **)&jni, &arguments) ? NULL : jni;
}

void jvm_detach_helper(void) {
  if (!jvm_is_dead()) (*java_vm)->DetachCurrentThread(java_vm);
}

// Attaching allocates a Thread, which fails in a full heap and may cost a collection.
static void attach(void) {
  if (clock_now() < next_attach) return;
  next_attach = clock_now() + 10 * SECOND;
  background_jni = jvm_attach_helper("Dunlin");
}

JNIEnv *jvm_enter(void) {
  if (jvm_is_dead()) return NULL;
  if (!background_jni) attach();
  JNIEnv *jni = background_jni;
  return jni && (*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) == JNI_OK ? jni : NULL;
}

void jvm_leave(JNIEnv *jni) {
  (*jni)->PopLocalFrame(jni, NULL);
}

void jvm_detach(void) {
  if (background_jni) jvm_detach_helper();
  background_jni = NULL;
}
