// The calling thread's innermost Java frame, in a fraction of a walk's time.
//
// Invariant: a remembered stub is one word that holds its own key. Progress: wait-free.
// Callers: a JVMTI callback or a native method, after hotspot_start has succeeded.
#ifndef DUNLIN_AGENT_HOTSPOT_INNERMOST_H
#define DUNLIN_AGENT_HOTSPOT_INNERMOST_H

#include <jni.h>

#include "agent/stack/raw_stack.h"

// Gives the number of words. 0 when it takes a walk, after which it mostly does not.
size_t innermost_frame(JNIEnv *jni, uint64_t words[RAW_WORDS_PER_FRAME]);

#endif
