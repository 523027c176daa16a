#include "agent/locks/lock_probes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "agent/bytecode/probe_class.h"
#include "agent/jvm/jvm.h"
#include "agent/locks/class_files.inc"
#include "agent/locks/waiter.h"
#include "agent/locks/waits.h"
#include "agent/os/clock.h"
#include "agent/probes/boot_class.h"

enum { FIRST_RELEASE_WITH_ONE_QUEUED_PATH = 14, KNOWN_LOCKS = 256 };

// Set before any class has probes.
static jclass probes_class, ownable_class;
static jfieldID abandoned_field, owner_field;
static jmethodID acquire_methods[2];  // only for a JDK with acquireQueued

// Hashes of the names of classes that were seen with an owner, which a lock lacks now and then.
static _Atomic(uint64_t) known_locks[KNOWN_LOCKS];

// A node comes from a Condition, except that `acquire` gives one to acquireQueued too.
static bool comes_from_condition(void) {
  enum { BELOW_PROBES_AND_QUEUED_PATH = 3 };
  jmethodID caller;
  jlocation location;
  return !acquire_methods[0] ||
         (*jvmti)->GetFrameLocation(jvmti, NULL, BELOW_PROBES_AND_QUEUED_PATH, &caller,
                                    &location) ||
         (caller != acquire_methods[0] && caller != acquire_methods[1]);
}

static bool is_lock(JNIEnv *jni, jobject synchronizer, struct text type) {
  if (text_starts_with(type, LOCKS_PACKAGE)) return true;
  uint64_t hash = XXH3_64bits(type.bytes, type.size);
  _Atomic(uint64_t) *known = &known_locks[hash % KNOWN_LOCKS];
  if (atomic_load_explicit(known, memory_order_relaxed) == hash) return true;
  // What has no place for an owner extends StampedLock.
  if ((*jni)->IsInstanceOf(jni, synchronizer, ownable_class) &&
      !(*jni)->GetObjectField(jni, synchronizer, owner_field)) {
    return false;
  }
  atomic_store_explicit(known, hash, memory_order_relaxed);
  return true;
}

// Users know a lock by the class around its synchronizer.
static struct text without_synchronizer(struct text type) {
  static const char *const usual_names[] = {"$Sync", "$FairSync", "$NonfairSync"};
  for (size_t i = 0; i < sizeof usual_names / sizeof *usual_names; i++) {
    size_t size = strlen(usual_names[i]);
    if (type.size > size && memcmp(type.bytes + type.size - size, usual_names[i], size) == 0) {
      return (struct text){type.bytes, type.size - size};
    }
  }
  return type;
}

bool lock_probes_is_inner(struct text holder, struct text name) {
  if (!text_starts_with(holder, "java.util.concurrent.locks."))
    return text_equal(holder, text_of("java.lang.DunlinLocks"));
  return text_starts_with(holder, "java.util.concurrent.locks.AbstractQueued") ||
         without_synchronizer(holder).size < holder.size || text_starts_with(name, "acquire");
}

static jlong JNICALL on_begin(JNIEnv *jni, jclass probes, jobject synchronizer, jclass type,
                              jboolean has_node, jobject thread, jlong abandoned) {
  (void)probes;
  if (has_node && comes_from_condition()) return 0;
  int64_t start = clock_now();
  if (!waits_enter()) return 0;
  waits_abandon((uint64_t)abandoned);
  char *held;
  struct text name = waiter_class_name(type, &held);
  uint64_t token = is_lock(jni, synchronizer, name)
                       ? waiter_begin(jni, thread, without_synchronizer(name), start)
                       : 0;
  waits_leave();
  jvm_free(held);
  return (jlong)token;
}

static void JNICALL on_end(JNIEnv *jni, jclass probes, jlong token) {
  (void)jni, (void)probes;
  if (token) waits_end((uint64_t)token, clock_now());
}

static bool find_acquire(JNIEnv *jni, const char *holder, const char *descriptor, jmethodID *id) {
  jclass type = (*jni)->FindClass(jni, holder);
  *id = type ? (*jni)->GetMethodID(jni, type, "acquire", descriptor) : NULL;
  return *id != NULL;
}

static bool learn_synchronizers(JNIEnv *jni) {
  jclass ownable = (*jni)->FindClass(jni, LOCKS_PACKAGE "AbstractOwnableSynchronizer");
  if (!ownable) return false;
  if (!ownable_class) ownable_class = (*jni)->NewGlobalRef(jni, ownable);
  owner_field = (*jni)->GetFieldID(jni, ownable, "exclusiveOwnerThread", "Ljava/lang/Thread;");
  return ownable_class && owner_field &&
         (jvm_release() >= FIRST_RELEASE_WITH_ONE_QUEUED_PATH ||
          (find_acquire(jni, QUEUED_SYNCHRONIZER, "(I)V", &acquire_methods[0]) &&
           find_acquire(jni, QUEUED_LONG_SYNCHRONIZER, "(J)V", &acquire_methods[1])));
}

// Finding the field initialises the class, which the first wait might have no room for.
bool lock_probes_define(JNIEnv *jni) {
  static const JNINativeMethod natives[] = {
      {"onBegin", "(Ljava/lang/Object;Ljava/lang/Class;ZLjava/lang/Thread;J)J", on_begin},
      {LOCK_END, PROBE_TOKEN_DESCRIPTOR, on_end},
  };
  static const struct boot_class wanted = {LOCK_CLASS, LOCKS_FILE, sizeof LOCKS_FILE, natives,
                                           sizeof natives / sizeof *natives};
  if (!abandoned_field && learn_synchronizers(jni) &&
      boot_class_define(jni, &wanted, &probes_class)) {
    abandoned_field = (*jni)->GetStaticFieldID(jni, probes_class, LOCK_ABANDONED, "J");
  }
  (*jni)->ExceptionClear(jni);
  return abandoned_field != NULL;
}

void lock_probes_check_abandoned(JNIEnv *jni) {
  if (abandoned_field)
    waits_abandon((uint64_t)(*jni)->GetStaticLongField(jni, probes_class, abandoned_field));
}
