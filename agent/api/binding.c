#include "agent/api/binding.h"

#include "agent/api/natives.h"
#include "agent/counters/names.h"
#include "agent/jvm/jvm.h"
#include "agent/spans/api.h"

// The JVM looks for `connect` in the library only once Agent_OnAttach has returned. A run that
// begins inside it searches again, for a class that started in between.
static const int64_t SECOND_SEARCH_DELAY = 2 * SECOND;

static bool awaits_first_run, wants_search, wants_second_search;
static int64_t second_search_due;

void binding_note_attach(bool starts_a_run) {
  awaits_first_run = true;
  wants_second_search = starts_a_run;
}

// One at a time, since an older jar lacks the newer methods.
jint binding_connect(JNIEnv *jni, jclass agent) {
  if (!span_api_prepare()) return 0;
  jint version = API_VERSION;
  for (const struct api_native *each = API_NATIVES; each->since; each++) {
    if ((*jni)->RegisterNatives(jni, agent, &each->method, 1) == JNI_OK) continue;
    (*jni)->ExceptionClear(jni);
    if (version >= each->since) version = each->since - 1;
  }
  return version;
}

static bool field_is_version(jclass agent, jfieldID field) {
  char *name = NULL, *type = NULL;
  (*jvmti)->GetFieldName(jvmti, agent, field, &name, &type, NULL);
  bool is_it = name && type && strcmp(name, "version") == 0 && strcmp(type, "I") == 0;
  jvm_free(name);
  jvm_free(type);
  return is_it;
}

// Not GetStaticFieldID, which would run the class's initialiser here, and so the application's
// class loader. A class that does not list its fields yet has its call of `connect` before it.
static void bind_found(JNIEnv *jni, jclass agent) {
  jint count = 0;
  jfieldID *fields = NULL;
  if ((*jvmti)->GetClassFields(jvmti, agent, &count, &fields) != JVMTI_ERROR_NONE) return;
  for (jint i = 0; i < count; i++) {
    if (field_is_version(agent, fields[i])) {
      (*jni)->SetStaticIntField(jni, agent, fields[i], binding_connect(jni, agent));
    }
  }
  jvm_free(fields);
}

static void search(JNIEnv *jni) {
  jint count = 0;
  jclass *all = NULL;
  if ((*jvmti)->GetLoadedClasses(jvmti, &count, &all) != JVMTI_ERROR_NONE) return;
  // Only for -Xcheck:jni, which would warn.
  (*jni)->EnsureLocalCapacity(jni, count);
  (*jni)->ExceptionClear(jni);
  for (jint i = 0; i < count; i++) {
    char *held;
    if (text_equal(name_of_class(all[i], &held), text_of("dunlin/api/Agent"))) {
      bind_found(jni, all[i]);
    }
    jvm_free(held);
    (*jni)->DeleteLocalRef(jni, all[i]);
  }
  jvm_free(all);
}

static void start(const struct source_setting *setting, const struct options *options) {
  (void)setting, (void)options;
  wants_search |= awaits_first_run;
  awaits_first_run = false;
}

static bool advance(void) {
  if (!wants_search) return true;
  JNIEnv *jni = jvm_enter();
  if (!jni) return false;
  search(jni);
  jvm_leave(jni);
  second_search_due = wants_second_search ? clock_now() + SECOND_SEARCH_DELAY : 0;
  wants_search = wants_second_search = false;
  return true;
}

static void maintain(int64_t now) {
  wants_search |= second_search_due && now >= second_search_due;
}

const struct source api_source = {
    .event = EVENT_SPAN,
    .start = start,
    .advance = advance,
    .maintain = maintain,
};
