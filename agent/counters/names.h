// Reads the names that counts go under, without allocating in the Java heap. For any Java thread.
#ifndef DUNLIN_AGENT_COUNTERS_NAMES_H
#define DUNLIN_AGENT_COUNTERS_NAMES_H

#include <jni.h>

#include "agent/base/text.h"

// `java/util/HashMap`, or empty for an array or on failure. `*held` is for jvm_free.
struct text name_of_class(jclass type, char **held);

// A class's field `String name`, or NULL when it has none.
jfieldID name_field_of(JNIEnv *jni, const char *type);

enum { LONGEST_NAME_IN_CHARS = 128, NAME_ROOM = 3 * LONGEST_NAME_IN_CHARS + 1 };

// These read as much as fits. Empty when the string, or `field`, is null.
struct text name_in_string(JNIEnv *jni, jstring name, char room[NAME_ROOM]);
struct text name_in_field(JNIEnv *jni, jobject object, jfieldID field, char room[NAME_ROOM]);

#endif
