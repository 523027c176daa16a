// Whether a class loader's classes can call the probes. Nearly all pass `java.*` on to the boot
// loader, but a sandbox may not, and its classes would then throw NoClassDefFoundError.
#ifndef DUNLIN_AGENT_TIMING_LOADERS_H
#define DUNLIN_AGENT_TIMING_LOADERS_H

#include <jni.h>
#include <stdbool.h>

// Once, before the hook is on.
bool loaders_prepare(JNIEnv *jni);

// Any Java thread. Runs the loader's own code until it has said yes. The JVM remembers that, so a
// probe never has to ask.
bool loader_finds_probes(JNIEnv *jni, jobject loader);

#endif
