// What can be learned about a JVM from outside, without disturbing it.
#ifndef DUNLIN_TOOLS_DUNLIN_LIVE_JVMS_H
#define DUNLIN_TOOLS_DUNLIN_LIVE_JVMS_H

#include "tools/dunlin/live/launch.h"
#include "tools/dunlin/live/process.h"

enum jvm_kind { JVM_NONE, JVM_HOTSPOT, JVM_OPENJ9 };

struct jvm {
  enum jvm_kind kind;
  char library[PATH_MAX];   // libjvm.so, as the process sees it
  char counters[PATH_MAX];  // the file that jps reads; empty when there is none
};

void jvm_identify(struct jvm *jvm, const struct process *process);

// Such as `21.0.4`. Empty when the JDK does not say.
struct phrase jvm_version(const struct jvm *jvm, const struct process *process);

bool jvm_is_jdk_8(const struct jvm *jvm);

void jvm_read_launch(const struct jvm *jvm, const struct process *process, struct launch *launch);

#endif
