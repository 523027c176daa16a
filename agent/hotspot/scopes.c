#include "agent/hotspot/scopes.h"

#include <stdatomic.h>

#include "agent/hotspot/code_cache.h"
#include "agent/hotspot/compressed_stream.h"
#include "agent/hotspot/method_details.h"
#include "agent/hotspot/method_identity.h"
#include "agent/os/safe_read.h"

enum { C2_LEVEL = 4, MAX_PC_DESCS = 1 << 20, MAX_SCOPELESS_RUN = 8 };

// The tables of one compiled method.
struct debug_info {
  uintptr_t code_begin;
  uintptr_t pcs;
  size_t pc_count;
  uintptr_t scopes;
  uintptr_t metadata;
};

// Until JDK 20, code lingers for a while in states that no longer keep its classes alive.
static bool keeps_its_classes(uintptr_t blob) {
  int not_entrant = layout.release == 8 ? 1 : 2;
  return (int8_t)safe_read_u8(blob + layout.nmethod.state) <= not_entrant;
}

// The compiled method that `word` was captured in, or 0.
static uintptr_t living_blob(uint64_t word) {
  struct code code;
  uintptr_t pc = code_word_pc(word);
  bool same = code_find(pc, &code) && code.is_method &&
              code_word(raw_tag_of(word), code.compile_id, pc) == word;
  return same && keeps_its_classes(code.blob) ? code.blob : 0;
}

static uintptr_t metadata_of(uintptr_t blob) {
  if (layout.nmethod.metadata_offset == VM_ABSENT) {
    return safe_read_u64(blob + layout.blob.mutable_data) +
           safe_read_u32(blob + layout.blob.relocation_size);
  }
  if (layout.nmethod.immutable_data != VM_ABSENT) {
    return blob + safe_read_u32(blob + layout.blob.data_offset) +
           safe_read_u16(blob + layout.nmethod.metadata_offset);
  }
  return blob + safe_read_u32(blob + layout.nmethod.metadata_offset);
}

static struct debug_info debug_info_of(uintptr_t blob) {
  bool tables_apart = layout.nmethod.immutable_data != VM_ABSENT;
  uintptr_t tables = tables_apart ? safe_read_u64(blob + layout.nmethod.immutable_data) : blob;
  uint32_t pcs = safe_read_u32(blob + layout.nmethod.pcs_offset);
  size_t pc_count =
      (safe_read_u32(blob + layout.nmethod.pcs_end_offset) - pcs) / layout.pc_desc.size;
  return (struct debug_info){
      .code_begin = layout.blob.code_offset != VM_ABSENT
                        ? blob + safe_read_u32(blob + layout.blob.code_offset)
                        : safe_read_u64(blob + layout.blob.code_begin),
      .pcs = tables + pcs,
      .pc_count = pc_count < MAX_PC_DESCS ? pc_count : 0,
      .scopes = layout.nmethod.scopes_begin != VM_ABSENT
                    ? safe_read_u64(blob + layout.nmethod.scopes_begin)
                    : tables + safe_read_u32(blob + layout.nmethod.scopes_offset),
      .metadata = metadata_of(blob),
  };
}

static int32_t pc_desc_field(const struct debug_info *info, size_t index, int field) {
  return (int32_t)safe_read_u32(info->pcs + index * layout.pc_desc.size + field);
}

// An entry describes the instructions that end at its address. A return address has an entry of
// its own; an interrupted thread has just finished the instruction before its pc. 0 for none.
static uint32_t innermost_scope(const struct debug_info *info, uintptr_t pc) {
  int32_t offset = (int32_t)(pc - info->code_begin);
  size_t low = 0;
  size_t high = info->pc_count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (pc_desc_field(info, middle, layout.pc_desc.pc_offset) < offset) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  for (size_t i = low; i < info->pc_count && i < low + MAX_SCOPELESS_RUN; i++) {
    uint32_t scope = (uint32_t)pc_desc_field(info, i, layout.pc_desc.scope);
    if (scope) return scope;
  }
  return 0;
}

static size_t read_inlined(uintptr_t blob, uintptr_t pc, struct scope *scopes) {
  struct debug_info info = debug_info_of(blob);
  size_t count = 0;
  for (uint32_t next = innermost_scope(&info, pc); next && count < MAX_SCOPES; count++) {
    uintptr_t position = info.scopes + next;
    next = compressed_read_unsigned(&position);
    size_t method_number = compressed_read_unsigned(&position);
    uint32_t bci_after = compressed_read_unsigned(&position);  // 0 is the method's entry
    scopes[count] = (struct scope){
        .method = safe_read_u64(info.metadata + (method_number - 1) * sizeof(uintptr_t)),
        .bci = (uint16_t)(bci_after ? bci_after - 1 : 0),
        .kind = FRAME_INLINED,
    };
  }
  return count;
}

static size_t compiled_scopes(uint64_t word, struct scope *scopes) {
  uintptr_t blob = living_blob(word);
  if (!blob) return 0;
  uintptr_t method = safe_read_u64(blob + layout.nmethod.method);
  bool is_native = method_is_native(method);
  bool in_body = raw_tag_of(word) == RAW_COMPILED && !is_native;
  size_t count = in_body ? read_inlined(blob, code_word_pc(word), scopes) : 0;
  if (count == 0) scopes[count++] = (struct scope){.method = method, .bci = RAW_NO_BCI};
  bool by_c2 = safe_read_u8(blob + layout.nmethod.level) == C2_LEVEL;
  enum frame_kind compiled = by_c2 ? FRAME_C2 : FRAME_C1;
  scopes[count - 1].kind = is_native ? FRAME_JAVA_NATIVE : compiled;
  return count;
}

size_t scopes_of(const uint64_t *words, struct scope scopes[MAX_SCOPES]) {
  if (raw_tag_of(words[0]) != RAW_INTERPRETED) return compiled_scopes(words[0], scopes);
  scopes->method = method_identified_by(words, &scopes->bci);
  if (!scopes->method) return 0;
  scopes->kind = method_is_native(scopes->method) ? FRAME_JAVA_NATIVE : FRAME_INTERPRETED;
  return 1;
}

bool scope_still_holds(const uint64_t *words, const struct scope *scope) {
  // Keeps the earlier reads before the check. The matching release is the JVM's own: it frees code
  // and metadata under a lock.
  atomic_thread_fence(memory_order_acquire);
  if (raw_tag_of(words[0]) != RAW_INTERPRETED) return living_blob(words[0]) != 0;
  uint16_t bci;
  return method_identified_by(words, &bci) == scope->method;
}
