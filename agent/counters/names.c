#include "agent/counters/names.h"

#include <sys/param.h>

#include "agent/hotspot/heap.h"
#include "agent/jvm/jvm.h"

struct text name_of_class(jclass type, char **held) {
  *held = NULL;
  struct text name = heap_class_name(type);
  if (name.size) return name.bytes[0] == '[' ? text_of("") : name;
  (*jvmti)->GetClassSignature(jvmti, type, held, NULL);
  return *held && **held == 'L' ? (struct text){*held + 1, strlen(*held) - 2} : text_of("");
}

jfieldID name_field_of(JNIEnv *jni, const char *type) {
  jclass holder = (*jni)->FindClass(jni, type);
  jfieldID field = holder ? (*jni)->GetFieldID(jni, holder, "name", "Ljava/lang/String;") : NULL;
  (*jni)->ExceptionClear(jni);
  return field;
}

struct text name_in_string(JNIEnv *jni, jstring name, char room[NAME_ROOM]) {
  memset(room, 0, NAME_ROOM);
  if (!name) return text_of(room);
  jsize length = (*jni)->GetStringLength(jni, name);
  (*jni)->GetStringUTFRegion(jni, name, 0, MIN(length, LONGEST_NAME_IN_CHARS), room);
  (*jni)->ExceptionCheck(jni);  // only for -Xcheck:jni
  return text_of(room);
}

struct text name_in_field(JNIEnv *jni, jobject object, jfieldID field, char room[NAME_ROOM]) {
  jstring string = field ? (*jni)->GetObjectField(jni, object, field) : NULL;
  struct text name = name_in_string(jni, string, room);
  (*jni)->DeleteLocalRef(jni, string);
  return name;
}
