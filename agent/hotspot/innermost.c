#include "agent/hotspot/innermost.h"

#include <stdatomic.h>

#include "agent/hotspot/frame_sizes.h"
#include "agent/hotspot/frame_x86_64.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/method_identity.h"
#include "agent/os/safe_read.h"

enum { STUB_BITS = 6, SIZE_BITS = 16 };

// The few stubs through which compiled code enters the JVM: a return address above a frame size.
static _Atomic(uint64_t) stubs[1 << STUB_BITS];

static _Atomic(uint64_t) *place_of(uintptr_t pc) {
  return &stubs[pc * 0x9e3779b97f4a7c15U >> (64 - STUB_BITS)];
}

// The thread's anchor and the frame that it names are in order while it is in native code.
static uintptr_t word_at(uintptr_t address) {
  return *(const uintptr_t *)address;
}

static void remember_if_stub(uintptr_t pc) {
  struct code code;
  if (code_find(pc, &code) && !code.is_method && code.frame_size &&
      code.frame_size >> SIZE_BITS == 0) {
    atomic_store_explicit(place_of(pc), pc << SIZE_BITS | code.frame_size, memory_order_relaxed);
  }
}

size_t innermost_frame(JNIEnv *jni, uint64_t words[RAW_WORDS_PER_FRAME]) {
  uintptr_t anchor = java_thread_of_jni(jni) + layout.thread.anchor;
  uintptr_t sp = word_at(anchor + layout.anchor.sp);
  if (!sp) return 0;
  uintptr_t pc = word_at(anchor + layout.anchor.pc);
  if (!pc) pc = word_at(sp - WORD);
  if (interpreter_holds(pc)) {
    uintptr_t fp = word_at(anchor + layout.anchor.fp);
    words[0] = raw_pointer_word(RAW_INTERPRETED, safe_read_u64(fp + INTERPRETER_METHOD), 0);
    words[1] = raw_word(RAW_METHOD_CHECK, safe_read_u64(fp + interpreter_bcp_slot()));
    method_identify_all(words, RAW_WORDS_PER_FRAME);
    return raw_tag_of(words[0]) == RAW_INTERPRETED ? RAW_WORDS_PER_FRAME : 0;
  }
  uint64_t stub = atomic_load_explicit(place_of(pc), memory_order_relaxed);
  bool is_in_stub = stub >> SIZE_BITS == pc;
  if (is_in_stub) pc = safe_read_u64(sp + (uint16_t)stub - WORD);
  struct code code;
  if (code_cache_holds(pc) && frame_sizes_get(pc, &code)) {
    words[0] = code_word(RAW_COMPILED, code.compile_id, pc);
    return 1;
  }
  if (!is_in_stub) remember_if_stub(pc);
  return 0;
}
