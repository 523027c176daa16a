// Where another Java thread's stack lies. For the background thread.
#ifndef DUNLIN_AGENT_HOTSPOT_THREAD_STACK_H
#define DUNLIN_AGENT_HOTSPOT_THREAD_STACK_H

#include <jni.h>
#include <stdint.h>

struct thread_stack {
  uintptr_t low, high;
};

// Empty when unknown, and when `jni` no longer belongs to the thread `tid`.
struct thread_stack thread_stack_of(JNIEnv *jni, uint32_t tid);

#endif
