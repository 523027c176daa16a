// The state of the top frame leaves only a few places where its caller can be. They are tried from
// the likeliest on, and one is accepted only if the walk from it reaches the thread's root.
#include "agent/hotspot/top_frame.h"

#include <string.h>

#include "agent/hotspot/frame_x86_64.h"
#include "agent/hotspot/method_identity.h"
#include "agent/os/safe_read.h"

enum { SEARCH_WORDS = 512, NEARBY = 4096, CALL_STUB_REACH = 384, ALIGNMENT = 16 };
enum { PUSH_RBP = 0x55, POP_RBP = 0x5d, RET = 0xc3, CALL_NEAR = 0xe8, CALL_INDIRECT = 0xff };

// Where HotSpot's generated code keeps things while it has no frame. All 0 when unknown.
struct loose_registers {
  uintptr_t rax;  // the return address, in adapters and at an interpreted method's entry
  uintptr_t rbx;  // the Method at its entry; the caller's sp at its exit
  uintptr_t rdx;  // the return address while an exception unwinds
  uintptr_t r13;  // the bytecode pointer; the caller's sp at entry; the return address at exit
};

// The top frame's search for its caller. `result` is WALK_LOST until one is found.
struct search {
  struct walk *walk;
  struct frame_registers top;
  enum walk_result result;
};

static bool follows_call(uintptr_t pc) {
  uint8_t before[8];
  if (!safe_read_bytes(before, pc - sizeof before, sizeof before)) return false;
  if (before[sizeof before - 5] == CALL_NEAR) return true;
  for (size_t length = 2; length < sizeof before; length++) {
    const uint8_t *instruction = &before[sizeof before - length];
    if (instruction[0] == CALL_INDIRECT && (instruction[1] & 0x38) == 0x10) return true;
  }
  return false;
}

// A frame holds its constant pool's cache, which ties it to its Method.
static bool is_interpreted_frame(const struct search *search, uintptr_t fp) {
  const struct walk *walk = search->walk;
  if (fp >= walk->stack_end || fp < search->top.sp - interpreter_last_fixed_slot()) return false;
  uintptr_t method = walk_read(walk, fp + INTERPRETER_METHOD);
  uintptr_t cache = walk_read(walk, fp + interpreter_pool_cache_slot());
  if (!method || !cache || (method | cache) % WORD != 0) return false;
  uintptr_t const_method = safe_read_u64(method + layout.method.const_method);
  uintptr_t pool = safe_read_u64(const_method + layout.const_method.constants);
  return pool && safe_read_u64(pool + layout.pool.cache) == cache;
}

static bool is_nearby(const struct search *search, uintptr_t sp) {
  return sp - search->top.sp < NEARBY && sp % WORD == 0;
}

static bool can_be_caller(const struct search *search, struct frame_registers caller) {
  if (!code_cache_holds(caller.pc) || caller.sp < search->top.sp) return false;
  if (interpreter_holds(caller.pc)) return is_interpreted_frame(search, caller.fp);
  struct code code;
  if (!code_find(caller.pc, &code)) return false;
  return !code.is_method || follows_call(caller.pc) || code_is_deopt_handler(&code, caller.pc);
}

// For a caller that is all but certain, whose code need not be read.
static void try_walk(struct search *search, struct frame_registers caller) {
  if (search->result != WALK_LOST) return;
  struct raw_stack before = search->walk->stack;
  search->result = walk_from(search->walk, caller);
  if (search->result == WALK_LOST) search->walk->stack = before;
}

static void try_caller(struct search *search, uintptr_t pc, uintptr_t sp, uintptr_t fp) {
  struct frame_registers caller = {pc, sp, fp};
  if (search->result == WALK_LOST && can_be_caller(search, caller)) try_walk(search, caller);
}

// The return address is at `slot`, and rbp is still the caller's.
static void try_return_at(struct search *search, uintptr_t slot) {
  if (search->result != WALK_LOST) return;
  try_caller(search, walk_read(search->walk, slot), slot + WORD, search->top.fp);
}

// The frame ends at `caller_sp`, with the return address and the saved rbp.
static void try_frame_to(struct search *search, uintptr_t caller_sp) {
  if (search->result != WALK_LOST) return;
  struct frame_registers caller = walk_caller_at(search->walk, caller_sp);
  try_caller(search, caller.pc, caller.sp, caller.fp);
}

static void try_each_word(struct search *search, uintptr_t first) {
  for (size_t i = 0; i < SEARCH_WORDS && search->result == WALK_LOST; i++) {
    uintptr_t slot = first + i * WORD;
    if (!code_cache_holds(walk_read(search->walk, slot))) continue;
    if (slot > search->top.sp) try_frame_to(search, slot + WORD);
    try_return_at(search, slot);
  }
}

// Adapters and an interpreted method's entry move the return address away from the caller's sp.
static void try_moved_return(struct search *search, const struct loose_registers *loose) {
  if (!is_nearby(search, loose->r13)) return;
  const struct frame_registers *top = &search->top;
  try_caller(search, loose->rax, loose->r13, top->fp);
  try_caller(search, walk_read(search->walk, top->sp), loose->r13, top->fp);
  try_caller(search, walk_read(search->walk, top->sp + WORD), loose->r13, top->fp);
}

// Pushes the top frame, and makes room for another try at it when `attempt` finds no caller.
static void try_as(struct search *search, uint64_t word,
                   void (*attempt)(struct search *search, uintptr_t address), uintptr_t address) {
  if (search->result != WALK_LOST) return;
  struct raw_stack before = search->walk->stack;
  if (walk_push(search->walk, word) != WALK_ON) search->result = WALK_TRUNCATED;
  attempt(search, address);
  if (search->result == WALK_LOST) search->walk->stack = before;
}

static void try_complete_frame(struct search *search, uintptr_t caller_sp) {
  try_walk(search, walk_caller_at(search->walk, caller_sp));
}

// A call of an interpreted method passes through the caller's own `mov rbx, METHOD; jmp ADAPTER`.
static bool is_on_way_to_interpreter(uintptr_t pc) {
  enum { MOVE_TO_RBX = 0xbb48, MOVE_SIZE = 10, JUMP_NEAR = 0xe9 };
  uintptr_t move = safe_read_u8(pc) == JUMP_NEAR ? pc - MOVE_SIZE : pc;
  return safe_read_u16(move) == MOVE_TO_RBX && safe_read_u8(move + MOVE_SIZE) == JUMP_NEAR;
}

// A compiled frame is aligned, so an unaligned sp shows that there is none yet, or none any more.
// Only three instructions see an aligned frame that is incomplete.
static void walk_compiled(struct search *search, const struct code *code, bool interrupted) {
  const struct frame_registers *top = &search->top;
  uint64_t edge = code_word(RAW_COMPILED_EDGE, code->compile_id, top->pc);
  uint64_t body = code_word(RAW_COMPILED, code->compile_id, top->pc);
  uintptr_t frame_end = top->sp + code->frame_size;
  uint8_t at[8] = {0};  // from the byte before pc
  if (interrupted) safe_read_bytes(at, top->pc - 1, sizeof at);

  bool only_rbp_pushed = at[1] == POP_RBP || (at[0] == PUSH_RBP && at[1] == 0x48) ||
                         memcmp(at, "\xec\x48\x83\xec", 4) == 0;  // mov rbp, rsp; sub rsp
  bool saves_rbp_next = memcmp(at + 1, "\x48\x89\x6c\x24", 4) == 0 ||
                        memcmp(at + 1, "\x48\x89\xac\x24", 4) == 0;  // mov [rsp + n], rbp
  if (top->sp % ALIGNMENT != 0 || !code->frame_size) {
    if (interrupted && is_on_way_to_interpreter(top->pc)) try_return_at(search, top->sp);
    try_as(search, edge, try_return_at, top->sp);
  } else if (only_rbp_pushed) {
    try_as(search, edge, try_frame_to, top->sp + FRAME_CALLER_SP);
  } else if (saves_rbp_next && at[5] == (uint8_t)(code->frame_size - FRAME_CALLER_SP)) {
    try_as(search, edge, try_return_at, frame_end - WORD);
  }
  if (top->sp % ALIGNMENT == 0 && code->frame_size) {
    try_as(search, body, try_complete_frame, frame_end);
  }
  // Intrinsics and barriers push registers below the frame.
  try_as(search, body, try_each_word, frame_end);
  try_as(search, edge, try_each_word, top->sp);
  if (search->result == WALK_LOST) walk_push(search->walk, body);
}

static void try_running_frame(struct search *search, uintptr_t live_bcp) {
  struct walk *walk = search->walk;
  uintptr_t fp = search->top.fp;
  uintptr_t method = walk_read(walk, fp + INTERPRETER_METHOD);
  uintptr_t const_method = safe_read_u64(method + layout.method.const_method);
  bool is_live = live_bcp - (const_method + layout.const_method.size) <
                 safe_read_u16(const_method + layout.const_method.code_size);
  uintptr_t bcp = is_live ? live_bcp : walk_read(walk, fp + interpreter_bcp_slot());
  struct raw_stack before = walk->stack;
  if (walk_push_interpreted(walk, method, bcp) != WALK_ON) search->result = WALK_TRUNCATED;
  try_walk(search, walk_caller_of_interpreted(walk, fp));
  if (search->result == WALK_LOST) walk->stack = before;
}

static void try_method_entry(struct search *search, const struct loose_registers *loose) {
  struct walk *walk = search->walk;
  const struct frame_registers *top = &search->top;
  bool frame_begun = top->fp - top->sp < (uintptr_t)-interpreter_last_fixed_slot();
  if (search->result != WALK_LOST || !(frame_begun || is_nearby(search, loose->r13))) return;
  struct raw_stack before = walk->stack;
  if (method_is_plausible(loose->rbx) && walk_push_interpreted(walk, loose->rbx, 0) != WALK_ON) {
    search->result = WALK_TRUNCATED;
  }
  if (frame_begun) {
    struct frame_registers caller = walk_caller_of_interpreted(walk, top->fp);
    try_caller(search, caller.pc, top->fp == top->sp ? loose->r13 : caller.sp, caller.fp);
  }
  try_moved_return(search, loose);
  if (search->result == WALK_LOST) walk->stack = before;
}

static void walk_interpreter(struct search *search, const struct loose_registers *loose) {
  struct walk *walk = search->walk;
  const struct frame_registers *top = &search->top;
  // Compiled code may leave rbp alone, so it can point at a frame far above. That one is calling.
  bool at_frame = is_interpreted_frame(search, top->fp);
  bool is_calling = walk_read(walk, top->fp + INTERPRETER_LAST_SP) != 0;
  if (at_frame && !is_calling) try_running_frame(search, loose->r13);

  try_method_entry(search, loose);
  if (is_nearby(search, loose->rbx)) {  // a method's exit
    try_caller(search, walk_read(walk, top->sp), loose->rbx, top->fp);
    try_caller(search, loose->r13, loose->rbx, top->fp);
  }
  try_caller(search, loose->rdx, top->sp, top->fp);
  if (at_frame && search->result == WALK_LOST) {
    uintptr_t last_sp = walk_read(walk, top->fp + INTERPRETER_LAST_SP);
    // JDK 22 made it a count of words from the frame pointer.
    if ((intptr_t)last_sp < 0) last_sp = top->fp + last_sp * WORD;
    // Anything further down would leave room for a compiled frame between the two.
    if (last_sp <= top->sp + FRAME_CALLER_SP) try_running_frame(search, loose->r13);
  }
  try_each_word(search, top->sp);
  if (at_frame && search->result == WALK_LOST) try_running_frame(search, loose->r13);
}

// The JVM calls some stubs, such as the one that flushes the instruction cache, from its own C++.
static void try_native_caller(struct search *search, struct frame_registers caller) {
  if (search->result != WALK_LOST || code_cache_holds(caller.pc) || !follows_call(caller.pc))
    return;
  struct raw_stack before = search->walk->stack;
  search->result = walk_native(search->walk, &caller, NULL);
  if (search->result == WALK_ROOT && walk_has_java_below(search->walk)) search->result = WALK_LOST;
  if (search->result == WALK_ON) search->result = walk_from(search->walk, caller);
  if (search->result == WALK_LOST) search->walk->stack = before;
}

static bool is_named(const struct code *code, const char start[4]) {
  uint32_t name = safe_read_u32(safe_read_u64(code->blob + layout.blob.name));
  return memcmp(&name, start, 4) == 0;
}

static bool is_frameless(const struct code *code, uintptr_t pc) {
  uint8_t instruction = safe_read_u8(pc);
  return instruction == PUSH_RBP || instruction == RET || is_named(code, "vtab") ||
         is_named(code, "I2C/");
}

static void walk_stub(struct search *search, const struct code *code,
                      const struct loose_registers *loose) {
  struct walk *walk = search->walk;
  const struct frame_registers *top = &search->top;
  if (walk_push(walk, code_word(RAW_STUB, 0, top->pc)) != WALK_ON) search->result = WALK_TRUNCATED;
  if (top->pc - (layout.call_stub_return - CALL_STUB_REACH / 2) < CALL_STUB_REACH) {
    try_walk(search, (struct frame_registers){layout.call_stub_return, top->sp, top->fp});
  }
  bool fp_may_be_ours = is_nearby(search, top->fp) && !is_interpreted_frame(search, top->fp);
  if (!is_frameless(code, top->pc)) {
    if (code->frame_size && top->sp % ALIGNMENT == 0) {
      try_frame_to(search, top->sp + code->frame_size);
    }
    if (fp_may_be_ours) {
      struct frame_registers caller = walk_caller_of_stub(walk, top->fp);
      try_caller(search, caller.pc, caller.sp, caller.fp);
    }
  }
  try_return_at(search, top->sp);
  // Elsewhere r13 is mostly an earlier call's sp, from which a walk can reach the root too soon.
  bool is_adapter =
      search->result == WALK_LOST && (is_named(code, "I2C/") || is_named(code, "Meth"));
  if (is_adapter) try_moved_return(search, loose);
  try_frame_to(search, top->sp + FRAME_CALLER_SP);
  try_caller(search, loose->rax, top->sp, top->fp);
  try_caller(search, loose->rdx, top->sp, top->fp);
  try_native_caller(search,
                    (struct frame_registers){walk_read(walk, top->sp), top->sp + WORD, top->fp});
  if (fp_may_be_ours) try_native_caller(search, walk_caller_of_stub(walk, top->fp));
  if (walk->thread) try_each_word(search, top->sp);
}

enum walk_result top_frame_walk(struct walk *walk, struct frame_registers frame,
                                const ucontext_t *context) {
  struct loose_registers loose = {0};
  if (context) {
    const greg_t *all = context->uc_mcontext.gregs;
    loose = (struct loose_registers){(uintptr_t)all[REG_RAX], (uintptr_t)all[REG_RBX],
                                     (uintptr_t)all[REG_RDX], (uintptr_t)all[REG_R13]};
  }
  struct search search = {walk, frame, WALK_LOST};
  struct code code;
  if (interpreter_holds(frame.pc)) {
    walk_interpreter(&search, &loose);
  } else if (!code_find(frame.pc, &code)) {
    return WALK_LOST;
  } else if (code.is_method) {
    walk_compiled(&search, &code, context != NULL);
  } else {
    walk_stub(&search, &code, &loose);
  }
  return search.result;
}

enum walk_result top_frame_search(struct walk *walk, struct frame_registers frame) {
  struct search search = {walk, frame, WALK_LOST};
  try_each_word(&search, frame.sp);
  return search.result;
}
