#include <jni.h>

JNIEXPORT jobject JNICALL Java_Makers_byJni(JNIEnv *jni, jclass makers, jclass type) {
  (void)makers;
  return (*jni)->AllocObject(jni, type);
}
