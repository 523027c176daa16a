// Where this HotSpot keeps what the walker reads. Written once by layout_load, then read anywhere.
#ifndef DUNLIN_AGENT_HOTSPOT_LAYOUT_H
#define DUNLIN_AGENT_HOTSPOT_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/hotspot/vm_structs.h"

enum { MAX_CODE_HEAPS = 3 };

struct code_heap {
  uintptr_t low, high;
  uintptr_t segment_map;
  int segment_shift;
};

// Members of type int are offsets, VM_ABSENT where this release lacks the field.
// The walker's fields come first, so that a cold handler loads few lines.
struct layout {
  int release;  // 8, 11, …
  uintptr_t code_low, code_high;
  uintptr_t interpreter_low, interpreter_high;
  uintptr_t call_stub_return;
  int heap_count;
  struct code_heap heaps[MAX_CODE_HEAPS];

  struct {
    int anchor, state, stack_base, os_thread, virtual_thread, terminated, pending_monitor;
  } thread;
  struct {
    int sp, pc, fp, in_call_wrapper;
  } anchor;
  struct {
    int used, size;
  } heap_block;
  struct {
    int name, frame_size, size, code_offset, code_begin;
    int data_offset, mutable_data, relocation_size;
  } blob;
  struct {
    int compile_id, deopt_offset, deopt_mh_offset, deopt_begin, deopt_mh_begin, original_pc;
    int method, level, state, immutable_data, metadata_offset;
    int pcs_offset, pcs_end_offset, scopes_offset, scopes_begin;
  } nmethod;
  struct {
    int const_method, access_flags;
  } method;
  struct {
    int size, constants, code_size, name_index, signature_index, number, flags;
  } const_method;
  struct {
    int size, holder, cache, source_file_index;
  } pool;
  struct {
    int name, constants, methods, source_file_index;
  } klass;
  struct {
    int length, body, hash;
  } symbol;
  struct {
    int size, pc_offset, scope;
  } pc_desc;
  int os_thread_id;
};

extern struct layout layout;

// Once the JVM is initialised. Gives NULL, or the name of what is missing.
const char *layout_load(void);

#endif
