// The outline of a class file, and its constants (JVMS 4.1, 4.4). Points into the file's bytes.
#ifndef DUNLIN_AGENT_BYTECODE_CLASS_FILE_H
#define DUNLIN_AGENT_BYTECODE_CLASS_FILE_H

#include "agent/base/text.h"
#include "agent/bytecode/bytes.h"
#include "agent/bytecode/rewrite.h"

enum constant_tag {
  CONSTANT_UTF8 = 1,
  CONSTANT_CLASS = 7,
  CONSTANT_FIELD = 9,
  CONSTANT_METHOD = 10,
  CONSTANT_INTERFACE_METHOD = 11,
  CONSTANT_NAME_AND_TYPE = 12,
  CONSTANT_INVOKE_DYNAMIC = 18,
};

enum { ACCESS_STATIC = 0x8, ACCESS_NATIVE = 0x100, ACCESS_ABSTRACT = 0x400 };
enum { CONSTANT_COUNT_POSITION = 8 };

struct class_file {
  const uint8_t *bytes;
  size_t size;
  uint16_t major_version;
  uint16_t constant_count;
  uint32_t *constant_positions;  // 0 for an index that names no constant
  size_t constants_end;
  uint16_t this_class;
  struct text name;
  struct text source_file;
  uint16_t method_count;
  struct input methods;  // from the first one to the end of the file
};

// REWRITE_DONE when every part lies within the file. Release it whatever the result.
enum rewrite_status class_file_read(struct class_file *file, const void *bytes, size_t size);
void class_file_release(struct class_file *file);

// What follows the tag, or NULL when `index` names no such constant. The texts are then empty.
const uint8_t *class_file_constant(const struct class_file *file, uint32_t index,
                                   enum constant_tag tag);
struct text class_file_text(const struct class_file *file, uint32_t index);
struct text class_file_class(const struct class_file *file, uint32_t index);

// A field, a method, or a dynamic call site, which has no holder.
struct member {
  struct text holder;
  struct text name;
  struct text descriptor;
};

struct member class_file_member(const struct class_file *file, uint32_t index);

struct attribute {
  uint16_t name_index;
  struct text name;
  struct input body;
};

enum { ATTRIBUTE_HEADER_SIZE = 6 };

struct attribute take_attribute(const struct class_file *file, struct input *in);

static inline bool is_named(struct text text, const char *name) {
  return text_equal(text, text_of(name));
}

// Gives the position that end_attribute needs to fill in the length.
size_t begin_attribute(struct output *out, uint16_t name_index);
void end_attribute(struct output *out, size_t body_position);

#endif
