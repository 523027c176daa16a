#include "agent/hotspot/thread_stack.h"

#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/os/safe_read.h"

enum { LARGEST_STACK = 1 << 30 };

struct thread_stack thread_stack_of(JNIEnv *jni, uint32_t tid) {
  static intptr_t size_field;
  if (!size_field) size_field = vm_field("Thread::_stack_size JavaThread::_stack_size");
  if (size_field == VM_ABSENT || layout.thread.stack_base <= 0) return (struct thread_stack){0};
  uintptr_t thread = java_thread_of_jni(jni);
  uintptr_t base = safe_read_u64(thread + layout.thread.stack_base);
  uintptr_t size = safe_read_u64(thread + size_field);
  uintptr_t os_thread = safe_read_u64(thread + layout.thread.os_thread);
  if (safe_read_u32(os_thread + layout.os_thread_id) != tid || size > LARGEST_STACK || size > base)
    return (struct thread_stack){0};
  return (struct thread_stack){base - size, base};
}
