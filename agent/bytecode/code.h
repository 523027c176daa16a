// One method's Code attribute on its way through the rewriter, and the steps that it takes. With
// T for the token's local and E for the one after it, the new code is:
//
//   sipush; sipush; enter; lstore T
//   the old instructions, with
//     before a return:          lload T; exit
//     around super(…):          lload T; delegating; invokespecial; lload T; resumed
//     at a handler:             astore E; lload T; resumed; goto L; GUARD: pop; L: aload E
//   for each region:            LAST RESORT: lload T; thrown; athrow
//
// Any probe can overflow the stack. The guard swallows that, so that a `catch` or `finally` runs
// all the same, and once. What `exit` throws goes to the last resort, past the method's handlers.
//
// That is PROBES_OF_TIMING. construction.c and waiting.c draw the other styles.
#ifndef DUNLIN_AGENT_BYTECODE_CODE_H
#define DUNLIN_AGENT_BYTECODE_CODE_H

#include "agent/bytecode/constants.h"
#include "agent/bytecode/opcodes.h"

enum { FIRST_VERSION_WITH_STACK_MAPS = 50 };

// The verifier wants separate handlers for the two sides of `super(…)`.
enum region {
  REGION_NONE,  // a constructor's unreachable code
  REGION_UNINITIALIZED,
  REGION_ORDINARY,
  REGION_COUNT
};

// One for each byte of the old code, and one for its end. Offsets in it are in the new code.
struct spot {
  uint32_t start;  // of the probes before the instruction: where jumps and ranges lead
  uint32_t at;     // of the instruction itself
  uint16_t size;   // of the old instruction; 0 inside one
  uint8_t region;
  uint8_t line_entries;  // 2 stands for more
  int32_t handlers;      // how many of the method's own cover it
  bool resumes;          // a handler starts here, and needs the probe
  bool delegates;        // this is `super(…)` or `this(…)`
  bool has_delegation_probes;
  bool is_widened;
};

// How far a guard, and the instruction after it, lie behind the end of `resumed`.
enum { GUARD_DISTANCE = 3, AFTER_GUARD_DISTANCE = 4 };

// Where the guards of PROBES_OF_WAITING lie, and what the method gives.
struct waiting {
  uint8_t return_opcode;
  uint32_t entry_guard, after_entry_guard, return_guard, throw_guard;
};

struct handler {
  uint16_t from, to, target, type;
};

struct code {
  const struct class_file *file;
  struct constants *constants;
  struct class_method *method;
  struct output *out;  // has failed when any step found no memory
  enum probe_style style;
  enum rewrite_obstacle obstacle;
  // Bounds the steps that could grow faster than the attribute does.
  int64_t work_left;

  // From code_read.
  uint16_t max_stack, max_locals;
  const uint8_t *bytes;
  uint32_t size;
  uint16_t handler_count;
  const uint8_t *handlers;
  uint16_t attribute_count;
  struct input attributes;
  struct attribute stack_map;  // `name_index` is 0 when there is none

  // From code_survey.
  struct spot *spots;
  bool has_jumps, has_guards;

  // From code_put_instructions.
  size_t position;                     // of the new code in `out`
  uint32_t last_resort[REGION_COUNT];  // 0: that region needs none
  struct waiting waiting;

  // From code_put_handlers.
  uint32_t handlers_in_front;
};

static inline bool code_refuse(struct code *code, enum rewrite_obstacle obstacle) {
  code->obstacle = obstacle;
  return false;
}

static inline bool code_spend(struct code *code, size_t work) {
  return (code->work_left -= (int64_t)work) >= 0;
}

static inline bool code_has_instruction(const struct code *code, int64_t pc) {
  return pc >= 0 && pc < code->size && code->spots[pc].size;
}

static inline bool code_has_boundary(const struct code *code, int64_t pc) {
  return pc == code->size || code_has_instruction(code, pc);
}

static inline struct handler code_handler(const struct code *code, uint32_t index) {
  const uint8_t *at = code->handlers + 8 * (size_t)index;
  return (struct handler){u2_at(at), u2_at(at + 2), u2_at(at + 4), u2_at(at + 6)};
}

static inline uint32_t code_offset(const struct code *code) {
  return (uint32_t)(code->out->size - code->position);
}

// The steps, in order. One that gives false leaves the cause in `obstacle`.

// code.c: splits the attribute's body, and finds the method's first line.
bool code_read(struct code *code, struct input body);
// code.c: checks all instructions and handlers. The caller frees `spots`.
bool code_survey(struct code *code);
// constructor.c: sets the regions, and the method's delegate.
bool code_find_delegation(struct code *code);

// instructions.c: writes the code's length and the code, with an id of 0.
bool code_put_instructions(struct code *code);
void code_set_id(struct code *code, uint32_t id);
// The offset just past the `resumed` of a spot that resumes.
uint32_t code_end_of_resumed(const struct code *code, const struct spot *spot);
// An instruction that names a probe, and one that is given the token.
bool code_put_use(struct code *code, enum opcode opcode, enum probe probe);
bool code_put_with_token(struct code *code, enum opcode opcode, enum probe probe);
void code_put_old_instruction(struct code *code, uint32_t pc);

// handlers.c: writes the exception table.
bool code_put_handlers(struct code *code);
// An entry that takes whatever the call before `end` throws.
void code_put_guard_entry(struct code *code, uint32_t end, uint32_t guard);

// stack_map.c and debug_tables.c: write attributes, and add their number to `*count`.
bool code_put_stack_map(struct code *code, uint32_t *count);
bool code_put_debug_tables(struct code *code, uint32_t *count);

// construction.c: instead of all steps after code_read, for PROBES_OF_CONSTRUCTION.
bool code_put_with_construction_probe(struct code *code, struct attribute attribute);

// waiting.c: the parts of code_put_instructions and code_put_handlers for PROBES_OF_WAITING.
bool waiting_put_instructions(struct code *code);
void waiting_put_guard_entries(struct code *code);

#endif
