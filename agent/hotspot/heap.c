#include "agent/hotspot/heap.h"

#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/os/safe_read.h"

// Offsets, or 0 when unknown.
static struct {
  intptr_t klass_in_mirror, mirror_in_klass;
  intptr_t allocated, buffer_start, buffer_top;
} at;

void heap_learn_layout(void) {
  intptr_t klass_offset = vm_field("java_lang_Class::_klass_offset");
  intptr_t mirror = vm_field("Klass::_java_mirror");
  if (klass_offset != VM_ABSENT && mirror != VM_ABSENT) {
    at.klass_in_mirror = safe_read_u32(klass_offset);
    at.mirror_in_klass = mirror;
  }
  intptr_t allocated = vm_field("Thread::_allocated_bytes");
  intptr_t buffer = vm_field("Thread::_tlab");
  intptr_t start = vm_field("ThreadLocalAllocBuffer::_start");
  intptr_t top = vm_field("ThreadLocalAllocBuffer::_top");
  if (allocated == VM_ABSENT || buffer == VM_ABSENT || start == VM_ABSENT || top == VM_ABSENT)
    return;
  at.allocated = allocated;
  // Without buffers, JDK 11 leaves these two uninitialised.
  at.buffer_start = buffer + start;
  at.buffer_top = buffer + (vm_flag_is_on("UseTLAB") ? top : start);
}

static uintptr_t peek(uintptr_t address) {
  return __atomic_load_n((const uintptr_t *)address, __ATOMIC_ACQUIRE);
}

// The java.lang.Class may be moving, so its Klass counts only if that points back to it.
static uintptr_t klass_of(jclass type) {
  uintptr_t mirror = at.klass_in_mirror ? peek((uintptr_t)type) : 0;
  uintptr_t klass = mirror ? safe_read_u64(mirror + at.klass_in_mirror) : 0;
  uintptr_t handle = klass ? safe_read_u64(klass + at.mirror_in_klass) : 0;
  return handle && safe_read_u64(handle) == mirror && peek((uintptr_t)type) == mirror ? klass : 0;
}

struct text heap_class_name(jclass type) {
  uintptr_t klass = klass_of(type);
  if (!klass) return (struct text){0};
  uintptr_t symbol = peek(klass + layout.klass.name);
  return (struct text){(const char *)(symbol + layout.symbol.body),
                       *(const uint16_t *)(symbol + layout.symbol.length)};
}

size_t heap_class_signature(jclass type, char *into, size_t room) {
  uintptr_t klass = klass_of(type);
  if (!klass) return 0;
  uintptr_t symbol = safe_read_u64(klass + layout.klass.name);
  uintptr_t name = symbol + layout.symbol.body;
  size_t size = safe_read_u16(symbol + layout.symbol.length);
  if (!size || size + 2 > room) return 0;
  // An array's name is a signature already.
  if (safe_read_u8(name) == '[') return safe_read_bytes(into, name, size) ? size : 0;
  into[0] = 'L';
  into[size + 1] = ';';
  return safe_read_bytes(into + 1, name, size) ? size + 2 : 0;
}

int64_t heap_allocated_by(uintptr_t java_thread) {
  if (!at.allocated || !java_thread) return -1;
  return (int64_t)(safe_read_u64(java_thread + at.allocated) +
                   safe_read_u64(java_thread + at.buffer_top) -
                   safe_read_u64(java_thread + at.buffer_start));
}

int64_t heap_allocated_here(JNIEnv *jni) {
  if (!at.allocated) return -1;
  uintptr_t self = java_thread_of_jni(jni);
  return (int64_t)(peek(self + at.allocated) + peek(self + at.buffer_top) -
                   peek(self + at.buffer_start));
}
