// Tells whether an object has been collected, and does not keep it alive. For any Java thread.
//
// It is mostly a weak reference. But G1 does not free a humongous array in a young collection while
// one points to it, so those are known by their place instead.
#ifndef DUNLIN_AGENT_ALLOC_TETHER_H
#define DUNLIN_AGENT_ALLOC_TETHER_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint64_t tether;  // 0 for none

tether tether_make(JNIEnv *jni, jobject object, uint64_t size);
bool tether_is_cut(JNIEnv *jni, tether to_object);
void tether_release(JNIEnv *jni, tether to_object);

#endif
