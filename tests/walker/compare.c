// An agent with the walker alone. Probe.compare checks one whole stack against JVMTI's.
#include <jvmti.h>
#include <stdio.h>
#include <string.h>

#include "agent/hotspot/continuation.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/method_details.h"
#include "agent/hotspot/scopes.h"
#include "agent/hotspot/stub_names.h"
#include "agent/native/native.h"

enum { DEPTH = 512 };

static jvmtiEnv *jvmti;
static long stacks, mismatches, frames_of_kind[FRAME_KIND_COUNT];
static struct java_names names;

struct frame {
  char text[1024];
};

static bool equals(const struct java_name *name, const char *text) {
  return text_equal((struct text){name->bytes, name->size}, text_of(text));
}

// JVMTI hides the frames that mount a virtual thread, and differently in each release.
static bool is_scaffolding(struct text holder) {
  const char *prefixes[] = {"java.lang.VirtualThread", "jdk.internal.vm.Continuation"};
  for (size_t i = 0; i < 2; i++) {
    size_t size = strlen(prefixes[i]);
    if (holder.size >= size && memcmp(holder.bytes, prefixes[i], size) == 0) return true;
  }
  return false;
}

static size_t describe(struct frame *into, int bci, uint32_t line) {
  struct function function = java_names_as_function(&names);
  snprintf(into->text, sizeof into->text, "%.*s.%.*s%.*s @%d (%.*s:%u)", (int)function.holder.size,
           function.holder.bytes, (int)function.name.size, function.name.bytes,
           (int)function.signature.size, function.signature.bytes, bci, (int)function.file.size,
           function.file.bytes, line);
  return is_scaffolding(function.holder) ? 0 : 1;
}

static size_t our_frames(struct frame *into) {
  static uint64_t words[(DEPTH + 2) * RAW_WORDS_PER_FRAME];
  struct raw_stack stack = {.words = words, .frames_left = DEPTH};
  hotspot_walk_caller(&stack);
  size_t count = 0;
  for (size_t i = 0; i < stack.size; i++) {
    if (raw_tag_of(words[i]) == RAW_METHOD_CHECK) continue;
    struct scope scopes[MAX_SCOPES];
    size_t found = raw_tag_of(words[i]) == RAW_MARK ? 0 : scopes_of(&words[i], scopes);
    if (found == 0) snprintf(into[count++].text, sizeof into->text, "raw %lx", words[i]);
    for (const struct scope *scope = scopes; scope < scopes + found && count < DEPTH; scope++) {
      method_read_names(scope->method, &names);
      if (equals(&names.name, "enterSpecial")) return count;
      frames_of_kind[scope->kind]++;
      int bci = scope->kind == FRAME_JAVA_NATIVE ? -1 : scope->bci;
      count += describe(&into[count], bci, method_line(scope->method, scope->bci));
    }
  }
  return count;
}

static uint32_t line_of(const jvmtiFrameInfo *frame) {
  jint count = 0;
  jvmtiLineNumberEntry *table = NULL;
  (*jvmti)->GetLineNumberTable(jvmti, frame->method, &count, &table);
  jvmtiLineNumberEntry best = {.start_location = -1};
  for (jint i = 0; i < count; i++) {
    jlocation start = table[i].start_location;
    if (start <= frame->location && start > best.start_location) best = table[i];
  }
  (*jvmti)->Deallocate(jvmti, (unsigned char *)table);
  return (uint32_t)best.line_number;
}

static void take(struct java_name *name, char *text, size_t trimmed) {
  java_name_set(name,
                text ? (struct text){text + trimmed, strlen(text) - 2 * trimmed} : text_of(""));
  (*jvmti)->Deallocate(jvmti, (unsigned char *)text);
}

static size_t jvmti_frames(JNIEnv *jni, struct frame *into) {
  static jvmtiFrameInfo frames[DEPTH];
  jint depth = 0;
  (*jvmti)->GetStackTrace(jvmti, NULL, 0, DEPTH, frames, &depth);
  size_t count = 0;
  for (jint i = 0; i < depth; i++) {
    jclass holder;
    char *texts[4] = {NULL};
    (*jvmti)->GetMethodDeclaringClass(jvmti, frames[i].method, &holder);
    (*jvmti)->GetClassSignature(jvmti, holder, &texts[0], NULL);
    (*jvmti)->GetMethodName(jvmti, frames[i].method, &texts[1], &texts[2], NULL);
    (*jvmti)->GetSourceFileName(jvmti, holder, &texts[3]);
    (*jni)->DeleteLocalRef(jni, holder);
    take(&names.holder, texts[0], 1);
    take(&names.name, texts[1], 0);
    take(&names.signature, texts[2], 0);
    take(&names.file, texts[3], 0);
    count += describe(&into[count], (int)frames[i].location, line_of(&frames[i]));
  }
  return count;
}

// One thread at a time.
JNIEXPORT void JNICALL Java_Probe_compare(JNIEnv *jni, jclass probe) {
  static struct frame ours[DEPTH + 1];
  static struct frame theirs[DEPTH];
  size_t our_count = our_frames(ours);
  if (continuation_wants_load()) {
    continuation_load(jni);
    our_count = our_frames(ours);
  }
  size_t their_count = jvmti_frames(jni, theirs);
  size_t same = 0;
  while (same < our_count && same < their_count &&
         strcmp(ours[same].text, theirs[same].text) == 0) {
    same++;
  }
  stacks++;
  if ((same == our_count && same == their_count) || mismatches++ > 5) return;
  fprintf(stderr, "frame %zu of %zu and %zu\n  ours:  %s\n  JVMTI: %s\n", same, our_count,
          their_count, same < our_count ? ours[same].text : "",
          same < their_count ? theirs[same].text : "");
}

static void JNICALL on_init(jvmtiEnv *env, JNIEnv *jni, jthread thread) {
  const char *missing = hotspot_start(jni, thread);
  if (missing) (*jni)->FatalError(jni, missing);
  native_start(4 << 20);
}

static void JNICALL on_death(jvmtiEnv *env, JNIEnv *jni) {
  printf("stacks %ld\nmismatches %ld\ninterpreted %ld\nc1 %ld\nc2 %ld\ninlined %ld\n", stacks,
         mismatches, frames_of_kind[FRAME_INTERPRETED], frames_of_kind[FRAME_C1],
         frames_of_kind[FRAME_C2], frames_of_kind[FRAME_INLINED]);
  fflush(stdout);
}

static void JNICALL on_stub(jvmtiEnv *env, const char *name, const void *start, jint size) {
  stub_names_add(name, (uintptr_t)start, (size_t)size);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2);
  jvmtiCapabilities capabilities = {.can_get_line_numbers = 1, .can_get_source_file_name = 1};
  (*jvmti)->AddCapabilities(jvmti, &capabilities);
  jvmtiEventCallbacks callbacks = {
      .VMInit = on_init, .VMDeath = on_death, .DynamicCodeGenerated = on_stub};
  (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  const jvmtiEvent events[] = {JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH,
                               JVMTI_EVENT_DYNAMIC_CODE_GENERATED};
  for (size_t i = 0; i < sizeof events / sizeof *events; i++) {
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL);
  }
  return hotspot_prepare(vm) ? JNI_OK : JNI_ERR;
}
