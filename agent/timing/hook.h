// Puts probes into classes as they are loaded or retransformed, by the plan in force. The hook runs
// on the loading thread. It waits only inside the JVM and the class's own loader.
#ifndef DUNLIN_AGENT_TIMING_HOOK_H
#define DUNLIN_AGENT_TIMING_HOOK_H

#include <jvmti.h>
#include <stdbool.h>

// For the background thread. The first call that succeeds connects to the JVM.
bool hook_set(JNIEnv *jni, bool on);

// Has the JVM pass the classes' original files through the hook, and load what comes out. All of
// them change or none. Any Java thread, after hook_set.
// `*reached` is how many the JVM had begun with. From one thread at a time.
bool hook_retransform(JNIEnv *jni, jint count, const jclass *classes, jint *reached);

#endif
