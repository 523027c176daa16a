// Writes the exception table. The first entry that matches wins, so the probes' own entries go in
// front of the method's, and those of last resort behind.
#include "agent/bytecode/code.h"

enum { CALL_SIZE = 3, ENTRY_SIZE = 8, ANY_TYPE = 0 };

static void put_entry(struct code *code, uint32_t from, uint32_t to, uint32_t target,
                      uint16_t type) {
  put_u2(code->out, from);
  put_u2(code->out, to);
  put_u2(code->out, target);
  put_u2(code->out, type);
}

void code_put_guard_entry(struct code *code, uint32_t end, uint32_t guard) {
  put_entry(code, end - CALL_SIZE, end, guard, ANY_TYPE);
}

// Catching any type also keeps HotSpot from pairing these calls with the method's other handlers,
// which may expect other monitors to be held. It does not compile a method where they differ.
static void put_entries_of_probes(struct code *code) {
  for (uint32_t pc = 0; pc < code->size; pc += code->spots[pc].size) {
    const struct spot *spot = &code->spots[pc];
    if (spot->resumes) {
      uint32_t end = code_end_of_resumed(code, spot);
      code_put_guard_entry(code, end, end + GUARD_DISTANCE);
    }
    if (is_return(code->bytes[pc]) && spot->handlers && spot->region == REGION_ORDINARY) {
      code_put_guard_entry(code, spot->at, code->last_resort[spot->region]);
    }
  }
}

struct stretch {
  enum region region;
  uint32_t from;
};

static void enter_region(struct code *code, struct stretch *stretch, enum region region,
                         uint32_t offset) {
  if (region == stretch->region) return;
  uint32_t target = code->last_resort[stretch->region];
  if (target && stretch->from < offset) put_entry(code, stretch->from, offset, target, ANY_TYPE);
  *stretch = (struct stretch){region, offset};
}

static void put_last_resorts(struct code *code) {
  struct stretch stretch = {REGION_NONE, 0};
  for (uint32_t pc = 0; pc < code->size; pc += code->spots[pc].size) {
    const struct spot *spot = &code->spots[pc];
    enter_region(code, &stretch, spot->region, spot->start);
    if (spot->delegates) {
      enter_region(code, &stretch, REGION_NONE, spot->at);
      enter_region(code, &stretch, REGION_ORDINARY, spot->at + CALL_SIZE);
    }
  }
  enter_region(code, &stretch, REGION_NONE, code->spots[code->size].start);
}

bool code_put_handlers(struct code *code) {
  put_u2(code->out, 0);
  size_t table = code->out->size;
  if (code->style == PROBES_OF_WAITING) {
    waiting_put_guard_entries(code);
  } else {
    put_entries_of_probes(code);
  }
  code->handlers_in_front = (uint32_t)((code->out->size - table) / ENTRY_SIZE);
  for (uint32_t i = 0; i < code->handler_count; i++) {
    struct handler handler = code_handler(code, i);
    put_entry(code, code->spots[handler.from].start, code->spots[handler.to].start,
              code->spots[handler.target].start, handler.type);
  }
  put_last_resorts(code);
  size_t count = (code->out->size - table) / ENTRY_SIZE;
  patch_u2(code->out, table - 2, (uint32_t)count);
  return count <= UINT16_MAX || code_refuse(code, OBSTACLE_CODE_TOO_LONG);
}
