#include "agent/hotspot/frame_sizes.h"

#include <stdatomic.h>

#include "agent/os/clock.h"

// An entry holds, from the top: what of the key its place does not tell, the frame size in units of
// the stack's alignment, and the compile id.
enum { INDEX_BITS = 12, SIZE_BITS = 16, ID_BITS = 28, SIZE_UNIT = 16 };
static const int64_t QUIET_TIME = 5 * SECOND;

static _Atomic(uint64_t) entries[1 << INDEX_BITS];
static atomic_bool is_on = true;
static atomic_bool was_distrusted;
static int64_t off_until;

// Multiplying by an odd number mixes the offset and loses none of it.
static uint32_t key_of(uintptr_t pc) {
  return (uint32_t)(pc - layout.code_low) * 0x9e3779b1U;
}

static _Atomic(uint64_t) *entry_of(uint32_t key) {
  return &entries[key >> (32 - INDEX_BITS)];
}

static uint64_t tag_of(uint32_t key) {
  return (uint64_t)key << (SIZE_BITS + ID_BITS);
}

bool frame_sizes_get(uintptr_t pc, struct code *code) {
  if (!atomic_load_explicit(&is_on, memory_order_relaxed)) return false;
  uint32_t key = key_of(pc);
  uint64_t entry = atomic_load_explicit(entry_of(key), memory_order_relaxed) ^ tag_of(key);
  if (entry >> (SIZE_BITS + ID_BITS) || !(entry >> ID_BITS)) return false;
  code->frame_size = (uint32_t)(entry >> ID_BITS) * SIZE_UNIT;
  code->compile_id = entry & ((1 << ID_BITS) - 1);
  code->is_method = true;
  return true;
}

void frame_sizes_put(uintptr_t pc, const struct code *code) {
  uint64_t size = code->frame_size / SIZE_UNIT;
  if (code->frame_size % SIZE_UNIT || size >> SIZE_BITS || code->compile_id >> ID_BITS) return;
  uint32_t key = key_of(pc);
  atomic_store_explicit(entry_of(key), tag_of(key) | size << ID_BITS | code->compile_id,
                        memory_order_relaxed);
}

void frame_sizes_distrust(void) {
  atomic_store_explicit(&is_on, false, memory_order_relaxed);
  atomic_store_explicit(&was_distrusted, true, memory_order_relaxed);
}

void frame_sizes_maintain(int64_t now) {
  if (atomic_exchange_explicit(&was_distrusted, false, memory_order_relaxed)) {
    off_until = now + QUIET_TIME;
  }
  if (!off_until || now < off_until) return;
  off_until = 0;
  for (size_t i = 0; i < 1 << INDEX_BITS; i++) {
    atomic_store_explicit(&entries[i], 0, memory_order_relaxed);
  }
  atomic_store_explicit(&is_on, true, memory_order_relaxed);
}
