// Follows the uninitialized `this` through a constructor, to the calls that initialize it.
//
// Each instruction is visited once, in the state of the first path to reach it. That is enough: a
// slot that holds `this` on some paths only is one that verifiable code never uses.
#include <stdlib.h>

#include "agent/bytecode/code.h"
#include "agent/bytecode/descriptor.h"

enum { TRACKED_SLOTS = 64 };

// Before the instruction at `pc`. Only `pc` matters in the ordinary region.
struct state {
  uint64_t stack, locals;  // a bit for each slot that holds `this`
  int32_t depth;
  uint32_t pc;
};

struct flow {
  struct code *code;
  struct state *pending;
  uint32_t pending_count;
  // Lists of the handlers whose ranges start at each pc. Links are indices plus 1.
  uint16_t *first_handler, *next_handler;
};

static bool has_bit(uint64_t bits, int32_t slot) {
  return slot >= 0 && slot < TRACKED_SLOTS && bits >> slot & 1;
}

static bool set_bit(uint64_t *bits, int32_t slot, bool value) {
  if (slot < 0 || slot >= TRACKED_SLOTS) return !value;
  *bits = (*bits & ~(UINT64_C(1) << slot)) | (uint64_t)value << slot;
  return true;
}

static bool reach(struct flow *flow, struct state state, uint32_t pc, enum region region) {
  if (pc == flow->code->size) return false;
  struct spot *spot = &flow->code->spots[pc];
  if (spot->region != REGION_NONE) return spot->region == region;
  spot->region = region;
  state.pc = pc;
  flow->pending[flow->pending_count++] = state;
  return true;
}

// The top `copied` slots go `below` further down as well. Gives false when `this` gets out of
// sight.
static bool duplicate(struct state *state, int copied, int below) {
  uint64_t old = state->stack;
  int32_t base = state->depth - copied - below;
  bool fits = base >= 0;
  for (int i = 0; i < 2 * copied + below; i++) {
    int32_t source = i < copied ? base + below + i : base + i - copied;
    fits &= set_bit(&state->stack, base + i, has_bit(old, source));
  }
  return fits;
}

static bool move_this(struct state *state, struct plain_instruction instruction) {
  uint8_t opcode = instruction.opcode;
  // The handler of this region needs `this` in a known local.
  if (opcode >= OP_ISTORE && opcode <= OP_ASTORE && !instruction.local) return false;
  if (opcode == OP_JSR || opcode == OP_JSR_W) return false;
  if (opcode == OP_ALOAD) {
    return set_bit(&state->stack, state->depth, has_bit(state->locals, instruction.local));
  }
  if (opcode == OP_ASTORE) {
    return set_bit(&state->locals, instruction.local, has_bit(state->stack, state->depth - 1));
  }
  if (opcode >= OP_DUP && opcode <= OP_DUP2_X2) {
    return duplicate(state, 1 + (opcode - OP_DUP) / 3, (opcode - OP_DUP) % 3);
  }
  // A swap is `dup_x1` without the top slot.
  return opcode != OP_SWAP || duplicate(state, 1, 1);
}

static int member_stack_change(uint8_t opcode, struct text descriptor) {
  if (opcode <= OP_PUTFIELD) {
    int slots = take_slots(&descriptor);
    return (opcode == OP_GETSTATIC || opcode == OP_GETFIELD ? slots : -slots) -
           (opcode >= OP_GETFIELD);
  }
  take_mark(&descriptor, '(');
  int taken = take_slots(&descriptor) + (opcode != OP_INVOKESTATIC && opcode != OP_INVOKEDYNAMIC);
  take_mark(&descriptor, ')');
  return take_slots(&descriptor) - taken;
}

static bool note_delegation(struct code *code, struct spot *spot, struct member delegate) {
  spot->delegates = true;
  spot->has_delegation_probes = !is_named(delegate.holder, "java/lang/Object");
  if (!code->method->delegate_holder.size) {
    code->method->delegate_holder = delegate.holder;
    code->method->delegate_descriptor = delegate.descriptor;
  }
  // A handler here would get `this` in either state.
  return !spot->handlers;
}

static bool run_uninitialized(struct code *code, struct state *state) {
  const uint8_t *at = code->bytes + state->pc;
  struct plain_instruction instruction = plain_instruction(at);
  if (!move_this(state, instruction)) return false;
  if (*at >= OP_GETSTATIC && *at <= OP_INVOKEDYNAMIC) {
    struct member member = class_file_member(code->file, u2_at(at + 1));
    if (!member.descriptor.size || !code_spend(code, member.descriptor.size)) return false;
    state->depth += member_stack_change(*at, member.descriptor);
    if (*at == OP_INVOKESPECIAL && is_named(member.name, "<init>") &&
        has_bit(state->stack, state->depth)) {
      return note_delegation(code, &code->spots[state->pc], member);
    }
  } else {
    state->depth += *at == OP_MULTIANEWARRAY ? 1 - at[3] : stack_change(instruction.opcode);
  }
  if (state->depth < 0 || state->depth > code->max_stack) return false;
  if (state->depth < TRACKED_SLOTS) state->stack &= (UINT64_C(1) << state->depth) - 1;
  return true;
}

static bool visit(struct flow *flow, struct state state) {
  struct code *code = flow->code;
  uint32_t pc = state.pc;
  const struct spot *spot = &code->spots[pc];
  enum region region = spot->region;
  for (uint32_t link = flow->first_handler[pc]; link; link = flow->next_handler[link - 1]) {
    struct state caught = {.locals = state.locals, .depth = 1};
    if (!reach(flow, caught, code_handler(code, link - 1).target, region)) return false;
  }
  if (region == REGION_UNINITIALIZED && !run_uninitialized(code, &state)) return false;
  if (spot->delegates) region = REGION_ORDINARY;
  for (uint32_t jump = jump_count(code->bytes, pc); jump--;) {
    if (!reach(flow, state, (uint32_t)jump_target(code->bytes, pc, jump), region)) return false;
  }
  return !goes_on(plain_instruction(code->bytes + pc).opcode) ||
         reach(flow, state, pc + spot->size, region);
}

static bool follow(struct flow *flow) {
  for (uint32_t i = 0; i < flow->code->handler_count; i++) {
    uint16_t *first = &flow->first_handler[code_handler(flow->code, i).from];
    flow->next_handler[i] = *first;
    *first = (uint16_t)(i + 1);
  }
  bool is_sound = reach(flow, (struct state){.locals = 1}, 0, REGION_UNINITIALIZED);
  while (is_sound && flow->pending_count) {
    is_sound = visit(flow, flow->pending[--flow->pending_count]);
  }
  return is_sound;
}

bool code_find_delegation(struct code *code) {
  if (!is_named(code->method->name, "<init>") || is_named(code->file->name, "java/lang/Object")) {
    for (uint32_t pc = 0; pc < code->size; pc++) code->spots[pc].region = REGION_ORDINARY;
    return true;
  }
  struct state *pending = malloc(code->size * sizeof *pending);
  uint16_t *links = calloc(code->size + code->handler_count, sizeof *links);
  if (!pending || !links) code->out->has_failed = true;
  bool is_sound = pending && links && code->max_locals &&
                  follow(&(struct flow){code, pending, 0, links, links + code->size});
  free(pending);
  free(links);
  return is_sound;
}
