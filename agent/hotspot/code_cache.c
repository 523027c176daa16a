#include "agent/hotspot/code_cache.h"

#include <string.h>

#include "agent/os/safe_read.h"

// A segment's byte in the map is the distance back toward its block's first segment.
enum { FREE_SEGMENT = 0xff, MAX_SEGMENT_HOPS = 4096, MAX_FRAME_WORDS = 1 << 17 };

static uintptr_t block_in(const struct code_heap *heap, uintptr_t pc) {
  size_t segment = (pc - heap->low) >> heap->segment_shift;
  for (int hops = 0; hops < MAX_SEGMENT_HOPS; hops++) {
    uint8_t back = safe_read_u8(heap->segment_map + segment);
    if (back == 0) return heap->low + (segment << heap->segment_shift);
    if (back == FREE_SEGMENT || back > segment) break;
    segment -= back;
  }
  return 0;
}

static uintptr_t blob_holding(uintptr_t pc) {
  for (int i = 0; i < layout.heap_count; i++) {
    if (pc < layout.heaps[i].low || pc >= layout.heaps[i].high) continue;
    uintptr_t block = block_in(&layout.heaps[i], pc);
    if (!block || safe_read_u8(block + layout.heap_block.used) != 1) return 0;
    uintptr_t blob = block + layout.heap_block.size;
    return pc - blob < safe_read_u32(blob + layout.blob.size) ? blob : 0;
  }
  return 0;
}

static bool is_method(uintptr_t blob) {
  uint64_t name = safe_read_u64(safe_read_u64(blob + layout.blob.name));
  return memcmp(&name, "nmethod", sizeof name) == 0 ||
         memcmp(&name, "native nmethod", sizeof name) == 0;
}

bool code_find(uintptr_t pc, struct code *code) {
  uintptr_t blob = blob_holding(pc);
  if (!blob) return false;
  __builtin_prefetch((const void *)(blob + layout.nmethod.compile_id));
  uint32_t frame_words = safe_read_u32(blob + layout.blob.frame_size);
  code->blob = blob;
  code->frame_size = frame_words < MAX_FRAME_WORDS ? frame_words * sizeof(uintptr_t) : 0;
  code->is_method = is_method(blob);
  code->compile_id = code->is_method ? safe_read_u32(blob + layout.nmethod.compile_id) : 0;
  return true;
}

bool code_is_deopt_handler(const struct code *code, uintptr_t pc) {
  uintptr_t blob = code->blob;
  if (layout.nmethod.deopt_begin != VM_ABSENT) {
    return pc == safe_read_u64(blob + layout.nmethod.deopt_begin) ||
           pc == safe_read_u64(blob + layout.nmethod.deopt_mh_begin);
  }
  return pc - blob == safe_read_u32(blob + layout.nmethod.deopt_offset) ||
         pc - blob == safe_read_u32(blob + layout.nmethod.deopt_mh_offset);
}

uintptr_t code_original_pc(const struct code *code, uintptr_t sp) {
  return safe_read_u64(sp + safe_read_u32(code->blob + layout.nmethod.original_pc));
}
