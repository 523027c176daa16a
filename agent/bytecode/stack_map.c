// Writes the StackMapTable (JVMS 4.7.4). The token lies behind all other locals, so a frame that
// adds or drops any becomes a full one. The others stay short.
#include <stdlib.h>

#include "agent/bytecode/code.h"
#include "agent/bytecode/descriptor.h"

enum { TOP, INTEGER, FLOAT, DOUBLE, LONG, NULL_TYPE, UNINITIALIZED_THIS, OBJECT, UNINITIALIZED };

enum {
  SAME = 0,
  ONE_ON_STACK = 64,
  FIRST_RESERVED = 128,
  ONE_ON_STACK_EXTENDED = 247,
  SAME_EXTENDED = 251,  // three kinds below it drop locals, and three above it add some
  FULL = 255,
};

// HotSpot cannot store a table that outgrows a chunk of its metaspace, which may be 4 MB.
enum { LARGEST_TABLE = 2 << 20 };

struct type {
  uint8_t tag;
  uint16_t operand;
};

struct map {
  struct code *code;
  struct type *locals, *stack;
  uint32_t local_count, local_slots, stack_count;
  uint32_t uninitialized_this;  // how many of the locals are that
  bool has_new_locals;          // since the frame that was written last
  int64_t last_offset;
  uint32_t frame_count;
  size_t position;
};

static uint32_t slots_of(struct type type) {
  return type.tag == LONG || type.tag == DOUBLE ? 2 : 1;
}

static bool add_local(struct map *map, struct type type) {
  if (map->local_slots + slots_of(type) > map->code->max_locals) return false;
  map->locals[map->local_count++] = type;
  map->local_slots += slots_of(type);
  map->uninitialized_this += type.tag == UNINITIALIZED_THIS;
  return map->has_new_locals = true;
}

static bool drop_locals(struct map *map, uint32_t count) {
  if (count > map->local_count) return false;
  while (count--) {
    struct type type = map->locals[--map->local_count];
    map->local_slots -= slots_of(type);
    map->uninitialized_this -= type.tag == UNINITIALIZED_THIS;
  }
  return map->has_new_locals = true;
}

static bool add_object(struct map *map, struct text name) {
  uint16_t constant = constants_class(map->code->constants, name);
  if (!constant) return code_refuse(map->code, OBSTACLE_CONSTANT_POOL_FULL);
  return add_local(map, (struct type){OBJECT, constant});
}

static bool add_parameter(struct map *map, struct text type) {
  char kind = type.bytes[0];
  if (kind == '[') return add_object(map, type);
  if (kind == 'L') return add_object(map, (struct text){type.bytes + 1, type.size - 2});
  uint8_t tag = kind == 'J' ? LONG : kind == 'D' ? DOUBLE : kind == 'F' ? FLOAT : INTEGER;
  return add_local(map, (struct type){tag, 0});
}

static bool add_parameters(struct map *map) {
  struct code *code = map->code;
  bool is_initialized = code->spots[0].region == REGION_ORDINARY;
  struct type self = {is_initialized ? OBJECT : UNINITIALIZED_THIS, code->file->this_class};
  if (!(code->method->access & ACCESS_STATIC) && !add_local(map, self)) return false;
  struct text rest = code->method->descriptor;
  if (!code_spend(code, rest.size) || !take_mark(&rest, '(')) return false;
  for (struct text type = take_type(&rest); type.size; type = take_type(&rest)) {
    if (!add_parameter(map, type)) return false;
  }
  return take_mark(&rest, ')');
}

static struct type take_verified_type(const struct code *code, struct input *in) {
  struct type type = {take_u1(in), 0};
  if (type.tag >= OBJECT) type.operand = take_u2(in);
  if (type.tag == UNINITIALIZED && code_has_instruction(code, type.operand)) {
    type.operand = (uint16_t)code->spots[type.operand].at;
  } else if (type.tag >= UNINITIALIZED) {
    in->has_failed = true;
  }
  return type;
}

static bool take_locals(struct map *map, struct input *in, uint32_t count) {
  while (count-- && !in->has_failed) {
    if (!add_local(map, take_verified_type(map->code, in))) return false;
  }
  return true;
}

static bool take_stack(struct map *map, struct input *in, uint32_t count) {
  if (count > map->code->max_stack) return false;
  for (map->stack_count = 0; map->stack_count < count && !in->has_failed;) {
    map->stack[map->stack_count++] = take_verified_type(map->code, in);
  }
  return !in->has_failed;
}

static bool take_frame(struct map *map, struct input *in, int64_t *pc) {
  uint8_t kind = take_u1(in);
  *pc += 1 + (kind < FIRST_RESERVED ? kind % ONE_ON_STACK : take_u2(in));
  if (kind < FIRST_RESERVED) return take_stack(map, in, kind >= ONE_ON_STACK);
  if (kind < ONE_ON_STACK_EXTENDED) return false;
  if (kind == ONE_ON_STACK_EXTENDED) return take_stack(map, in, 1);
  if (kind == FULL) {
    return drop_locals(map, map->local_count) && take_locals(map, in, take_u2(in)) &&
           take_stack(map, in, take_u2(in));
  }
  return (kind < SAME_EXTENDED ? drop_locals(map, SAME_EXTENDED - kind)
                               : take_locals(map, in, kind - SAME_EXTENDED)) &&
         take_stack(map, in, 0);
}

static void put_types(struct output *out, const struct type *types, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    put_u1(out, types[i].tag);
    if (types[i].tag >= OBJECT) put_u2(out, types[i].operand);
  }
}

// `caught` is the type of the local after the token, or NULL.
static bool put_frame(struct map *map, uint32_t offset, const struct type *caught) {
  struct output *out = map->code->out;
  size_t start = out->size;
  uint32_t delta = (uint32_t)(offset - map->last_offset - 1);
  if (map->has_new_locals || map->stack_count > 1) {
    uint32_t unused = map->code->max_locals - map->local_slots;
    put_u1(out, FULL);
    put_u2(out, delta);
    put_u2(out, map->local_count + unused + 1 + (caught != NULL));
    put_types(out, map->locals, map->local_count);
    while (unused--) put_u1(out, TOP);
    put_u1(out, LONG);
    put_types(out, caught, caught != NULL);
    put_u2(out, map->stack_count);
  } else if (delta < ONE_ON_STACK) {
    put_u1(out, (map->stack_count ? ONE_ON_STACK : SAME) + delta);
  } else {
    put_u1(out, map->stack_count ? ONE_ON_STACK_EXTENDED : SAME_EXTENDED);
    put_u2(out, delta);
  }
  put_types(out, map->stack, map->stack_count);
  map->has_new_locals = false;
  map->last_offset = offset;
  map->frame_count++;
  if (out->has_failed) return false;
  return (code_spend(map->code, out->size - start) && out->size - map->position <= LARGEST_TABLE) ||
         code_refuse(map->code, OBSTACLE_FRAME_TOO_LARGE);
}

static bool push_throwable(struct map *map) {
  uint16_t throwable = constants_class(map->code->constants, text_of("java/lang/Throwable"));
  if (!throwable) return code_refuse(map->code, OBSTACLE_CONSTANT_POOL_FULL);
  map->stack[0] = (struct type){OBJECT, throwable};
  map->stack_count = 1;
  return true;
}

static bool put_handler_frame(struct map *map, uint32_t offset, const struct type *caught) {
  map->has_new_locals = true;
  return push_throwable(map) && put_frame(map, offset, caught);
}

// There is no token yet, so the locals are those that the method starts with.
static bool put_waiting_entry_frames(struct map *map) {
  map->has_new_locals = false;
  if (!push_throwable(map) || !put_frame(map, map->code->waiting.entry_guard, NULL)) return false;
  map->stack[0] = (struct type){LONG, 0};
  if (!put_frame(map, map->code->waiting.after_entry_guard, NULL)) return false;
  return map->has_new_locals = true;
}

// Follows the last resort's frame.
static bool put_waiting_exit_frames(struct map *map) {
  const struct waiting *waiting = &map->code->waiting;
  struct type thrown = map->stack[0];
  struct type result = {waiting->return_opcode == OP_LRETURN ? LONG : INTEGER, 0};
  bool has_result = waiting->return_opcode != OP_RETURN;
  return put_handler_frame(map, waiting->throw_guard, &thrown) &&
         (!waiting->return_guard ||
          put_handler_frame(map, waiting->return_guard, has_result ? &result : NULL));
}

static bool put_guard_frames(struct map *map, const struct spot *spot) {
  if (map->stack_count != 1) return false;
  struct type caught = map->stack[0];
  uint32_t end = code_end_of_resumed(map->code, spot);
  if (!put_handler_frame(map, end + GUARD_DISTANCE, &caught)) return false;
  map->stack_count = 0;
  if (!put_frame(map, end + AFTER_GUARD_DISTANCE, &caught)) return false;
  return map->has_new_locals = true;
}

static bool suits_last_resort(const struct map *map, enum region region) {
  if (region == REGION_ORDINARY) return !map->uninitialized_this;
  return region == REGION_NONE || (map->local_count && map->locals[0].tag == UNINITIALIZED_THIS);
}

static bool put_old_frames(struct map *map) {
  struct code *code = map->code;
  struct input in = code->stack_map.body;
  uint32_t count = take_u2(&in);
  if (count && !add_parameters(map)) return false;
  for (int64_t pc = -1; count--;) {
    if (!take_frame(map, &in, &pc) || !code_has_instruction(code, pc)) return false;
    const struct spot *spot = &code->spots[pc];
    if (!suits_last_resort(map, spot->region) || !put_frame(map, spot->start, NULL)) return false;
    if (spot->resumes && !put_guard_frames(map, spot)) return false;
  }
  return is_used_up(&in);
}

static bool put_table(struct map *map, uint16_t name) {
  struct code *code = map->code;
  map->position = begin_attribute(code->out, name);
  put_u2(code->out, 0);
  bool is_waiting = code->style == PROBES_OF_WAITING;
  if (is_waiting && !put_waiting_entry_frames(map)) return false;
  if (code->stack_map.name_index && !put_old_frames(map)) return false;
  for (int region = REGION_UNINITIALIZED; region < REGION_COUNT; region++) {
    if (!code->last_resort[region]) continue;
    drop_locals(map, map->local_count);
    if (region == REGION_UNINITIALIZED) add_local(map, (struct type){UNINITIALIZED_THIS, 0});
    if (!put_handler_frame(map, code->last_resort[region], NULL)) return false;
  }
  if (is_waiting && !put_waiting_exit_frames(map)) return false;
  patch_u2(code->out, map->position, map->frame_count);
  end_attribute(code->out, map->position);
  return true;
}

// A method that needs a table and has none is not going to be verified by it: the JVM drops the
// tables of classes that it trusts, and falls back on inference for version 50.
static bool needs_table(const struct code *code) {
  if (code->file->major_version < FIRST_VERSION_WITH_STACK_MAPS) return false;
  if (code->stack_map.name_index) return true;
  return !code->has_jumps && !code->handler_count &&
         (code->last_resort[REGION_UNINITIALIZED] || code->last_resort[REGION_ORDINARY]);
}

bool code_put_stack_map(struct code *code, uint32_t *count) {
  if (!needs_table(code)) return true;
  uint16_t name = constants_text(code->constants, text_of("StackMapTable"));
  if (!name) return code_refuse(code, OBSTACLE_CONSTANT_POOL_FULL);
  struct type *types = malloc((code->max_locals + code->max_stack + 1U) * sizeof *types);
  if (!types) {
    code->out->has_failed = true;
    return false;
  }
  struct map map = {code, types, types + code->max_locals, .has_new_locals = true,
                    .last_offset = -1};
  bool is_written = put_table(&map, name);
  free(types);
  ++*count;
  return is_written;
}
