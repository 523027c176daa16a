#include "agent/timing/loaders.h"

static jclass class_class;
static jmethodID for_name;
static jstring probes_name;

// The loaders that this thread is asking. One may define a class of its own meanwhile.
static _Thread_local const struct question {
  jobject loader;
  const struct question *outer;
} * asking;

bool loaders_prepare(JNIEnv *jni) {
  if (probes_name) return true;
  jclass type = (*jni)->FindClass(jni, "java/lang/Class");
  for_name = type ? (*jni)->GetStaticMethodID(
                        jni, type, "forName",
                        "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;")
                  : NULL;
  jstring name = for_name ? (*jni)->NewStringUTF(jni, "java.lang.DunlinProbes") : NULL;
  (*jni)->ExceptionClear(jni);
  class_class = name ? (*jni)->NewGlobalRef(jni, type) : NULL;
  probes_name = class_class ? (*jni)->NewGlobalRef(jni, name) : NULL;
  return probes_name != NULL;
}

bool loader_finds_probes(JNIEnv *jni, jobject loader) {
  if (!loader) return true;
  for (const struct question *open = asking; open; open = open->outer) {
    if ((*jni)->IsSameObject(jni, open->loader, loader)) return false;
  }
  struct question question = {loader, asking};
  asking = &question;
  jobject found =
      (*jni)->CallStaticObjectMethod(jni, class_class, for_name, probes_name, JNI_FALSE, loader);
  bool has_thrown = (*jni)->ExceptionCheck(jni);
  (*jni)->ExceptionClear(jni);
  asking = question.outer;
  return found && !has_thrown;
}
