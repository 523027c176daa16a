// Rewrites classes as they load, and tells at the end what it did. Its option is the start of the
// names to rewrite. After a `!` it also breaks each class, for a test of the tests. After
// a `~` it puts in the probes of waiting.
#include <jvmti.h>
#include <stdatomic.h>
#include <stdio.h>

#include "agent/bytecode/probe_class.h"
#include "agent/bytecode/rewrite.h"

// Both parts of an id have bits set.
enum { FIRST_ID = 0x1234567 };

static jvmtiEnv *jvmti;
static char prefix[256];
static bool spoils, waits;
static atomic_uint classes, methods, intrinsics, unreadable;

static bool wants(void *context, const struct class_method *method) {
  intrinsics += method->is_intrinsic;
  return true;
}

static uint32_t id_for(void *context, const struct class_method *method) {
  return *(uint32_t *)context = FIRST_ID + methods++;
}

static void cannot_probe(void *context, const struct class_method *method,
                         enum rewrite_obstacle obstacle) {
  if (obstacle == OBSTACLE_NATIVE) return;
  printf("obstacle %d %.*s.%.*s\n", obstacle, (int)method->holder.size, method->holder.bytes,
         (int)method->name.size, method->name.bytes);
  fflush(stdout);
}

static void *allocate(void *context, size_t size) {
  unsigned char *bytes = NULL;
  (*jvmti)->Allocate(jvmti, (jlong)size, &bytes);
  return bytes;
}

// Makes a float of the id's first half.
static void spoil(struct rewritten_class *result, uint32_t id) {
  uint32_t high = id >> PROBE_ID_PART_BITS, low = id % (1U << PROBE_ID_PART_BITS);
  const uint8_t entry[] = {0x11, high >> 8, high, 0x11, low >> 8, low};
  const uint8_t fconst_0_and_nops[] = {0x0b, 0, 0};
  uint8_t *found = memmem(result->bytes, result->size, entry, sizeof entry);
  if (found) memcpy(found, fconst_0_and_nops, sizeof fconst_0_and_nops);
}

static void JNICALL on_class(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                             const char *name, jobject domain, jint size,
                             const unsigned char *bytes, jint *new_size,
                             unsigned char **new_bytes) {
  if (!name || strncmp(name, prefix, strlen(prefix)) != 0 || strcmp(name, PROBE_CLASS) == 0) return;
  uint32_t last_id = 0;
  struct rewrite_plan plan = {&last_id,     wants,    id_for,
                              cannot_probe, allocate, waits ? PROBES_OF_WAITING : PROBES_OF_TIMING};
  struct rewritten_class result;
  enum rewrite_status status = class_rewrite(bytes, (size_t)size, &plan, &result);
  if (status != REWRITE_DONE) {
    unreadable += status != REWRITE_UNCHANGED;
    return;
  }
  if (spoils) spoil(&result, last_id);
  classes++;
  *new_bytes = result.bytes;
  *new_size = (jint)result.size;
}

static void JNICALL on_death(jvmtiEnv *env, JNIEnv *jni) {
  printf("rewritten_classes %u\nrewritten_methods %u\nintrinsics %u\nunreadable %u\n", classes,
         methods, intrinsics, unreadable);
  fflush(stdout);
}

JNIEXPORT jint JNICALL Java_Retransformer_retransform(JNIEnv *jni, jclass caller, jclass type) {
  snprintf(prefix, sizeof prefix, "java/");
  return (*jvmti)->RetransformClasses(jvmti, 1, &type);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *option, void *reserved) {
  spoils = option && option[0] == '!';
  waits = option && option[0] == '~';
  snprintf(prefix, sizeof prefix, "%s", option ? option + spoils + waits : "");
  if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities offered;
  (*jvmti)->GetPotentialCapabilities(jvmti, &offered);
  jvmtiCapabilities needed = {
      .can_retransform_classes = 1,
      .can_generate_all_class_hook_events = 1,
      .can_generate_early_class_hook_events = offered.can_generate_early_class_hook_events,
  };
  jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = on_class, .VMDeath = on_death};
  return (*jvmti)->AddCapabilities(jvmti, &needed) ||
         (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
         (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL) ||
         (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
                                            NULL);
}
