#include "agent/timing/hook.h"

#include "agent/bytecode/rewrite.h"
#include "agent/jvm/jvm.h"
#include "agent/probes/probes.h"
#include "agent/spans/methods.h"
#include "agent/stack/java_names.h"
#include "agent/timing/intrinsics.h"
#include "agent/timing/loaders.h"
#include "agent/timing/plan.h"

// Agents are called in the order of their environments. Ours is made late, so that the others see
// the class that they expect.
static jvmtiEnv *own;
static bool is_jdk8;

// The thread that is in hook_retransform, and how many of its classes have come by.
static _Atomic(JNIEnv *) retransformer;
static jint classes_reached;

static struct method_names names_of(const struct class_method *method) {
  return (struct method_names){method->holder, method->name, method->descriptor,
                               method->source_file};
}

static void skip(struct plan *plan, const struct class_method *method, enum skip_reason reason) {
  struct method_names names = names_of(method);
  names.source_file = text_of("");
  skipped_add(plan->skipped, &names, reason);
}

static bool wants(void *context, const struct class_method *method) {
  struct plan *plan = context;
  if (!plan_has(plan, method->holder, method->name, method->descriptor)) return false;
  if (probes_need(method->holder, method->name)) {
    skip(plan, method, SKIP_NEEDED_BY_PROBES);
  } else if (method->is_intrinsic || (is_jdk8 && is_intrinsic_in_jdk8(method))) {
    skip(plan, method, SKIP_INTRINSIC);
  } else {
    return true;
  }
  return false;
}

static void describe(struct plan *plan, struct method *row, const struct class_method *method) {
  atomic_store_explicit(&row->first_line, method->first_line, memory_order_relaxed);
  if (method->delegate_holder.size > 0) {
    struct method_names delegate = {method->delegate_holder, text_of("<init>"),
                                    .descriptor = method->delegate_descriptor};
    atomic_store_explicit(&row->delegate, method_index(methods_add(plan->methods, &delegate)),
                          memory_order_relaxed);
  }
  if (atomic_exchange_explicit(&row->plan, plan->number, memory_order_relaxed) != plan->number) {
    atomic_fetch_add_explicit(&plan->timed_methods, 1, memory_order_relaxed);
  }
}

static bool is_for(struct plan *plan, enum purpose purpose, const struct class_method *method) {
  return selection_has(&plan->selection[purpose], method->holder, method->name, method->descriptor);
}

static void lack_room(struct plan *plan, enum purpose purpose) {
  atomic_store_explicit(&plan->has_lacked_room[purpose], true, memory_order_relaxed);
}

static uint32_t timed_id_for(struct plan *plan, const struct class_method *method) {
  struct method_names names = names_of(method);
  uint32_t id = methods_add(plan->methods, &names);
  if (!id ||
      !class_marks_add(plan->marks, method->holder, CLASS_PROBED | CLASS_CURRENT | CLASS_TIMED)) {
    lack_room(plan, FOR_TIMING);
    skip(plan, method, SKIP_NO_ROOM);
    return 0;
  }
  describe(plan, methods_at(plan->methods, method_index(id)), method);
  return id;
}

static uint32_t id_for(void *context, const struct class_method *method) {
  struct plan *plan = context;
  uint32_t id = is_for(plan, FOR_TIMING, method) ? timed_id_for(plan, method) : 0;
  if (!is_for(plan, FOR_SPANS, method)) return id;
  struct method_names names = names_of(method);
  bool has_room = class_marks_add(plan->marks, method->holder, CLASS_PROBED | CLASS_CURRENT);
  if (has_room) id = span_methods_id(&names, method->first_line, id, &has_room);
  if (!has_room) lack_room(plan, FOR_SPANS);
  return id;
}

static void cannot_probe(void *context, const struct class_method *method,
                         enum rewrite_obstacle obstacle) {
  struct plan *plan = context;
  // JDK 8 shows some classes to the hook twice.
  if (obstacle == OBSTACLE_ALREADY_PROBED &&
      class_marks_of(plan->marks, method->holder) & CLASS_CURRENT)
    return;
  skip(plan, method, (enum skip_reason)obstacle);
}

static void *allocate(void *context, size_t size) {
  (void)context;
  unsigned char *memory = NULL;
  return (*own)->Allocate(own, (jlong)size, &memory) == JVMTI_ERROR_NONE ? memory : NULL;
}

// Only JDK 8 shows its hidden classes to the hook, and could never restore them.
static bool is_hidden_in_jdk8(struct text holder) {
  return is_jdk8 && (text_starts_with(holder, "java/lang/invoke/") ||
                     java_stable_class(holder).size < holder.size);
}

static bool rewrite(struct text holder, struct text file, struct rewritten_class *result) {
  struct plan *plan = plan_enter();
  if (!plan) return false;
  struct rewrite_plan steps = {plan, wants, id_for, cannot_probe, allocate, PROBES_OF_TIMING};
  enum rewrite_status status = class_rewrite(file.bytes, file.size, &steps, result);
  if (status == REWRITE_UNREADABLE || status == REWRITE_NO_MEMORY) {
    skipped_add(plan->skipped, &(struct method_names){.holder = holder},
                status == REWRITE_UNREADABLE ? SKIP_UNREADABLE : SKIP_NO_ROOM);
  }
  plan_leave();
  return status == REWRITE_DONE;
}

struct search {
  struct plan *plan;
  bool has_found;
};

static bool only_look(void *context, const struct class_method *method) {
  struct search *search = context;
  search->has_found =
      search->has_found || plan_has(search->plan, method->holder, method->name, method->descriptor);
  return false;
}

// Also true for a file that cannot be read, so that it gets listed.
static bool has_chosen_method(struct plan *plan, struct text file) {
  struct search search = {.plan = plan};
  struct rewrite_plan steps = {.context = &search, .wants = only_look};
  struct rewritten_class none;
  return class_rewrite(file.bytes, file.size, &steps, &none) != REWRITE_UNCHANGED ||
         search.has_found;
}

static bool is_planned(struct text holder, struct text file) {
  struct plan *plan = plan_enter();
  if (!plan) return false;
  enum coverage coverage = plan_of_class(plan, holder);
  bool is_chosen =
      coverage == COVERS_ALL || (coverage == COVERS_SOME && has_chosen_method(plan, file));
  plan_leave();
  return is_chosen;
}

// The loader may take any time to answer, so it is asked first, and with no plan held.
static void JNICALL on_class_file(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *bytes, jint *new_size,
                                  unsigned char **new_bytes) {
  (void)env, (void)domain;
  if (redefined && jni == atomic_load_explicit(&retransformer, memory_order_relaxed))
    classes_reached++;
  struct text file = {(const char *)bytes, (size_t)size};
  struct text holder = name ? text_of(name) : class_file_name(file.bytes, file.size);
  if (holder.size == 0 || (!name && is_hidden_in_jdk8(holder)) || !is_planned(holder, file)) return;
  struct rewritten_class result;
  if (!loader_finds_probes(jni, loader)) {
    plan_skip(&(struct method_names){.holder = holder}, SKIP_LOADER);
  } else if (rewrite(holder, file, &result)) {
    *new_bytes = result.bytes;
    *new_size = (jint)result.size;
  }
}

static bool connect_to_jvm(JNIEnv *jni) {
  JavaVM *vm = NULL;
  jvmtiEnv *env = NULL;
  if (!loaders_prepare(jni) || (*jni)->GetJavaVM(jni, &vm) ||
      (*vm)->GetEnv(vm, (void **)&env, JVMTI_VERSION_1_2)) {
    return false;
  }
  jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_class_file};
  if ((*env)->AddCapabilities(env, &(jvmtiCapabilities){.can_retransform_classes = 1}) ||
      (*env)->SetEventCallbacks(env, &callbacks, sizeof callbacks)) {
    (*env)->DisposeEnvironment(env);
    return false;
  }
  is_jdk8 = jvm_release() < 9;
  own = env;
  return true;
}

bool hook_set(JNIEnv *jni, bool on) {
  return (own || connect_to_jvm(jni)) &&
         (*own)->SetEventNotificationMode(own, on ? JVMTI_ENABLE : JVMTI_DISABLE,
                                          JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
                                          NULL) == JVMTI_ERROR_NONE;
}

bool hook_retransform(JNIEnv *jni, jint count, const jclass *classes, jint *reached) {
  classes_reached = 0;
  atomic_store_explicit(&retransformer, jni, memory_order_relaxed);
  jvmtiError error = (*own)->RetransformClasses(own, count, classes);
  atomic_store_explicit(&retransformer, NULL, memory_order_relaxed);
  *reached = classes_reached;
  return error == JVMTI_ERROR_NONE;
}
