#include "tools/dunlin/query/collapsed_frames.h"

#include <ctype.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "agent/options/words.h"
#include "agent/stack/java_names.h"
#include "tools/dunlin/query/collapsed_lines.h"
#include "tools/dunlin/query/naming.h"

#define NOT_TOLD FRAME_KIND_COUNT

static struct text before(struct text text, size_t end) {
  return (struct text){text.bytes, end};
}

static struct text from(struct text text, size_t start) {
  return (struct text){text.bytes + start, text.size - start};
}

// These two give the text's size when it lacks what is sought.
static size_t first_of(struct text text, const char *sought) {
  const char *found = memmem(text.bytes, text.size, sought, strlen(sought));
  return found != NULL ? (size_t)(found - text.bytes) : text.size;
}

static size_t last_of(struct text text, char sought) {
  const char *found = memrchr(text.bytes, sought, text.size);
  return found != NULL ? (size_t)(found - text.bytes) : text.size;
}

static bool has(struct text text, const char *sought) {
  return first_of(text, sought) < text.size;
}

static bool take_end(struct text *text, const char *end) {
  size_t size = strlen(end);
  if (text->size < size || !text_starts_with(from(*text, text->size - size), end)) return false;
  text->size -= size;
  return true;
}

// Takes `lead` and a number from the end.
static bool take_number(struct text *text, const char *lead, uint32_t *number) {
  struct text rest = *text;
  uint32_t value = 0;
  for (uint32_t unit = 1; unit < 1000000000 && rest.size > 0; unit *= 10, rest.size--) {
    if (!is_digit(rest.bytes[rest.size - 1])) break;
    value += unit * (uint32_t)(rest.bytes[rest.size - 1] - '0');
  }
  if (rest.size == text->size || !take_end(&rest, lead)) return false;
  *text = rest;
  *number = value;
  return true;
}

// The size of a UTF-16 code unit at the start, if it is our `\uXXXX` or the JVM's modified UTF-8.
static size_t read_unit(struct text text, uint32_t *unit) {
  const uint8_t *bytes = (const uint8_t *)text.bytes;
  if (text_starts_with(text, "\xc0\x80")) {
    *unit = 0;
    return 2;
  }
  if (text.size >= 3 && bytes[0] == 0xed && bytes[1] >> 5 == 5 && bytes[2] >> 6 == 2) {
    *unit = 0xd000U | (bytes[1] & 0x3fU) << 6 | (bytes[2] & 0x3fU);
    return 3;
  }
  if (text.size < 6 || !text_starts_with(text, "\\u")) return 0;
  char digits[5] = {0};
  memcpy(digits, bytes + 2, 4);
  if (strspn(digits, "0123456789abcdefABCDEF") < 4) return 0;
  *unit = (uint32_t)strtoul(digits, NULL, 16);
  return 6;
}

// A copy in UTF-8. Stray bytes become `\xNN`, so that different names stay different.
static struct text decoded(struct text text) {
  struct builder copy = {0};
  uint32_t high = 0, unit;
  for (size_t size; text.size > 0; text = from(text, size)) {
    size = read_unit(text, &unit);
    if (size > 0) {
      utf16_add(&copy, &high, unit);
      continue;
    }
    utf16_finish(&copy, &high);
    const utf8proc_uint8_t *bytes = (const utf8proc_uint8_t *)text.bytes;
    utf8proc_ssize_t valid = utf8proc_iterate(bytes, text.size, &(utf8proc_int32_t){0});
    size = valid > 0 ? (size_t)valid : 1;
    if (valid > 0) {
      builder_add(&copy, before(text, size));
    } else {
      builder_format(&copy, "\\x%02x", *bytes);
    }
  }
  utf16_finish(&copy, &high);
  return builder_text(&copy);
}

static struct text replacing(struct text copy, char old, char with) {
  for (size_t i = 0; i < copy.size; i++) {
    if (copy.bytes[i] == old) ((char *)copy.bytes)[i] = with;
  }
  return copy;
}

static enum frame_kind take_kind(struct text *name, bool *is_kernel) {
  static const char *const suffixes[] = {"_[j]", "_[i]", "_[0]", "_[1]", "_[k]"};
  static const enum frame_kind kinds[] = {FRAME_JAVA, FRAME_INLINED, FRAME_INTERPRETED, FRAME_C1,
                                          FRAME_NATIVE};
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
    if (name->size <= strlen(suffixes[i]) || !take_end(name, suffixes[i])) continue;
    *is_kernel = kinds[i] == FRAME_NATIVE;
    return kinds[i];
  }
  for (enum frame_kind kind = FRAME_JAVA; kind <= FRAME_NATIVE; kind++) {
    struct text rest = *name;
    if (take_end(&rest, "]") && take_end(&rest, frame_kind_name(kind)) && take_end(&rest, " [")) {
      *name = rest;
      return kind;
    }
  }
  return NOT_TOLD;
}

static bool is_name_byte(char c) {
  return isalnum((unsigned char)c) || (c & 0x80) != 0 || c == '_' || c == '$' || c == '\\';
}

// Names with either dots or slashes between them.
static bool is_class_name(struct text name) {
  bool is_at_start = true;
  for (size_t i = 0; i < name.size; i++) {
    char c = name.bytes[i];
    bool is_separator = c == '.' || c == '/';
    if (is_separator ? is_at_start : !is_name_byte(c)) return false;
    if (is_at_start && is_digit(c)) return false;
    is_at_start = is_separator;
  }
  return !is_at_start && !(has(name, ".") && has(name, "/"));
}

// `java.util.Map`, as against the method `Map.put` and Go's `runtime.GC`.
static bool is_named_like_a_class(struct text name, enum frame_place place) {
  size_t dot = last_of(name, '.');
  if (!is_class_name(name)) return false;
  if (dot == name.size) return place == PLACE_CLASS_LEAF;
  if (has(name, "/") || !isupper((unsigned char)name.bytes[dot + 1])) return false;
  size_t earlier = last_of(before(name, dot), '.');
  if (earlier == dot) return place == PLACE_CLASS_LEAF;
  return islower((unsigned char)name.bytes[earlier + 1]);
}

static char primitive_code(struct text type) {
  for (const char *code = "BCDFIJSZ"; *code != '\0'; code++) {
    if (text_equal(type, text_of(java_primitive(*code)))) return *code;
  }
  return text_equal(type, text_of("void")) ? 'V' : '\0';
}

// From a descriptor, in which `|` or `:` stands for `;`, or from `(int,java.lang.String[])`.
static struct text descriptor_of(struct text parameters) {
  if (!take_end(&parameters, ")")) {
    return replacing(replacing(decoded(parameters), '|', ';'), ':', ';');
  }
  struct builder descriptor = {0};
  builder_add_string(&descriptor, "(");
  for (size_t start = 1, size; start < parameters.size; start += size + 1) {
    size = first_of(from(parameters, start), ",");
    struct text type = word_trim(before(from(parameters, start), size));
    while (take_end(&type, "[]")) builder_add_string(&descriptor, "[");
    char code = primitive_code(type);
    builder_add(&descriptor, (struct text){code != '\0' ? &code : "L", 1});
    if (code != '\0') continue;
    builder_add(&descriptor, type);
    builder_add_string(&descriptor, ";");
  }
  builder_add_string(&descriptor, ")");
  struct text copy = replacing(decoded(builder_text(&descriptor)), '.', '/');
  free(descriptor.bytes);
  return copy;
}

// The JVM's own map for perf spells methods as `void java.lang.Thread.run()`.
static struct text without_result_type(struct text name) {
  size_t space = first_of(name, " ");
  if (space == name.size) return name;
  struct text type = before(name, space), rest = from(name, space + 1);
  while (take_end(&type, "[]")) continue;
  bool is_type = primitive_code(type) != '\0' || is_named_like_a_class(type, PLACE_CLASS_LEAF);
  return is_type && has(rest, ".") && (has(type, ".") || primitive_code(type) != '\0') ? rest
                                                                                       : name;
}

static bool is_library(struct text name) {
  return take_end(&name, ".so") || has(name, ".so.");
}

// perf-map-agent's `Ljava/util/Map;::put` comes with a colon for its semicolon, and may have lost
// its L.
static bool split_method(struct text name, struct text *holder, struct text *method) {
  size_t end = first_of(name, ":"), start = end + 1;
  if (end < name.size) {
    while (start < name.size && (name.bytes[start] == ':' || name.bytes[start] == '.')) start++;
    bool is_of_cpp = start - end == 2 && name.bytes[end + 1] == ':';
    bool has_package = has(before(name, end), "/");
    if (start - end == 1 || (is_of_cpp && !has_package)) return false;
    *holder = before(name, end);
    if (!is_of_cpp && end > 1 && name.bytes[0] == 'L') *holder = from(*holder, 1);
  } else {
    end = last_of(name, '.');
    start = end + 1;
    *holder = before(name, end);
  }
  if (start >= name.size) return false;
  *holder = java_stable_class(*holder);
  *method = from(name, start);
  return is_class_name(*holder) && !is_digit(method->bytes[0]) && !has(*method, "/");
}

static bool read_method(struct text name, struct spelled_frame *frame) {
  uint32_t line = 0;
  take_number(&name, ":", &line);
  size_t opening = first_of(name, "(");
  struct text parameters = from(name, opening), holder, method;
  name = without_result_type(before(name, opening));
  bool is_spaced = parameters.size > 0 && name.size > 0 && name.bytes[name.size - 1] == ' ';
  if (is_spaced || is_library(name) || !split_method(name, &holder, &method)) return false;
  frame->function.holder = replacing(decoded(holder), '/', '.');
  frame->function.name = decoded(method);
  if (parameters.size > 0) frame->function.signature = descriptor_of(parameters);
  frame->line = line;
  return true;
}

static bool read_class(struct text name, enum frame_place place, struct spelled_frame *frame) {
  struct text element = name;
  while (take_end(&element, "[]")) continue;
  struct text brackets = from(name, element.size);
  element = java_stable_class(element);
  bool is_array = brackets.size > 0 && is_class_name(element) && place != PLACE_CALLER;
  if (!is_array && (brackets.size > 0 || !is_named_like_a_class(element, place))) return false;
  struct text copy = replacing(decoded(element), '/', '.');
  struct builder holder = {(char *)copy.bytes, copy.size, copy.size};
  builder_add(&holder, brackets);
  frame->function.holder = builder_text(&holder);
  frame->kind = place == PLACE_CALLER ? FRAME_JAVA : FRAME_CLASS;
  return true;
}

// async-profiler can put the library and a backtick before a function.
static void read_other(struct text name, bool is_kernel, struct spelled_frame *frame) {
  size_t backtick = first_of(name, "`");
  bool has_library = backtick + 1 < name.size && is_library(before(name, backtick));
  struct text library = has_library ? before(name, backtick) : text_of(is_kernel ? "[kernel]" : "");
  if (has_library) name = from(name, backtick + 1);
  frame->function.holder = decoded(library);
  frame->function.name = decoded(name);
  if (frame_is_java(frame->kind)) frame->kind = FRAME_STUB;
  if (frame->kind != NOT_TOLD) return;
  bool is_in_jvm = has_library ? text_equal(library, text_of("libjvm.so"))
                               : has(name, "::") || text_starts_with(name, "JVM_");
  bool is_mark = text_starts_with(name, "[") && take_end(&name, "]");
  frame->kind = is_mark ? FRAME_MARK : is_in_jvm ? FRAME_JVM : FRAME_NATIVE;
}

struct spelled_frame collapsed_frame(struct text spelling, enum frame_place place) {
  bool is_kernel = false;
  struct spelled_frame frame = {.kind = take_kind(&spelling, &is_kernel)};
  bool may_be_java = frame.kind == NOT_TOLD || frame_is_java(frame.kind);
  // async-profiler marks allocated classes as inlined or as the kernel's.
  bool is_class = (may_be_java || is_kernel) && read_class(spelling, place, &frame);
  if (!is_class && !(may_be_java && read_method(spelling, &frame))) {
    read_other(spelling, is_kernel, &frame);
  }
  if (frame.kind == NOT_TOLD) frame.kind = FRAME_JAVA;
  struct function *function = &frame.function;
  struct text *pieces[] = {&function->name, &function->signature, &function->file};
  for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++) {
    if (pieces[i]->bytes == NULL) *pieces[i] = decoded(text_of(""));
  }
  return frame;
}

bool collapsed_thread(struct text spelling, struct thread *thread) {
  if (!word_take(&spelling, "[") || !take_end(&spelling, "]")) return false;
  if (!take_number(&spelling, "tid=", &thread->tid)) return false;
  thread->name = decoded(word_trim(spelling));
  return true;
}
