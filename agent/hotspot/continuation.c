#include "agent/hotspot/continuation.h"

#include <stdatomic.h>

#include "agent/hotspot/frame_x86_64.h"
#include "agent/hotspot/method_identity.h"
#include "agent/os/safe_read.h"

enum state { UNWANTED, WANTED, READY, UNAVAILABLE };
static _Atomic(enum state) state;

static struct {
  bool compressed, coloured;
  uintptr_t base;
  uint32_t shift;
} references;

static struct { uintptr_t continuation, tail, parent, sp, bottom, frames; } offsets;

// Generational ZGC keeps an address above its colour, whose highest bit, one of bits 12 to 15,
// says where the address starts.
static uintptr_t uncoloured(uint64_t pointer) {
  enum { FIRST_REMAP_BIT = 12 };
  if (!references.coloured) return pointer;
  unsigned remap = (pointer >> FIRST_REMAP_BIT) & 0xf;
  return remap ? pointer >> (FIRST_REMAP_BIT + 1 + __builtin_ctz(remap)) : 0;
}

static uintptr_t read_reference(uintptr_t object, uintptr_t offset) {
  if (!object) return 0;
  if (!references.compressed) return uncoloured(safe_read_u64(object + offset));
  uintptr_t narrow = safe_read_u32(object + offset);
  return narrow ? references.base + (narrow << references.shift) : 0;
}

// In a chunk, an interpreted frame's links are counts of words from `from`.
static uintptr_t read_link(uintptr_t from, intptr_t slot) {
  return from + safe_read_u64(from + slot) * WORD;
}

// `sp` is just above the frame's return address; `own_sp` is where the frame itself starts.
struct frozen_frame {
  uintptr_t sp, own_sp;
};

static enum walk_result step_interpreted(struct walk *walk, struct frozen_frame *frame,
                                         uintptr_t end) {
  uintptr_t fp = read_link(frame->sp - FRAME_CALLER_SP, FRAME_SAVED_FP);
  if (fp < frame->sp || fp >= end) return WALK_SUSPENDED;
  bool is_last = read_link(fp, interpreter_locals_slot()) + WORD >= end;
  frame->sp = is_last ? end : fp + FRAME_CALLER_SP;
  frame->own_sp = read_link(fp, INTERPRETER_CALLER_SP);
  return walk_push_interpreted(walk, safe_read_u64(fp + INTERPRETER_METHOD),
                               safe_read_u64(fp + interpreter_bcp_slot()));
}

static enum walk_result step_compiled(struct walk *walk, struct frozen_frame *frame, uintptr_t pc) {
  struct code code;
  if (!code_find(pc, &code) || !code.frame_size) return WALK_SUSPENDED;
  enum walk_result result = walk_push_waiting(walk, &code, pc, frame->own_sp);
  frame->sp = frame->own_sp = frame->own_sp + code.frame_size;
  return result;
}

static enum walk_result walk_chunk(struct walk *walk, uintptr_t chunk) {
  uintptr_t sp = chunk + offsets.frames + (uintptr_t)safe_read_u32(chunk + offsets.sp) * WORD;
  uintptr_t end = chunk + offsets.frames + (uintptr_t)safe_read_u32(chunk + offsets.bottom) * WORD;
  struct frozen_frame frame = {sp, sp};
  enum walk_result result = WALK_ON;
  while (result == WALK_ON && frame.sp + FRAME_CALLER_SP < end) {
    if (--walk->steps_left < 0) return WALK_SUSPENDED;
    uintptr_t pc = safe_read_u64(frame.sp - WORD);
    result = interpreter_holds(pc) ? step_interpreted(walk, &frame, end)
                                   : step_compiled(walk, &frame, pc);
  }
  return result;
}

enum walk_result continuation_walk(struct walk *walk) {
  // Acquire: pairs with the release in continuation_load.
  enum state seen = atomic_load_explicit(&state, memory_order_acquire);
  if (seen == UNWANTED) atomic_compare_exchange_strong(&state, &seen, WANTED);
  if (seen != READY || !walk->thread) return WALK_SUSPENDED;

  uintptr_t handle = safe_read_u64(walk->thread + layout.thread.virtual_thread);
  uintptr_t continuation = read_reference(uncoloured(safe_read_u64(handle)), offsets.continuation);
  size_t size_before = walk->stack.size;
  for (uintptr_t chunk = read_reference(continuation, offsets.tail); chunk;
       chunk = read_reference(chunk, offsets.parent)) {
    enum walk_result result = --walk->steps_left < 0 ? WALK_SUSPENDED : walk_chunk(walk, chunk);
    if (result != WALK_ON) return result;
  }
  return walk->stack.size > size_before ? WALK_ROOT : WALK_SUSPENDED;
}

bool continuation_wants_load(void) {
  return atomic_load_explicit(&state, memory_order_relaxed) == WANTED;
}

// HotSpot's id of an instance field is its offset above two tag bits. 0 when there is none.
static uintptr_t field_offset(JNIEnv *jni, const char *holder, const char *name, const char *type) {
  jclass found = (*jni)->FindClass(jni, holder);
  jfieldID field = found ? (*jni)->GetFieldID(jni, found, name, type) : NULL;
  (*jni)->ExceptionClear(jni);
  return (uintptr_t)field >> 2;
}

// A chunk's frames follow its fields, some of which Java cannot see.
static uintptr_t chunk_header_size(JNIEnv *jni, const char *chunk) {
  jclass found = (*jni)->FindClass(jni, chunk);
  jmethodID method = found ? (*jni)->GetMethodID(jni, found, "<init>", "()V") : NULL;
  (*jni)->ExceptionClear(jni);
  uintptr_t klass = method_parts_of(safe_read_u64((uintptr_t)method)).klass;
  return klass ? safe_read_u32(klass + vm_field("Klass::_layout_helper")) / WORD * WORD : 0;
}

void continuation_load(JNIEnv *jni) {
  static const char chunk[] = "jdk/internal/vm/StackChunk";
  static const char chunk_type[] = "Ljdk/internal/vm/StackChunk;";
  offsets.continuation =
      field_offset(jni, "java/lang/VirtualThread", "cont", "Ljdk/internal/vm/Continuation;");
  offsets.tail = field_offset(jni, "jdk/internal/vm/Continuation", "tail", chunk_type);
  offsets.parent = field_offset(jni, chunk, "parent", chunk_type);
  offsets.sp = field_offset(jni, chunk, "sp", "I");
  offsets.bottom = field_offset(jni, chunk, "bottom", "I");
  offsets.frames = chunk_header_size(jni, chunk);

  references.compressed = vm_flag_is_on("UseCompressedOops");
  references.coloured =
      vm_flag_is_on("UseZGC") && (!vm_flag("ZGenerational") || vm_flag_is_on("ZGenerational"));
  references.base =
      safe_read_u64(vm_field("CompressedOops::_base CompressedOops::_narrow_oop._base"));
  references.shift =
      safe_read_u32(vm_field("CompressedOops::_shift CompressedOops::_narrow_oop._shift"));

  bool found = offsets.continuation && offsets.tail && offsets.parent && offsets.sp &&
               offsets.bottom && offsets.frames && layout.thread.virtual_thread != VM_ABSENT;
  // Release: pairs with the acquire in continuation_walk.
  atomic_store_explicit(&state, found ? READY : UNAVAILABLE, memory_order_release);
}
