// Gives the boot loader a class of the agent's, with its native methods bound. For one Java thread
// of the agent's at a time.
#ifndef DUNLIN_AGENT_PROBES_BOOT_CLASS_H
#define DUNLIN_AGENT_PROBES_BOOT_CLASS_H

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>

struct boot_class {
  const char *name;
  const unsigned char *file;
  size_t file_size;
  const JNINativeMethod *natives;
  jint native_count;
};

// A class can be defined only once, so `*type` keeps it through later failures. A failure may leave
// an exception pending.
bool boot_class_define(JNIEnv *jni, const struct boot_class *wanted, jclass *type);

#endif
