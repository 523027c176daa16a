#include "agent/hotspot/frame_sizes.h"

#include <stdatomic.h>

#include "agent/os/safe_read.h"

enum { INDEX_BITS = 12, SIZE_UNIT = 16, BLOCK_UNIT = 64 };

union entry {
  uint64_t word;
  struct {
    uint64_t key : 32 - INDEX_BITS;  // what its place does not tell
    uint64_t frame_size : 10;
    uint64_t distance : 12;  // back to the code's heap block
    uint64_t compile_id : 22;
  };
};

static _Atomic(uint64_t) entries[1 << INDEX_BITS];

// Multiplying by an odd number mixes the offset and loses none of it.
static uint32_t key_of(uintptr_t pc) {
  return (uint32_t)(pc - layout.code_low) * 0x9e3779b1U;
}

static _Atomic(uint64_t) *place_of(uint32_t key) {
  return &entries[key >> (32 - INDEX_BITS)];
}

static uintptr_t block_in(union entry entry, uintptr_t pc) {
  return (pc / BLOCK_UNIT - entry.distance) * BLOCK_UNIT;
}

bool frame_sizes_get(uintptr_t pc, struct code *code) {
  uint32_t key = key_of(pc);
  union entry entry = {atomic_load_explicit(place_of(key), memory_order_relaxed)};
  if (!entry.frame_size || entry.key != (union entry){.key = key}.key) return false;
  uintptr_t block = block_in(entry, pc);
  code->blob = block + layout.heap_block.size;
  code->frame_size = entry.frame_size * SIZE_UNIT;
  code->compile_id = safe_read_u32(code->blob + layout.nmethod.compile_id);
  code->is_method = true;
  // Freed code may keep its header while new code takes the rest of its place.
  return safe_read_u8(block + layout.heap_block.used) == 1 &&
         entry.compile_id == (union entry){.compile_id = code->compile_id}.compile_id;
}

void frame_sizes_put(uintptr_t pc, const struct code *code) {
  uint32_t key = key_of(pc);
  uintptr_t block = code->blob - layout.heap_block.size;
  union entry entry = {
      .key = key,
      .frame_size = code->frame_size / SIZE_UNIT,
      .distance = pc / BLOCK_UNIT - block / BLOCK_UNIT,
      .compile_id = code->compile_id,
  };
  bool fits =
      (uint32_t)entry.frame_size * SIZE_UNIT == code->frame_size && block_in(entry, pc) == block;
  if (fits) atomic_store_explicit(place_of(key), entry.word, memory_order_relaxed);
}
