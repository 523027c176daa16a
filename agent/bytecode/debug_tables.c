// Moves the offsets in a Code attribute's other attributes. Unknown ones are dropped: the JVM
// ignores them, and their offsets would be wrong.
#include "agent/bytecode/annotations.h"
#include "agent/bytecode/code.h"

// The kinds of type annotation that code can have (JVMS 4.7.20).
enum {
  TARGET_VARIABLE = 0x40,
  TARGET_RESOURCE = 0x41,
  TARGET_CATCH = 0x42,
  TARGET_FIRST_WITH_ARGUMENT = 0x47,
  TARGET_LAST = 0x4b,
};

// The first line and the parameters also cover `enter`.
static uint32_t moved(const struct code *code, uint32_t pc) {
  return pc ? code->spots[pc].start : 0;
}

static void copy(struct code *code, struct input *in, size_t size) {
  const uint8_t *bytes = take(in, size);
  if (bytes) put(code->out, bytes, size);
}

static void count_line_entries(struct code *code, struct input in) {
  for (uint32_t left = take_u2(&in); left && !in.has_failed; left--) {
    uint16_t pc = take_u2(&in);
    take(&in, 2);
    if (pc < code->size && code->spots[pc].line_entries < 2) code->spots[pc].line_entries++;
  }
}

// Of several lines at one offset, HotSpot takes the first for the instruction right there and the
// last for those after it. So they are repeated at an instruction that probes have pushed away.
static bool put_lines(struct code *code, struct input *in) {
  size_t position = code->out->size;
  uint32_t count = 0;
  put_u2(code->out, 0);
  for (uint32_t left = take_u2(in); left && !in->has_failed; left--) {
    uint16_t pc = take_u2(in), line = take_u2(in);
    if (pc >= code->size) return false;
    const struct spot *spot = &code->spots[pc];
    put_u4(code->out, moved(code, pc) << 16 | line);
    count++;
    if (spot->line_entries > 1 && spot->at != moved(code, pc)) {
      put_u4(code->out, spot->at << 16 | line);
      count++;
    }
  }
  patch_u2(code->out, position, count);
  return count <= UINT16_MAX;
}

// Each entry is a range of code, and then `rest` bytes.
static bool put_ranges(struct code *code, struct input *in, size_t rest) {
  uint32_t count = take_u2(in);
  put_u2(code->out, count);
  while (count-- && !in->has_failed) {
    uint32_t from = take_u2(in), to = from + take_u2(in);
    if (!code_has_boundary(code, from) || !code_has_boundary(code, to)) return false;
    put_u2(code->out, moved(code, from));
    put_u2(code->out, moved(code, to) - moved(code, from));
    copy(code, in, rest);
  }
  return true;
}

static bool put_annotation_target(struct code *code, struct input *in) {
  uint8_t kind = take_u1(in);
  if (kind < TARGET_VARIABLE || kind > TARGET_LAST) return false;
  put_u1(code->out, kind);
  if (kind <= TARGET_RESOURCE) return put_ranges(code, in, 2);
  uint16_t operand = take_u2(in);
  if (kind == TARGET_CATCH) {
    put_u2(code->out, operand + code->handlers_in_front);
    return operand < code->handler_count;
  }
  if (operand >= code->size) return false;
  put_u2(code->out, code->spots[operand].at);
  if (kind >= TARGET_FIRST_WITH_ARGUMENT) copy(code, in, 1);
  return true;
}

static bool put_type_annotations(struct code *code, struct input *in) {
  uint32_t count = take_u2(in);
  put_u2(code->out, count);
  while (count-- && !in->has_failed) {
    if (!put_annotation_target(code, in)) return false;
    const uint8_t *rest = in->at;
    take(in, 2 * (size_t)take_u1(in));  // the path within the type
    take_annotation(in);
    put(code->out, rest, (size_t)(in->at - rest));
  }
  return true;
}

static bool put_table(struct code *code, struct attribute attribute, uint32_t *count) {
  struct input *in = &attribute.body;
  size_t start = code->out->size, body = begin_attribute(code->out, attribute.name_index);
  if (is_named(attribute.name, "LineNumberTable")) {
    if (!put_lines(code, in) || !is_used_up(in)) return false;
  } else if (is_named(attribute.name, "LocalVariableTable") ||
             is_named(attribute.name, "LocalVariableTypeTable")) {
    if (!put_ranges(code, in, 6) || !is_used_up(in)) return false;
  } else if (!(is_named(attribute.name, "RuntimeVisibleTypeAnnotations") ||
               is_named(attribute.name, "RuntimeInvisibleTypeAnnotations")) ||
             !put_type_annotations(code, in) || !is_used_up(in)) {
    // The JVM ignores these annotations too, so broken ones are no reason to give up.
    code->out->size = start;
    return true;
  }
  end_attribute(code->out, body);
  return ++*count <= UINT16_MAX;
}

bool code_put_debug_tables(struct code *code, uint32_t *count) {
  struct input in = code->attributes;
  for (uint32_t left = code->attribute_count; left; left--) {
    struct attribute attribute = take_attribute(code->file, &in);
    if (is_named(attribute.name, "LineNumberTable")) count_line_entries(code, attribute.body);
  }
  in = code->attributes;
  for (uint32_t left = code->attribute_count; left; left--) {
    if (!put_table(code, take_attribute(code->file, &in), count)) return false;
  }
  return true;
}
