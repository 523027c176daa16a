#include "agent/bytecode/class_file.h"

#include <stdlib.h>

static const uint32_t MAGIC = 0xCAFEBABE;
enum { OLDEST_VERSION = 45, CONSTANT_LONG = 5, CONSTANT_DOUBLE = 6 };

// By tag. A text's own bytes come on top, and 0 marks an unknown tag.
static const uint8_t CONSTANT_SIZES[] = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4,
                                         4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

const uint8_t *class_file_constant(const struct class_file *file, uint32_t index,
                                   enum constant_tag tag) {
  uint32_t position = index < file->constant_count ? file->constant_positions[index] : 0;
  return position && file->bytes[position] == tag ? file->bytes + position + 1 : NULL;
}

struct text class_file_text(const struct class_file *file, uint32_t index) {
  const uint8_t *at = class_file_constant(file, index, CONSTANT_UTF8);
  return at ? (struct text){(const char *)at + 2, u2_at(at)} : text_of("");
}

struct text class_file_class(const struct class_file *file, uint32_t index) {
  const uint8_t *at = class_file_constant(file, index, CONSTANT_CLASS);
  return class_file_text(file, at ? u2_at(at) : 0);
}

struct member class_file_member(const struct class_file *file, uint32_t index) {
  const uint8_t *at = class_file_constant(file, index, CONSTANT_METHOD);
  if (!at) at = class_file_constant(file, index, CONSTANT_FIELD);
  if (!at) at = class_file_constant(file, index, CONSTANT_INTERFACE_METHOD);
  uint16_t holder = at ? u2_at(at) : 0;
  if (!at) at = class_file_constant(file, index, CONSTANT_INVOKE_DYNAMIC);
  const uint8_t *pair = class_file_constant(file, at ? u2_at(at + 2) : 0, CONSTANT_NAME_AND_TYPE);
  return (struct member){class_file_class(file, holder),
                         class_file_text(file, pair ? u2_at(pair) : 0),
                         class_file_text(file, pair ? u2_at(pair + 2) : 0)};
}

struct attribute take_attribute(const struct class_file *file, struct input *in) {
  uint16_t name_index = take_u2(in);
  uint32_t size = take_u4(in);
  const uint8_t *body = take(in, size);
  if (!body) return (struct attribute){.body.has_failed = true};
  return (struct attribute){name_index, class_file_text(file, name_index), {body, size, false}};
}

size_t begin_attribute(struct output *out, uint16_t name_index) {
  put_u2(out, name_index);
  put_u4(out, 0);
  return out->size;
}

void end_attribute(struct output *out, size_t body_position) {
  patch_u4(out, body_position - 4, (uint32_t)(out->size - body_position));
}

static bool read_constants(struct class_file *file, struct input *in) {
  for (uint32_t index = 1; index < file->constant_count && !in->has_failed; index++) {
    file->constant_positions[index] = (uint32_t)(in->at - file->bytes);
    uint8_t tag = take_u1(in);
    if (tag >= sizeof CONSTANT_SIZES || !CONSTANT_SIZES[tag]) return false;
    take(in, tag == CONSTANT_UTF8 ? take_u2(in) : CONSTANT_SIZES[tag]);
    if ((tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE) && ++index == file->constant_count) {
      return false;
    }
  }
  file->constants_end = (size_t)(in->at - file->bytes);
  return !in->has_failed;
}

static void skip_members(const struct class_file *file, struct input *in, uint32_t count) {
  while (count-- && !in->has_failed) {
    take(in, 2);
    struct text name = class_file_text(file, take_u2(in));
    struct text descriptor = class_file_text(file, take_u2(in));
    if (!name.size || !descriptor.size) in->has_failed = true;
    for (uint32_t left = take_u2(in); left && !in->has_failed; left--) take_attribute(file, in);
  }
}

static bool read_outline(struct class_file *file, struct input *in) {
  take(in, 2);  // the flags
  file->this_class = take_u2(in);
  file->name = class_file_class(file, file->this_class);
  take(in, 2);                // the parent
  take(in, 2 * take_u2(in));  // the interfaces
  skip_members(file, in, take_u2(in));
  file->method_count = take_u2(in);
  file->methods = *in;
  skip_members(file, in, file->method_count);
  file->source_file = text_of("");
  for (uint32_t left = take_u2(in); left && !in->has_failed; left--) {
    struct attribute attribute = take_attribute(file, in);
    if (is_named(attribute.name, "SourceFile")) {
      file->source_file = class_file_text(file, take_u2(&attribute.body));
    }
  }
  return is_used_up(in) && file->name.size;
}

enum rewrite_status class_file_read(struct class_file *file, const void *bytes, size_t size) {
  *file = (struct class_file){.bytes = bytes, .size = size};
  struct input in = {bytes, size, false};
  if (size > INT32_MAX || take_u4(&in) != MAGIC) return REWRITE_UNREADABLE;
  take(&in, 2);  // the minor version
  file->major_version = take_u2(&in);
  file->constant_count = take_u2(&in);
  if (file->major_version < OLDEST_VERSION || !file->constant_count ||
      file->constant_count > in.left) {
    return REWRITE_UNREADABLE;
  }
  file->constant_positions = calloc(file->constant_count, sizeof *file->constant_positions);
  if (!file->constant_positions) return REWRITE_NO_MEMORY;
  return read_constants(file, &in) && read_outline(file, &in) ? REWRITE_DONE : REWRITE_UNREADABLE;
}

void class_file_release(struct class_file *file) {
  free(file->constant_positions);
}
