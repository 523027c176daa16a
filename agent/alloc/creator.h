// Finds the method that created an object: the innermost one, unless that only does the bidding of
// its caller, as `clone`, reflection and method handles do.
//
// Invariant: a remembered verdict is one word that holds its own key. Progress: no lock but the
// JVM's own. Callers: creator_capture from the allocation callback; the other from the background.
#ifndef DUNLIN_AGENT_ALLOC_CREATOR_H
#define DUNLIN_AGENT_ALLOC_CREATOR_H

#include <jni.h>

#include "agent/stack/raw_stack.h"

enum { CREATOR_FRAMES = 12, CREATOR_WORDS = (CREATOR_FRAMES + 2) * RAW_WORDS_PER_FRAME };

// Fills `words` with enough of the stack, and then MARK_CREATOR. Gives their number.
size_t creator_capture(JNIEnv *jni, uint64_t words[CREATOR_WORDS]);

// The context of that method alone.
uint32_t creator_context(const uint64_t *words, size_t size);

#endif
