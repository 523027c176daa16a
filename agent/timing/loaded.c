#include "agent/timing/loaded.h"

#include "agent/jvm/jvm.h"
#include "agent/probes/probes.h"
#include "agent/stack/java_names.h"
#include "agent/timing/plan.h"

// Empty for an array or a primitive. `*signature` is for jvm_free.
static struct text name_of(jclass type, char **signature) {
  *signature = NULL;
  (*jvmti)->GetClassSignature(jvmti, type, signature, NULL);
  if (!*signature || **signature != 'L') return text_of("");
  return (struct text){*signature + 1, strlen(*signature) - 2};
}

// The JVM has added an address to its name.
static bool is_hidden(struct text holder) {
  size_t stable = java_stable_class(holder).size;
  return memchr(holder.bytes + stable, '/', holder.size - stable) ||
         memchr(holder.bytes + stable, '.', holder.size - stable);
}

static bool has_chosen_method(struct plan *plan, jclass type, struct text holder) {
  jint count = 0;
  jmethodID *methods = NULL;
  // A class that is not linked yet does not tell.
  bool has_one = (*jvmti)->GetClassMethods(jvmti, type, &count, &methods) != JVMTI_ERROR_NONE;
  for (jint i = 0; i < count && !has_one; i++) {
    char *name = NULL, *descriptor = NULL;
    (*jvmti)->GetMethodName(jvmti, methods[i], &name, &descriptor, NULL);
    has_one = name && descriptor && plan_has(plan, holder, text_of(name), text_of(descriptor));
    jvm_free(name);
    jvm_free(descriptor);
  }
  jvm_free(methods);
  return has_one;
}

// Retransforming throws compiled code away even when nothing changes, so look first.
static bool is_planned(jclass type, struct text holder) {
  struct plan *plan = plan_enter();
  if (!plan) return false;
  enum coverage coverage = plan_of_class(plan, holder);
  bool is_chosen =
      coverage == COVERS_ALL || (coverage == COVERS_SOME && has_chosen_method(plan, type, holder));
  if (is_chosen && probes_need(holder, text_of(""))) {
    skipped_add(plan->skipped, &(struct method_names){.holder = holder}, SKIP_NEEDED_BY_PROBES);
    is_chosen = false;
  }
  plan_leave();
  return is_chosen;
}

static bool has_failed_to_start(jclass type) {
  jint status = 0;
  (*jvmti)->GetClassStatus(jvmti, type, &status);
  return status & JVMTI_CLASS_STATUS_ERROR;
}

static bool get_all(JNIEnv *jni, struct class_list *all) {
  if ((*jvmti)->GetLoadedClasses(jvmti, &all->count, &all->classes)) return false;
  // Only for -Xcheck:jni, which would warn.
  (*jni)->EnsureLocalCapacity(jni, all->count);
  (*jni)->ExceptionClear(jni);
  return true;
}

bool loaded_choose(JNIEnv *jni, struct class_marks *marks, uint32_t passed_over,
                   struct class_list *chosen) {
  struct class_list all;
  if (!get_all(jni, &all)) return false;
  *chosen = (struct class_list){all.classes, 0};
  bool is_whole = true;
  for (jint i = 0; i < all.count; i++) {
    jclass type = all.classes[i];
    char *signature;
    struct text holder = name_of(type, &signature);
    uint32_t marked = class_marks_of(marks, holder);
    if (holder.size > 0 && !(marked & passed_over) && !is_hidden(holder) &&
        (marked & CLASS_PROBED || is_planned(type, holder)) && !has_failed_to_start(type)) {
      // -Xcheck:jni would hold a local reference against the hook's own frame.
      jclass kept = (*jni)->NewGlobalRef(jni, type);
      is_whole &= kept != NULL;
      if (kept) {
        class_marks_add(marks, holder, CLASS_VISITED);
        chosen->classes[chosen->count++] = kept;
      }
    }
    (*jni)->DeleteLocalRef(jni, type);
    jvm_free(signature);
  }
  return is_whole;
}

void loaded_release(JNIEnv *jni, struct class_list *chosen) {
  for (jint i = 0; i < chosen->count; i++) (*jni)->DeleteGlobalRef(jni, chosen->classes[i]);
  jvm_free(chosen->classes);
}

static void list_if_covered(struct text holder) {
  struct plan *plan = plan_enter();
  if (!plan) return;
  if (plan_of_class(plan, holder) == COVERS_ALL) {
    skipped_add(plan->skipped, &(struct method_names){.holder = holder}, SKIP_HIDDEN);
  }
  plan_leave();
}

void loaded_list_hidden(JNIEnv *jni) {
  struct class_list all;
  if (!get_all(jni, &all)) return;
  for (jint i = 0; i < all.count; i++) {
    char *signature;
    struct text holder = name_of(all.classes[i], &signature);
    if (is_hidden(holder)) list_if_covered(java_stable_class(holder));
    jvm_free(signature);
    (*jni)->DeleteLocalRef(jni, all.classes[i]);
  }
  jvm_free(all.classes);
}

void loaded_list_refused(jclass type) {
  char *signature;
  plan_skip(&(struct method_names){.holder = name_of(type, &signature)}, SKIP_REFUSED);
  jvm_free(signature);
}
