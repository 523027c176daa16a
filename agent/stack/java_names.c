#include "agent/stack/java_names.h"

#include <stdint.h>

void java_name_set(struct java_name *name, struct text text) {
  name->size = text.size < JAVA_NAME_CAPACITY ? text.size : JAVA_NAME_CAPACITY;
  if (name->size) memcpy(name->bytes, text.bytes, name->size);
}

static struct text text_in(const struct java_name *name) {
  return (struct text){name->bytes, name->size};
}

// The ten bits of the surrogate at `bytes`, or -1 when there is none of that kind.
static int surrogate_bits(const uint8_t *bytes, uint8_t kind) {
  bool matches = bytes[0] == 0xed && (bytes[1] & 0xf0) == kind && (bytes[2] & 0xc0) == 0x80;
  return matches ? (bytes[1] & 0x0f) << 6 | (bytes[2] & 0x3f) : -1;
}

struct text java_name_as_text(struct java_name *name) {
  uint8_t *bytes = (uint8_t *)name->bytes;
  size_t out = 0;
  for (size_t in = 0; in < name->size;) {
    size_t left = name->size - in;
    int high = left >= 6 ? surrogate_bits(bytes + in, 0xa0) : -1;
    int low = high >= 0 ? surrogate_bits(bytes + in + 3, 0xb0) : -1;
    if (low >= 0) {
      uint32_t code = 0x10000 + ((uint32_t)high << 10 | (uint32_t)low);
      bytes[out++] = (uint8_t)(0xf0 | code >> 18);
      for (int shift = 12; shift >= 0; shift -= 6) bytes[out++] = 0x80 | ((code >> shift) & 0x3f);
      in += 6;
    } else if (left >= 2 && bytes[in] == 0xc0 && bytes[in + 1] == 0x80) {
      bytes[out++] = 0;
      in += 2;
    } else {
      bytes[out++] = bytes[in++];
    }
  }
  name->size = out;
  return text_in(name);
}

static char *put_surrogate(char *out, uint32_t unit) {
  *out++ = (char)0xed;
  *out++ = (char)(0x80 | (unit >> 6 & 0x3f));
  *out++ = (char)(0x80 | (unit & 0x3f));
  return out;
}

void java_spelling_of(const char *text, char *out) {
  for (const uint8_t *in = (const uint8_t *)text; *in;) {
    bool is_long =
        *in >= 0xf0 && (in[1] & 0xc0) == 0x80 && (in[2] & 0xc0) == 0x80 && (in[3] & 0xc0) == 0x80;
    if (!is_long) {
      *out++ = (char)*in++;
      continue;
    }
    uint32_t code = *in++ & 7;
    for (int i = 0; i < 3; i++) code = code << 6 | (*in++ & 0x3f);
    code -= 0x10000;
    out = put_surrogate(put_surrogate(out, 0xd800 | (code >> 10 & 0x3ff)), 0xdc00 | (code & 0x3ff));
  }
  *out = '\0';
}

static bool is_one_of(char character, const char *set) {
  return character && strchr(set, character);
}

// Where the run of `digits` that ends the name begins.
static size_t trailing(const struct text *name, const char *digits) {
  size_t start = name->size;
  while (start > 0 && is_one_of(name->bytes[start - 1], digits)) start--;
  return start;
}

static bool comes_before(const struct text *name, size_t end, const char *text) {
  size_t size = strlen(text);
  return end >= size && memcmp(name->bytes + end - size, text, size) == 0;
}

static void drop_run_specific_suffixes(struct text *name) {
  // The JVM adds `+0x…` to a hidden class, which JVMTI shows as `.0x…`. Before JDK 15 it added `/`
  // and an address or a hash code.
  size_t start = trailing(name, "0123456789abcdef");
  if (name->size - start >= 8 &&
      (comes_before(name, start, "+0x") || comes_before(name, start, ".0x") ||
       comes_before(name, start, "/0x"))) {
    name->size = start - 3;
  }
  start = trailing(name, "0123456789");
  if (start < name->size && comes_before(name, start, "/")) name->size = start - 1;
  start = trailing(name, "0123456789");
  if (start < name->size && comes_before(name, start, "$$Lambda$")) name->size = start - 1;
}

struct text java_stable_class(struct text name) {
  drop_run_specific_suffixes(&name);
  return name;
}

struct text java_name_as_class(struct java_name *name) {
  name->size = java_stable_class(text_in(name)).size;
  for (size_t i = 0; i < name->size; i++) {
    if (name->bytes[i] == '/') name->bytes[i] = '.';
  }
  return java_name_as_text(name);
}

const char *java_primitive(char letter) {
  static const char letters[] = "BCDFIJSZ";
  static const char *const names[] = {"byte", "char", "double", "float",
                                      "int",  "long", "short",  "boolean"};
  return is_one_of(letter, letters) ? names[strchr(letters, letter) - letters] : NULL;
}

struct text java_name_as_type(struct java_name *name) {
  size_t dimensions = 0;
  while (dimensions < name->size && name->bytes[dimensions] == '[') dimensions++;
  const char *element = name->bytes + dimensions;
  size_t size = name->size - dimensions;
  if (size == 1 && java_primitive(*element)) {
    java_name_set(name, text_of(java_primitive(*element)));
  } else if (size > 2 && *element == 'L') {
    name->size = size - 2;
    memmove(name->bytes, element + 1, name->size);
    java_name_as_class(name);
  } else {
    return java_name_as_text(name);
  }
  for (; dimensions > 0 && name->size + 2 <= JAVA_NAME_CAPACITY; dimensions--) {
    name->bytes[name->size++] = '[';
    name->bytes[name->size++] = ']';
  }
  return text_in(name);
}

struct function java_names_as_function(struct java_names *names) {
  return (struct function){
      .holder = java_name_as_class(&names->holder),
      .name = java_name_as_text(&names->name),
      .signature = java_name_as_text(&names->signature),
      .file = java_name_as_text(&names->file),
  };
}
