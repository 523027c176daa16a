#include "agent/hotspot/layout.h"

#include <stddef.h>

#include "agent/os/safe_read.h"

// Later releases are refused: a wrong guess about what is not exported could misname frames.
enum { OLDEST_RELEASE = 8, NEWEST_RELEASE = 25 };

struct layout layout;

enum need { FIELD, OPTIONAL_FIELD, TYPE_SIZE };

static const struct {
  int *into;
  enum need need;
  const char *names;
} members[] = {
    {&layout.thread.anchor, FIELD, "JavaThread::_anchor"},
    {&layout.thread.state, FIELD, "JavaThread::_thread_state"},
    {&layout.thread.stack_base, FIELD, "JavaThread::_stack_base Thread::_stack_base"},
    {&layout.thread.os_thread, FIELD, "JavaThread::_osthread Thread::_osthread"},
    {&layout.thread.virtual_thread, OPTIONAL_FIELD, "JavaThread::_vthread"},
    {&layout.thread.terminated, OPTIONAL_FIELD, "JavaThread::_terminated"},
    {&layout.thread.pending_monitor, OPTIONAL_FIELD,
     "JavaThread::_current_pending_monitor Thread::_current_pending_monitor"},
    {&layout.os_thread_id, FIELD, "OSThread::_thread_id"},
    {&layout.anchor.sp, FIELD, "JavaFrameAnchor::_last_Java_sp"},
    {&layout.anchor.pc, FIELD, "JavaFrameAnchor::_last_Java_pc"},
    {&layout.anchor.fp, FIELD, "JavaFrameAnchor::_last_Java_fp"},
    {&layout.anchor.in_call_wrapper, FIELD, "JavaCallWrapper::_anchor"},
    {&layout.heap_block.used, FIELD, "HeapBlock::Header::_used"},
    {&layout.heap_block.size, TYPE_SIZE, "HeapBlock"},
    {&layout.blob.name, FIELD, "CodeBlob::_name"},
    {&layout.blob.frame_size, FIELD, "CodeBlob::_frame_size"},
    {&layout.blob.size, FIELD, "CodeBlob::_size"},
    {&layout.blob.code_offset, OPTIONAL_FIELD, "CodeBlob::_code_offset"},
    {&layout.blob.code_begin, OPTIONAL_FIELD, "CodeBlob::_code_begin"},
    {&layout.blob.data_offset, FIELD, "CodeBlob::_data_offset"},
    {&layout.blob.mutable_data, OPTIONAL_FIELD, "CodeBlob::_mutable_data"},
    {&layout.blob.relocation_size, OPTIONAL_FIELD, "CodeBlob::_relocation_size"},
    {&layout.nmethod.compile_id, FIELD, "nmethod::_compile_id"},
    {&layout.nmethod.deopt_offset, OPTIONAL_FIELD,
     "nmethod::_deopt_handler_offset nmethod::_deoptimize_offset"},
    {&layout.nmethod.deopt_mh_offset, OPTIONAL_FIELD,
     "nmethod::_deopt_mh_handler_offset nmethod::_deoptimize_mh_offset"},
    {&layout.nmethod.deopt_begin, OPTIONAL_FIELD, "CompiledMethod::_deopt_handler_begin"},
    {&layout.nmethod.deopt_mh_begin, OPTIONAL_FIELD, "CompiledMethod::_deopt_mh_handler_begin"},
    {&layout.nmethod.original_pc, FIELD, "nmethod::_orig_pc_offset"},
    {&layout.nmethod.method, FIELD, "nmethod::_method CompiledMethod::_method"},
    {&layout.nmethod.level, FIELD, "nmethod::_comp_level"},
    {&layout.nmethod.state, FIELD, "nmethod::_state"},
    {&layout.nmethod.immutable_data, OPTIONAL_FIELD, "nmethod::_immutable_data"},
    {&layout.nmethod.metadata_offset, OPTIONAL_FIELD, "nmethod::_metadata_offset"},
    {&layout.nmethod.pcs_offset, FIELD, "nmethod::_scopes_pcs_offset"},
    {&layout.nmethod.pcs_end_offset, FIELD,
     "nmethod::_dependencies_offset nmethod::_scopes_data_offset"},
    {&layout.nmethod.scopes_offset, OPTIONAL_FIELD, "nmethod::_scopes_data_offset"},
    {&layout.nmethod.scopes_begin, OPTIONAL_FIELD, "CompiledMethod::_scopes_data_begin"},
    {&layout.method.const_method, FIELD, "Method::_constMethod"},
    {&layout.method.access_flags, FIELD, "Method::_access_flags"},
    {&layout.const_method.size, TYPE_SIZE, "ConstMethod"},
    {&layout.const_method.constants, FIELD, "ConstMethod::_constants"},
    {&layout.const_method.code_size, FIELD, "ConstMethod::_code_size"},
    {&layout.const_method.name_index, FIELD, "ConstMethod::_name_index"},
    {&layout.const_method.signature_index, FIELD, "ConstMethod::_signature_index"},
    {&layout.const_method.number, FIELD, "ConstMethod::_method_idnum"},
    {&layout.const_method.flags, FIELD, "ConstMethod::_flags ConstMethod::_flags._flags"},
    {&layout.pool.size, TYPE_SIZE, "ConstantPool"},
    {&layout.pool.holder, FIELD, "ConstantPool::_pool_holder"},
    {&layout.pool.cache, FIELD, "ConstantPool::_cache"},
    {&layout.pool.source_file_index, OPTIONAL_FIELD, "ConstantPool::_source_file_name_index"},
    {&layout.klass.name, FIELD, "Klass::_name"},
    {&layout.klass.constants, FIELD, "InstanceKlass::_constants"},
    {&layout.klass.methods, FIELD, "InstanceKlass::_methods"},
    {&layout.klass.source_file_index, OPTIONAL_FIELD, "InstanceKlass::_source_file_name_index"},
    {&layout.symbol.length, FIELD, "Symbol::_length"},
    {&layout.symbol.body, FIELD, "Symbol::_body"},
    {&layout.symbol.hash, OPTIONAL_FIELD, "Symbol::_identity_hash"},
    {&layout.pc_desc.size, TYPE_SIZE, "PcDesc"},
    {&layout.pc_desc.pc_offset, FIELD, "PcDesc::_pc_offset"},
    {&layout.pc_desc.scope, FIELD, "PcDesc::_scope_decode_offset"},
};

static const char *missing;

static uintptr_t required(const char *names) {
  intptr_t found = vm_field(names);
  if (found == VM_ABSENT) missing = names;
  return (uintptr_t)found;
}

static void add_heap(uintptr_t heap) {
  uintptr_t memory = heap + required("CodeHeap::_memory");
  uintptr_t segment_map = heap + required("CodeHeap::_segmap");
  struct code_heap added = {
      .low = safe_read_u64(memory + required("VirtualSpace::_low_boundary")),
      .high = safe_read_u64(memory + required("VirtualSpace::_high_boundary")),
      .segment_map = safe_read_u64(segment_map + required("VirtualSpace::_low_boundary")),
      .segment_shift = (int)safe_read_u32(heap + required("CodeHeap::_log2_segment_size")),
  };
  if (!layout.heap_count || added.low < layout.code_low) layout.code_low = added.low;
  if (added.high > layout.code_high) layout.code_high = added.high;
  layout.heaps[layout.heap_count++] = added;
}

static void load_code_heaps(void) {
  if (layout.release == 8) {
    add_heap(safe_read_u64(required("CodeCache::_heap")));
    return;
  }
  uintptr_t list = safe_read_u64(required("CodeCache::_heaps"));
  uintptr_t heaps = safe_read_u64(list + required("GrowableArray<int>::_data"));
  size_t count =
      safe_read_u32(list + required("GrowableArrayBase::_len GenericGrowableArray::_len"));
  for (size_t i = 0; i < count && i < MAX_CODE_HEAPS; i++) {
    add_heap(safe_read_u64(heaps + i * sizeof(uintptr_t)));
  }
}

static void load_generated_code(void) {
  uintptr_t queue = safe_read_u64(required("AbstractInterpreter::_code"));
  layout.interpreter_low = safe_read_u64(queue + required("StubQueue::_stub_buffer"));
  layout.interpreter_high =
      layout.interpreter_low + safe_read_u32(queue + required("StubQueue::_buffer_limit"));
  layout.call_stub_return = safe_read_u64(required("StubRoutines::_call_stub_return_address"));
  if (!missing &&
      (layout.call_stub_return < layout.code_low || layout.call_stub_return >= layout.code_high)) {
    missing = "the code cache";
  }
}

static void load_release(void) {
  layout.release = (int)safe_read_u32(required("Abstract_VM_Version::_vm_major_version"));
  // JDK 8's VM calls itself 25. Only later VMs have a security version.
  if (vm_field("Abstract_VM_Version::_vm_security_version") == VM_ABSENT) {
    layout.release = layout.release == 25 ? 8 : 0;
  }
  if (layout.release < OLDEST_RELEASE || layout.release > NEWEST_RELEASE) {
    missing = "the frame format of this release";
  }
}

const char *layout_load(void) {
  for (size_t i = 0; i < sizeof members / sizeof *members; i++) {
    const char *names = members[i].names;
    *members[i].into = (int)(members[i].need == TYPE_SIZE ? vm_type_size(names) : vm_field(names));
    if (*members[i].into == VM_ABSENT && members[i].need != OPTIONAL_FIELD) missing = names;
  }
  // From JDK 15 on, the hash is the upper half of a word that it shares with the reference count.
  if (layout.symbol.hash == VM_ABSENT) {
    layout.symbol.hash = (int)required("Symbol::_hash_and_refcount") + 2;
  }
  load_release();
  if (!missing) load_code_heaps();
  if (!missing) load_generated_code();
  return missing;
}
