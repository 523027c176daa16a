#include "tools/dunlin/query/naming.h"

const char *frame_kind_name(enum frame_kind kind) {
  static const char *const names[FRAME_KIND_COUNT] = {
      [FRAME_MARK] = "mark",       [FRAME_JAVA] = "java",   [FRAME_INTERPRETED] = "interpreted",
      [FRAME_C1] = "c1",           [FRAME_C2] = "c2",       [FRAME_INLINED] = "inlined",
      [FRAME_JAVA_NATIVE] = "jni", [FRAME_STUB] = "stub",   [FRAME_JVM] = "jvm",
      [FRAME_NATIVE] = "native",   [FRAME_CLASS] = "class", [FRAME_LABEL] = "label",
  };
  return names[kind];
}

struct frame frame_simplify(struct frame frame, const struct query *query) {
  if (!query->lines) frame.line = 0;
  if (!query->kinds && frame_is_java(frame.kind)) frame.kind = FRAME_JAVA;
  return frame;
}

static const char *primitive_name(char code) {
  static const char codes[] = "BCDFIJSZV";
  static const char *const names[] = {"byte", "char",  "double",  "float", "int",
                                      "long", "short", "boolean", "void"};
  const char *found = code != '\0' ? strchr(codes, code) : NULL;
  return found != NULL ? names[found - codes] : "?";
}

// Returns where the next type starts.
static const char *add_type(struct builder *name, const char *at, const char *end, bool is_short) {
  size_t dimensions = 0;
  for (; at + 1 < end && *at == '['; at++) dimensions++;
  if (*at == 'L') {
    size_t start = name->size;
    for (at++; at < end && *at != ';'; at++) {
      builder_add(name, (struct text){*at == '/' ? "." : at, 1});
      if (is_short && *at == '/') name->size = start;
    }
  } else {
    builder_add_string(name, primitive_name(*at));
  }
  for (; dimensions > 0; dimensions--) builder_add_string(name, "[]");
  return at < end ? at + 1 : end;
}

static void add_types(struct builder *name, struct text descriptor, bool is_short) {
  if (descriptor.size == 0) return;
  const char *first = descriptor.bytes + 1;
  const char *end = descriptor.bytes + descriptor.size;
  builder_add_string(name, "(");
  for (const char *at = first; at < end && *at != ')';) {
    if (at != first) builder_add_string(name, ",");
    at = add_type(name, at, end, is_short);
  }
  builder_add_string(name, ")");
}

void add_parameters(struct builder *name, struct text descriptor) {
  add_types(name, descriptor, false);
}

void add_short_parameters(struct builder *name, struct text descriptor) {
  add_types(name, descriptor, true);
}

void add_result(struct builder *name, struct text descriptor) {
  if (descriptor.size == 0) return;
  const char *end = descriptor.bytes + descriptor.size;
  const char *closing = memchr(descriptor.bytes, ')', descriptor.size);
  if (closing == NULL || closing + 1 == end) return;
  builder_add_string(name, ":");
  add_type(name, closing + 1, end, false);
}

static void add_function_name(struct builder *name, const struct function *function,
                              enum frame_kind kind) {
  bool has_name = function->name.size > 0;
  if (frame_is_java(kind) || !has_name) builder_add(name, function->holder);
  if (has_name && name->size > 0) builder_add_string(name, ".");
  builder_add(name, function->name);
}

// The size of `java.util.` in `java.util.Map`.
static size_t package_prefix(struct text class_name) {
  size_t size = class_name.size;
  while (size > 0 && class_name.bytes[size - 1] != '.') size--;
  return size;
}

static struct text holder_at(enum level level, const struct function *function,
                             enum frame_kind kind) {
  struct text holder = function->holder;
  if (!frame_is_java(kind)) {
    return holder.size > 0 ? holder : text_of(kind == FRAME_STUB ? "(JVM stubs)" : "(native code)");
  }
  if (level == LEVEL_CLASS) return holder;
  size_t prefix = package_prefix(holder);
  return prefix > 0 ? (struct text){holder.bytes, prefix - 1} : text_of("(default package)");
}

struct symbol frame_symbol(const struct function *function, const struct frame *frame,
                           const struct query *query, struct builder *scratch) {
  struct symbol symbol = {.kind = frame->kind, .line = frame->line};
  bool is_code =
      frame->kind != FRAME_MARK && frame->kind != FRAME_CLASS && frame->kind != FRAME_LABEL;
  scratch->size = 0;
  if (is_code && query->level != LEVEL_METHOD) {
    builder_add(scratch, holder_at(query->level, function, frame->kind));
  } else {
    add_function_name(scratch, function, frame->kind);
    symbol.method_size = scratch->size;
    if (query->splits_overloads) symbol.descriptor = function->signature;
    if (query->signatures) add_parameters(scratch, function->signature);
    if (!query->wants_libraries) {
      symbol.file = function->file;
    } else if (!frame_is_java(frame->kind)) {
      symbol.file = function->holder;
    }
  }
  if (scratch->size == 0) builder_add_string(scratch, "[unknown: unnamed]");
  symbol.function_size = scratch->size;
  if (frame->line != 0) builder_format(scratch, ":%u", frame->line);
  if (query->kinds && is_code) builder_format(scratch, " [%s]", frame_kind_name(frame->kind));
  symbol.name = builder_text(scratch);
  return symbol;
}

static bool matches_with_or_without(const char *pattern, struct text name, size_t package_size) {
  struct text rest = {name.bytes + package_size, name.size - package_size};
  return pattern_matches(pattern, name) || (package_size > 0 && pattern_matches(pattern, rest));
}

bool frame_matches(const struct function *function, const struct frame *frame,
                   const struct patterns *patterns, struct builder *scratch) {
  if (patterns->count == 0) return false;
  struct text holder = function->holder;
  bool has_package =
      frame_is_java(frame->kind) || (frame->kind == FRAME_CLASS && function->name.size == 0);
  size_t package = has_package ? package_prefix(holder) : 0;
  scratch->size = 0;
  add_function_name(scratch, function, frame->kind);
  size_t name_size = scratch->size;
  for (size_t i = 0; i < patterns->count; i++) {
    const char *pattern = patterns->items[i];
    scratch->size = name_size;
    if (matches_with_or_without(pattern, builder_text(scratch), package)) return true;
    if (holder.size > 0 && matches_with_or_without(pattern, holder, package)) return true;
    // Otherwise `*Cart*` would match every method that takes a Cart.
    if (strchr(pattern, '(') == NULL) continue;
    builder_add(scratch, function->signature);
    if (matches_with_or_without(pattern, builder_text(scratch), package)) return true;
    scratch->size = name_size;
    add_parameters(scratch, function->signature);
    if (matches_with_or_without(pattern, builder_text(scratch), package)) return true;
  }
  return false;
}
