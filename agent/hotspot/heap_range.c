#include "agent/hotspot/heap_range.h"

#include "agent/hotspot/vm_structs.h"

// Addresses of the JVM's variables, or 0. JDK 21 has two ZGCs, and sets the mask of the one in use.
static struct {
  bool is_prepared;
  uintptr_t heap, offset_masks[2];
  intptr_t start_in_heap, words_in_heap;
} at;

static uintptr_t peek(uintptr_t address) {
  return address ? __atomic_load_n((const uintptr_t *)address, __ATOMIC_RELAXED) : 0;
}

static uintptr_t zgc_global(const char *instance_name, const char *member_name) {
  intptr_t instance = vm_field(instance_name), member = vm_field(member_name);
  uintptr_t globals = instance == VM_ABSENT || member == VM_ABSENT ? 0 : peek(instance);
  return globals ? peek(globals + member) : 0;
}

void heap_range_prepare(void) {
  if (at.is_prepared) return;
  at.is_prepared = true;
  at.offset_masks[0] =
      zgc_global("ZGlobalsForVMStructs::_instance_p", "ZGlobalsForVMStructs::_ZAddressOffsetMask");
  at.offset_masks[1] =
      zgc_global("XGlobalsForVMStructs::_instance_p", "XGlobalsForVMStructs::_XAddressOffsetMask");
  intptr_t heap = vm_field("Universe::_collectedHeap");
  intptr_t reserved = vm_field("CollectedHeap::_reserved");
  intptr_t start = vm_field("MemRegion::_start"), words = vm_field("MemRegion::_word_size");
  if (heap == VM_ABSENT || reserved == VM_ABSENT || start == VM_ABSENT || words == VM_ABSENT)
    return;
  at.heap = heap;
  at.start_in_heap = reserved + start;
  at.words_in_heap = reserved + words;
}

struct heap_range heap_range(void) {
  // A view is as long as the mask allows, and starts at 1, 2 or 4 times that length.
  uintptr_t mask = peek(at.offset_masks[0]) | peek(at.offset_masks[1]);
  if (mask) return (struct heap_range){mask + 1, 5 * (mask + 1)};
  uintptr_t heap = peek(at.heap);
  uintptr_t start = heap ? peek(heap + at.start_in_heap) : 0;
  if (!start) return (struct heap_range){0};
  return (struct heap_range){start, start + peek(heap + at.words_in_heap) * sizeof(uintptr_t)};
}
