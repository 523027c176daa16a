#include "agent/probes/boot_class.h"

#include "agent/probes/binder_file.inc"

static jclass binder_class;
static const struct boot_class *in_hand;

static jboolean JNICALL bind(JNIEnv *jni, jclass binder, jclass type) {
  (void)binder;
  return (*jni)->RegisterNatives(jni, type, in_hand->natives, in_hand->native_count) == JNI_OK;
}

static bool define(JNIEnv *jni, jclass *type, const char *name, const unsigned char *bytes,
                   size_t size) {
  if (*type) return true;
  jclass defined = (*jni)->DefineClass(jni, name, NULL, (const jbyte *)bytes, (jsize)size);
  *type = defined ? (*jni)->NewGlobalRef(jni, defined) : NULL;
  return *type != NULL;
}

static jmethodID find_binder(JNIEnv *jni) {
  static const char takes_class[] = "(Ljava/lang/Class;)Z";
  static const JNINativeMethod binding = {"bind", (char *)takes_class, bind};
  static jmethodID run;
  if (!run && define(jni, &binder_class, "dunlin/Binder", BINDER_FILE, sizeof BINDER_FILE) &&
      (*jni)->RegisterNatives(jni, binder_class, &binding, 1) == JNI_OK) {
    run = (*jni)->GetStaticMethodID(jni, binder_class, "run", takes_class);
  }
  return run;
}

bool boot_class_define(JNIEnv *jni, const struct boot_class *wanted, jclass *type) {
  if (!define(jni, type, wanted->name, wanted->file, wanted->file_size)) return false;
  jmethodID run = find_binder(jni);
  in_hand = wanted;
  bool is_bound = run && (*jni)->CallStaticBooleanMethod(jni, binder_class, run, *type);
  return !(*jni)->ExceptionCheck(jni) && is_bound;
}
