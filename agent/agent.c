// The JVM's ways in, at start-up and by attaching, and what then lasts as long as the process.
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/aggregate/aggregator.h"
#include "agent/alloc/alloc.h"
#include "agent/alloc/callback.h"
#include "agent/api/binding.h"
#include "agent/background.h"
#include "agent/capture/capture.h"
#include "agent/capture/fallback.h"
#include "agent/control/channel.h"
#include "agent/counters/exceptions.h"
#include "agent/cpu/trigger.h"
#include "agent/hotspot/stub_names.h"
#include "agent/jvm/jvm.h"
#include "agent/memory_plan.h"
#include "agent/os/warn.h"
#include "agent/run.h"
#include "agent/sources.h"
#include "agent/threads/java_threads.h"
#include "agent/threads/registry.h"
#include "agent/timing/timing.h"

// Loads the agent and leaves it to the control channel to start a run.
static const char STANDBY[] = "standby";

static struct options first_options;
static _Atomic(pid_t) home_process;  // 0 until the background thread runs

static void on_fork_in_child(void) {
  registry_each(trigger_close_in_child);
  run_close_in_child();
  channel_close_in_child();
}

static void finish(void) {
  if (getpid() == home_process) background_finish();
  jvm_set_dead();
}

// For native code that calls exit() behind the JVM's back.
static void on_process_exit(void) {
  jvm_set_dead();
  finish();
}

// On a Java thread of an initialised JVM. Gives NULL, or what went wrong.
static const char *settle_in(JNIEnv *jni, bool record, bool from_jvm_start) {
  static const struct thread_hooks hooks = {sources_thread_added, sources_thread_exiting};
  struct memory_plan plan = memory_plan_for(&first_options);
  if (!registry_start(plan.threads, &hooks)) return "the system has no memory to spare";
  jvm_find_system_group(jni);
  capture_learn_layout(jni);
  bool has_channel = channel_open();
  if (!has_channel && !record) return "the memory file for live control cannot be made";
  const char *error = record ? run_start(jni, &first_options, from_jvm_start) : NULL;
  if (!has_channel && !error) {
    aggregator_set_property("note.control", "Live control is off: its memory file cannot be made.");
  }
  if (!background_start(plan.native)) {
    if (run_options()) run_end(clock_now());
    return "the system has no thread to spare";
  }
  home_process = getpid();
  pthread_atfork(NULL, NULL, on_fork_in_child);
  atexit(on_process_exit);
  return error;
}

static void JNICALL on_vm_init(jvmtiEnv *env, JNIEnv *jni, jthread thread) {
  (void)env, (void)thread;
  const char *error = settle_in(jni, true, true);
  if (error) warn_user(error);
}

static void JNICALL on_vm_death(jvmtiEnv *env, JNIEnv *jni) {
  (void)env, (void)jni;
  finish();
}

static void JNICALL on_stub(jvmtiEnv *env, const char *name, const void *start, jint size) {
  (void)env;
  stub_names_add(name, (uintptr_t)start, (size_t)size);
}

static const char *connect_to(JavaVM *vm, const char *options_text) {
  static char error[OPTIONS_MAX_ERROR];
  if (!options_parse(&first_options, options_text, error)) return error;
  const char *bad_folder = run_check_folder(&first_options);
  if (bad_folder) return bad_folder;
  jvmtiEventCallbacks callbacks = {
      .VMInit = on_vm_init,
      .VMDeath = on_vm_death,
      .ThreadStart = java_threads_on_start,
      .ThreadEnd = java_threads_on_end,
      .ClassFileLoadHook = exceptions_on_class_file,
      .ClassLoad = capture_on_class_load,
      .ClassPrepare = fallback_on_class_prepare,
      .DynamicCodeGenerated = on_stub,
      .SampledObjectAlloc = callback_on_allocation,
  };
  if (!jvm_connect(vm, callbacks)) return "this JVM does not offer JVMTI";
  capture_prepare(vm);
  jvm_set_event(JVMTI_EVENT_VM_DEATH, true);
  return NULL;
}

typedef jint(JNICALL *entry_point)(JavaVM *vm, char *options, void *reserved);
typedef jint(JNICALL *api_entry_point)(JNIEnv *jni, jclass agent);

// Two copies of the library would each start an agent, so the later one hands over to the first.
static void *in_earlier_copy(const char *name) {
  void *first = dlopen("libdunlin.so", RTLD_LAZY | RTLD_NOLOAD);  // found by its soname
  void *entry = first ? dlsym(first, name) : NULL;
  Dl_info theirs;
  Dl_info ours;
  bool is_other = entry && dladdr(entry, &theirs) && dladdr(STANDBY, &ours) &&
                  theirs.dli_fbase != ours.dli_fbase;
  return is_other ? entry : NULL;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  entry_point earlier = in_earlier_copy("Agent_OnLoad");
  if (earlier) return earlier(vm, options, reserved);
  if (jvmti) {
    warn_user("The agent was given twice. The first one's options hold.");
    return JNI_OK;
  }
  const char *error = connect_to(vm, options);
  if (error) {
    warn_user(error);
    return first_options.continue_on_error ? JNI_OK : JNI_ERR;
  }
  alloc_prepare(&first_options);
  timing_prepare();
  jvm_set_event(JVMTI_EVENT_VM_INIT, true);
  return JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved) {
  entry_point earlier = in_earlier_copy("Agent_OnAttach");
  if (earlier) return earlier(vm, options, reserved);
  bool record = !options || strcmp(options, STANDBY) != 0;
  if (jvmti) {
    if (record) warn_user("The agent is loaded already. `dunlin set` changes its options.");
    return record ? JNI_EEXIST : JNI_OK;
  }
  JNIEnv *jni = NULL;
  if ((*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_6) != JNI_OK || !jvm_is_live(vm))
    return JNI_ERR;
  const char *error = connect_to(vm, record ? options : NULL);
  if (!error) {
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
    binding_note_attach(record);
    error = settle_in(jni, record, false);
  }
  if (error) warn_user(error);
  return error ? JNI_ERR : JNI_OK;
}

// For the Java API. An agent that gave up over a bad option is as good as absent.
JNIEXPORT jint JNICALL Java_dunlin_api_Agent_connect(JNIEnv *jni, jclass agent) {
  api_entry_point earlier = in_earlier_copy(__func__);
  if (earlier) return earlier(jni, agent);
  return jvmti ? binding_connect(jni, agent) : 0;
}
