// The JVM's way in: reads the options, and starts and ends the recording with the JVM.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/aggregate/aggregator.h"
#include "agent/alloc/alloc.h"
#include "agent/alloc/callback.h"
#include "agent/background.h"
#include "agent/capture/capture.h"
#include "agent/capture/fallback.h"
#include "agent/cpu/trigger.h"
#include "agent/hotspot/stub_names.h"
#include "agent/jvm/jvm.h"
#include "agent/memory_plan.h"
#include "agent/os/clock.h"
#include "agent/os/warn.h"
#include "agent/sources.h"
#include "agent/status.h"
#include "agent/threads/java_threads.h"
#include "agent/threads/registry.h"

static struct options options;
static char folder[PATH_MAX];
static struct memory_plan plan;
static struct recorder *recorder;
static struct doorbell background_bell;
static pid_t recording_process;  // 0 until the recording runs

static void on_fork_in_child(void) {
  registry_each(trigger_close_in_child);
  recorder_close_in_child(recorder);
}

static void finish(void) {
  if (getpid() == recording_process) background_finish();
  jvm_set_dead();
}

// For native code that calls exit() behind the JVM's back.
static void on_process_exit(void) {
  jvm_set_dead();
  finish();
}

static bool start_recording(JNIEnv *jni, jthread thread) {
  static const struct thread_hooks hooks = {sources_thread_added, sources_thread_exiting};
  struct source_setting setting = {
      .options = &options,
      .blocks = pool_create(FRAME_TABLE_BLOCK_SIZE, plan.blocks / FRAME_TABLE_BLOCK_SIZE),
      .background = &background_bell,
      .site_memory = plan.sites,
  };
  recorder = recorder_create(&(struct recorder_config){
      .folder = folder,
      .start_ns = (uint64_t)clock_read(CLOCK_REALTIME),
      .disk_bytes = options.disk_bytes,
      .keep_ns = options.keep_ns,
      .memory_bytes = plan.recorder,
      .share_with_group = options.share_with_group,
      .warn = warn_user,
  });
  if (!setting.blocks || !recorder || !aggregator_start(recorder, plan.depth, plan.aggregator) ||
      !registry_start(plan.threads, &hooks)) {
    return false;
  }
  jvm_find_system_group(jni);
  status_describe_run(&options, plan.depth);
  capture_start(jni, thread, options.walker);
  sources_start(&setting);
  if (!background_start(&setting, plan.native)) return false;
  recording_process = getpid();
  pthread_atfork(NULL, NULL, on_fork_in_child);
  atexit(on_process_exit);
  java_threads_on_start(jvmti, jni, thread);
  jvm_set_event(JVMTI_EVENT_THREAD_START, true);
  jvm_set_event(JVMTI_EVENT_THREAD_END, true);
  sources_begin();
  return true;
}

static void JNICALL on_vm_init(jvmtiEnv *env, JNIEnv *jni, jthread thread) {
  (void)env;
  if (!start_recording(jni, thread)) {
    warn_user("Profiling is off: the system has no memory or thread to spare.");
  }
}

static void JNICALL on_vm_death(jvmtiEnv *env, JNIEnv *jni) {
  (void)env, (void)jni;
  finish();
}

static void JNICALL on_stub(jvmtiEnv *env, const char *name, const void *start, jint size) {
  (void)env;
  stub_names_add(name, (uintptr_t)start, (size_t)size);
}

static const char *load(JavaVM *vm, const char *text) {
  static char error[OPTIONS_MAX_ERROR];
  if (!options_parse(&options, text, error)) return error;
  if (!options_folder(&options, folder)) return "out: the folder's path is too long";
  plan = memory_plan_for(&options);
  jvmtiEventCallbacks callbacks = {
      .VMInit = on_vm_init,
      .VMDeath = on_vm_death,
      .ThreadStart = java_threads_on_start,
      .ThreadEnd = java_threads_on_end,
      .ClassLoad = capture_on_class_load,
      .ClassPrepare = fallback_on_class_prepare,
      .DynamicCodeGenerated = on_stub,
      .SampledObjectAlloc = callback_on_allocation,
  };
  if (!jvm_connect(vm, callbacks)) return "this JVM does not offer JVMTI";
  if (!capture_prepare(vm, plan.depth, plan.walks)) return "there is no memory for the agent";
  alloc_prepare(&options);
  jvm_set_event(JVMTI_EVENT_VM_DEATH, true);
  jvm_set_event(JVMTI_EVENT_VM_INIT, true);
  return NULL;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options_text, void *reserved) {
  (void)reserved;
  if (jvmti) {
    warn_user("The agent was given twice. The first one's options hold.");
    return JNI_OK;
  }
  const char *error = load(vm, options_text);
  if (!error) return JNI_OK;
  warn_user(error);
  return options.continue_on_error ? JNI_OK : JNI_ERR;
}
