// Finds the method that is creating an exception: the first below the exception's own constructors
// that is no go-between.
//
// A site names its method by identity, so it outlasts the compiled code that it was found in.
//
// Invariant: a remembered site is taken only if its check word fits it and the stack in hand, so a
// torn one is a miss. Progress: no lock but the JVM's own.
// Callers: site_find from the probe, inside the gate; site_frame from the background thread.
#ifndef DUNLIN_AGENT_COUNTERS_SITE_H
#define DUNLIN_AGENT_COUNTERS_SITE_H

#include <jni.h>

#include "agent/base/text.h"
#include "agent/stack/raw_stack.h"

// One raw frame, or a mark. All zero for none.
struct creation_site {
  uint64_t words[RAW_WORDS_PER_FRAME];
};

static inline bool site_is_given(struct creation_site site) {
  return site.words[1] != 0;
}

// `type` is the exception's class, as in `java/io/IOException`.
struct creation_site site_find(JNIEnv *jni, struct text type);

uint32_t site_frame(struct creation_site site);

#endif
