#include "agent/capture/fallback.h"

#include "agent/hotspot/vm_structs.h"
#include "agent/jvm/jvm.h"

// AsyncGetCallTrace has no header. These are its types and its answer for a thread without Java.
struct call_frame {
  jint bci;
  jmethodID method;
};

struct call_trace {
  JNIEnv *jni;
  jint frame_count;
  struct call_frame *frames;
};

enum { NO_JAVA_FRAME = 0, UNKNOWN_OUTSIDE_JAVA = -3 };

// Both walkers fill the stack's own buffer, which is then rewritten in place.
_Static_assert(sizeof(struct call_frame) == RAW_WORDS_PER_FRAME * sizeof(uint64_t), "frame size");
_Static_assert(sizeof(jvmtiFrameInfo) == RAW_WORDS_PER_FRAME * sizeof(uint64_t), "frame size");

static void (*async_get_call_trace)(struct call_trace *trace, jint depth, const void *context);

static void make_method_ids(jclass prepared) {
  jint count;
  jmethodID *methods = NULL;
  (*jvmti)->GetClassMethods(jvmti, prepared, &count, &methods);
  jvm_free(methods);
}

void JNICALL fallback_on_class_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread,
                                       jclass prepared) {
  (void)env, (void)jni, (void)thread;
  make_method_ids(prepared);
}

void fallback_start(JNIEnv *jni) {
  *(void **)&async_get_call_trace = vm_symbol("AsyncGetCallTrace");
  jvm_add_capabilities((jvmtiCapabilities){.can_get_line_numbers = 1});
  jvm_add_capabilities((jvmtiCapabilities){.can_get_source_file_name = 1});
  jvm_set_event(JVMTI_EVENT_CLASS_LOAD, true);  // AsyncGetCallTrace refuses without it
  jvm_set_event(JVMTI_EVENT_CLASS_PREPARE, true);
  jint count = 0;
  jclass *classes = NULL;
  if ((*jvmti)->GetLoadedClasses(jvmti, &count, &classes) != JVMTI_ERROR_NONE) return;
  (*jni)->EnsureLocalCapacity(jni, count);
  (*jni)->ExceptionClear(jni);
  for (jint i = 0; i < count; i++) {
    make_method_ids(classes[i]);
    (*jni)->DeleteLocalRef(jni, classes[i]);
  }
  jvm_free(classes);
}

static void push_method(struct raw_stack *stack, jmethodID method, jlocation bci) {
  uint16_t index = bci >= 0 && bci < RAW_NO_BCI ? (uint16_t)bci : RAW_NO_BCI;
  if (!method) {
    raw_stack_push(stack, raw_word(RAW_MARK, MARK_UNLOADED));
  } else if (raw_stack_push(stack, raw_word(RAW_METHOD_ID, index))) {
    stack->words[stack->size++] = raw_word(RAW_METHOD_CHECK, (uintptr_t)method);
  }
}

bool fallback_walk_interrupted(const ucontext_t *context, JNIEnv *jni, struct raw_stack *stack) {
  if (!async_get_call_trace) return false;
  struct call_trace trace = {.jni = jni, .frames = (struct call_frame *)stack->words};
  async_get_call_trace(&trace, (jint)stack->frames_left, context);
  if (trace.frame_count == NO_JAVA_FRAME || trace.frame_count == UNKNOWN_OUTSIDE_JAVA) return false;
  for (jint i = 0; i < trace.frame_count; i++) {
    struct call_frame frame;
    memcpy(&frame, &trace.frames[i], sizeof frame);
    push_method(stack, frame.method, frame.bci);
  }
  if (trace.frame_count < 0) raw_stack_end_with(stack, MARK_CALLER);
  return true;
}

void fallback_walk_caller(struct raw_stack *stack) {
  jvmtiFrameInfo *frames = (jvmtiFrameInfo *)stack->words;
  jint count = 0;
  if ((*jvmti)->GetStackTrace(jvmti, NULL, 0, (jint)stack->frames_left, frames, &count)) {
    raw_stack_end_with(stack, MARK_CALLER);
    return;
  }
  for (jint i = 0; i < count; i++) {
    jvmtiFrameInfo frame;
    memcpy(&frame, &frames[i], sizeof frame);
    push_method(stack, frame.method, frame.location);
  }
}

static jmethodID method_in(const uint64_t *words) {
  return (jmethodID)raw_payload(words[1]);
}

static void take_name(struct java_name *name, char *from_jvmti) {
  java_name_set(name, text_of(from_jvmti ? from_jvmti : ""));
  jvm_free(from_jvmti);
}

bool fallback_read_names(const uint64_t *words, struct java_names *names) {
  jmethodID method = method_in(words);
  jclass holder;
  // The local reference keeps the class loaded for the calls that follow.
  if ((*jvmti)->GetMethodDeclaringClass(jvmti, method, &holder) != JVMTI_ERROR_NONE) return false;
  char *type = NULL;
  char *name = NULL;
  char *signature = NULL;
  char *file = NULL;
  (*jvmti)->GetClassSignature(jvmti, holder, &type, NULL);
  (*jvmti)->GetMethodName(jvmti, method, &name, &signature, NULL);
  (*jvmti)->GetSourceFileName(jvmti, holder, &file);
  bool found = type && name && strlen(type) > 2;
  if (found) java_name_set(&names->holder, (struct text){type + 1, strlen(type) - 2});
  jvm_free(type);
  take_name(&names->name, name);
  take_name(&names->signature, signature);
  take_name(&names->file, file);
  return found;
}

uint32_t fallback_line(const uint64_t *words) {
  jint count = 0;
  jvmtiLineNumberEntry *table = NULL;
  if (raw_bci(words[0]) == RAW_NO_BCI ||
      (*jvmti)->GetLineNumberTable(jvmti, method_in(words), &count, &table)) {
    return 0;
  }
  jvmtiLineNumberEntry best = {.start_location = -1};
  for (jint i = 0; i < count; i++) {
    jlocation start = table[i].start_location;
    if (start <= raw_bci(words[0]) && start > best.start_location) best = table[i];
  }
  jvm_free(table);
  return (uint32_t)best.line_number;
}
