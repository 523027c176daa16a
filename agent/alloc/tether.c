#include "agent/alloc/tether.h"

#include "agent/hotspot/humongous.h"
#include "agent/jvm/jvm.h"

static const tether BY_PLACE = (tether)1 << 63;

tether tether_make(JNIEnv *jni, jobject object, uint64_t size) {
  jint hash;
  bool is_humongous = size >= SMALLEST_HUMONGOUS && humongous_is(object) &&
                      (*jvmti)->GetObjectHashCode(jvmti, object, &hash) == JVMTI_ERROR_NONE;
  uint64_t identity = is_humongous ? humongous_identity(object) : 0;
  return identity ? identity | BY_PLACE : (uintptr_t)(*jni)->NewWeakGlobalRef(jni, object);
}

bool tether_is_cut(JNIEnv *jni, tether to_object) {
  if (to_object & BY_PLACE) return humongous_is_gone(to_object & ~BY_PLACE);
  return (*jni)->IsSameObject(jni, (jweak)to_object, NULL);
}

void tether_release(JNIEnv *jni, tether to_object) {
  if (!(to_object & BY_PLACE)) (*jni)->DeleteWeakGlobalRef(jni, (jweak)to_object);
}
