// The probe and the events go in first and the counts open last, so that all begin at the same
// moment. Switching off closes the counts first.
#include "agent/counters/counters.h"

#include <stdio.h>

#include "agent/aggregate/aggregator.h"
#include "agent/counters/classes.h"
#include "agent/counters/counts.h"
#include "agent/counters/exceptions.h"
#include "agent/counters/named.h"
#include "agent/counters/running_totals.h"
#include "agent/counters/thread_starts.h"
#include "agent/jvm/jvm.h"
#include "agent/timing/timing.h"

static struct counters_run {
  JNIEnv *start_up_jni;
  bool is_wanted, is_open;
} run;

// These outlast a run, because Throwable is restored after it.
static jvmtiEnv *own;  // other sources switch the same events in the agent's first environment
static bool is_installed, counts_classes;
static const char *why_no_exceptions;

static void connect_to_jvm(JNIEnv *jni) {
  JavaVM *vm = NULL;
  if (own || (*jni)->GetJavaVM(jni, &vm) || (*vm)->GetEnv(vm, (void **)&own, JVMTI_VERSION_1_2)) {
    return;
  }
  jvmtiEventCallbacks callbacks = {.ClassLoad = classes_on_load,
                                   .ThreadStart = thread_starts_on_start};
  (*own)->SetEventCallbacks(own, &callbacks, sizeof callbacks);
}

static void install(JNIEnv *jni, bool from_jvm_start) {
  why_no_exceptions = exceptions_begin(jni);
  connect_to_jvm(jni);
  if (own) thread_starts_begin(own, jni);
  if (from_jvm_start) counts_set_open(true);
  counts_classes = own && classes_begin(own, jni);
  is_installed = true;
}

static void uninstall(JNIEnv *jni) {
  if (own) thread_starts_end(own);
  if (counts_classes) classes_end(own, jni);
  exceptions_end(jni);
  is_installed = false;
}

static void tell_what_is_missing(bool counts_compilations) {
  const struct {
    const char *what, *why;
  } parts[] = {
      {"Exceptions", why_no_exceptions},
      {"Classes", counts_classes ? NULL : "the JVM would not tell of them"},
      {"Threads", own ? NULL : "the JVM would not tell of them"},
      {"Compilations",
       counts_compilations ? NULL : "the JVM's own counters are off, as with -XX:-UsePerfData"},
  };
  char note[512] = "";
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
    if (!parts[i].why) continue;
    size_t size = strlen(note);
    snprintf(note + size, sizeof note - size, "%s%s are not counted: %s.", size ? " " : "",
             parts[i].what, parts[i].why);
  }
  if (*note) {
    aggregator_warn("note.counters", note);
  } else {
    aggregator_set_property("note.counters", "");
  }
}

static void open_counts(bool from_jvm_start) {
  tell_what_is_missing(running_totals_begin(from_jvm_start));
  counts_set_open(true);
  run.is_open = true;
  aggregator_set_number("counters.enabled", 1);
}

static void publish(int64_t now) {
  (void)now;
  counts_collect_strays();
  if (run.is_open) running_totals_report();
}

static void close_counts(void) {
  counts_set_open(false);
  publish(0);
  run.is_open = false;
}

// Old JVMs can crash when two threads retransform the same class.
static bool advance(void) {
  if (is_installed != run.is_wanted) {
    JNIEnv *jni = timing_is_switching() ? NULL : jvm_enter();
    if (!jni) return false;
    if (run.is_wanted) {
      install(jni, false);
    } else {
      uninstall(jni);
    }
    jvm_leave(jni);
  }
  if (run.is_wanted && !run.is_open) open_counts(false);
  return true;
}

static void start(const struct source_setting *setting, const struct options *options) {
  (void)options;
  run = (struct counters_run){.start_up_jni = setting->start_up_jni};
  counts_start(setting);
}

static void configure(const struct options *options, uint32_t stretch) {
  (void)stretch;
  run.is_wanted = options->counters;
  if (run.is_open && !run.is_wanted) {
    close_counts();
    aggregator_set_number("counters.enabled", 0);
  }
  if (run.is_wanted && run.start_up_jni) {
    install(run.start_up_jni, true);
    open_counts(true);
  }
  run.start_up_jni = NULL;
}

static void release(void) {
  run = (struct counters_run){0};
  counts_start(NULL);
}

const struct source counters_source = {
    .event = EVENT_COUNTER,
    .start = start,
    .configure = configure,
    .advance = advance,
    .collect = counts_collect,
    .publish = publish,
    .stop = close_counts,
    .release = release,
    .memory = named_memory,
};
