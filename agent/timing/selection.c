#include "agent/timing/selection.h"

#include "agent/options/words.h"
#include "agent/stack/java_names.h"

_Static_assert(MOST_PATTERNS <= 64, "`matched` has a bit for each");

// `holder.name`, without joining them. With no `name.bytes`, the holder alone.
struct subject {
  struct text holder, name;
};

static char dotted(char c) {
  return c == '/' ? '.' : c;
}

static char subject_at(struct subject subject, size_t at) {
  if (at < subject.holder.size) return dotted(subject.holder.bytes[at]);
  return at == subject.holder.size ? '.' : subject.name.bytes[at - subject.holder.size - 1];
}

static bool is_only_stars(struct text rest) {
  while (word_take(&rest, "*")) continue;
  return rest.size == 0;
}

static bool could_be_a_name(struct text rest) {
  return rest.size > 0 && !memchr(rest.bytes, '.', rest.size);
}

// `ends_well` judges what is left of the pattern when the subject has run out. Only the latest star
// ever needs to take more.
static bool glob(struct text pattern, struct subject subject, bool (*ends_well)(struct text rest)) {
  size_t size = subject.holder.size + (subject.name.bytes ? 1 + subject.name.size : 0);
  size_t after_star = 0, star_end = 0;
  for (size_t next = 0, at = 0;;) {
    if (at == size) {
      size_t from = next == after_star && next > 0 ? next - 1 : next;
      if (ends_well((struct text){pattern.bytes + from, pattern.size - from})) return true;
    } else if (next < pattern.size && pattern.bytes[next] == '*') {
      after_star = ++next;
      star_end = at;
      continue;
    } else if (next < pattern.size && dotted(pattern.bytes[next]) == subject_at(subject, at)) {
      next++, at++;
      continue;
    }
    if (!after_star || star_end == size) return false;
    next = after_star;
    at = ++star_end;
  }
}

static bool is_in_jdk(struct text holder) {
  static const char *const packages[] = {"java/", "javax/", "jdk/", "sun/", "com/sun/"};
  for (size_t i = 0; i < sizeof packages / sizeof *packages; i++) {
    if (text_starts_with(holder, packages[i])) return true;
  }
  return false;
}

static struct text after_last(struct text text, char separator) {
  const char *found = memrchr(text.bytes, separator, text.size);
  return found ? (struct text){found + 1, text.size - (size_t)(found + 1 - text.bytes)} : text;
}

// The package may be left out. But `Main.*` or `Rec*` must not put probes all over the JDK.
static bool names(const struct method_pattern *pattern, struct subject subject,
                  bool (*ends_well)(struct text rest)) {
  if (glob(pattern->name, subject, ends_well)) return true;
  if (!pattern->excludes && is_in_jdk(subject.holder)) return false;
  return glob(pattern->name, (struct subject){after_last(subject.holder, '/'), subject.name},
              ends_well);
}

static bool names_class(const struct method_pattern *pattern, struct text holder) {
  return pattern->may_be_class && names(pattern, (struct subject){.holder = holder}, is_only_stars);
}

static bool is_same(struct text pattern, struct text text) {
  return glob(pattern, (struct subject){.holder = text}, is_only_stars);
}

// Takes one type off the front of both.
static bool take_type(struct text *wanted, struct text *descriptor) {
  size_t size = 0;
  while (size < wanted->size && !strchr(",[)", wanted->bytes[size])) size++;
  struct text name = {wanted->bytes, size};
  *wanted = (struct text){wanted->bytes + size, wanted->size - size};
  while (word_take(descriptor, "[")) {
    if (!word_take(wanted, "[]")) return false;
  }
  if (descriptor->size == 0) return false;
  const char *start = descriptor->bytes;
  const char *last = *start == 'L' ? memchr(start, ';', descriptor->size) : start;
  if (!last) return false;
  *descriptor = (struct text){last + 1, descriptor->size - (size_t)(last + 1 - start)};
  if (last == start)
    return java_primitive(*start) && is_same(name, text_of(java_primitive(*start)));
  struct text type = {start + 1, (size_t)(last - start - 1)};
  return is_same(name, type) || is_same(name, after_last(type, '/')) ||
         is_same(name, after_last(type, '$'));
}

// `(int,java.lang.String[])`, as reports spell them.
static bool has_java_parameters(struct text wanted, struct text descriptor) {
  if (!word_take(&wanted, "(") || !word_take(&descriptor, "(")) return false;
  for (bool is_first = true; !word_take(&descriptor, ")"); is_first = false) {
    if ((!is_first && !word_take(&wanted, ",")) || !take_type(&wanted, &descriptor)) return false;
  }
  return text_equal(wanted, text_of(")"));
}

static bool has_parameters(const struct method_pattern *pattern, struct text descriptor) {
  if (pattern->parameters.size == 0) return true;
  if (descriptor.size == 0) return !pattern->excludes;
  struct text without_result = {descriptor.bytes,
                                descriptor.size - after_last(descriptor, ')').size};
  return is_same(pattern->parameters, descriptor) || is_same(pattern->parameters, without_result) ||
         has_java_parameters(pattern->parameters, descriptor);
}

static void note_matches(struct selection *selection, uint64_t lines) {
  if (lines & ~atomic_load_explicit(&selection->matched, memory_order_relaxed)) {
    atomic_fetch_or_explicit(&selection->matched, lines, memory_order_relaxed);
  }
}

bool selection_has(struct selection *selection, struct text holder, struct text name,
                   struct text descriptor) {
  uint64_t including = 0, excluding = 0;
  for (size_t line = 0; line < selection->count; line++) {
    const struct method_pattern *pattern = &selection->patterns[line];
    if (names_class(pattern, holder) ||
        (names(pattern, (struct subject){holder, name}, is_only_stars) &&
         has_parameters(pattern, descriptor))) {
      *(pattern->excludes ? &excluding : &including) |= UINT64_C(1) << line;
    }
  }
  if (including) note_matches(selection, including | excluding);
  return including && !excluding;
}

static bool is_any_name(struct text rest) {
  return rest.size > 0 && is_only_stars(rest);
}

static enum coverage coverage_by(const struct method_pattern *pattern, struct text holder) {
  struct subject up_to_the_name = {holder, text_of("")};
  if (names_class(pattern, holder)) return COVERS_ALL;
  if (!names(pattern, up_to_the_name, could_be_a_name)) return COVERS_NONE;
  bool is_whole = pattern->parameters.size == 0 && names(pattern, up_to_the_name, is_any_name);
  return is_whole ? COVERS_ALL : COVERS_SOME;
}

enum coverage selection_of_class(struct selection *selection, struct text holder) {
  enum coverage included = COVERS_NONE, excluded = COVERS_NONE;
  uint64_t whole = 0;
  for (size_t line = 0; line < selection->count; line++) {
    enum coverage coverage = coverage_by(&selection->patterns[line], holder);
    enum coverage *most = selection->patterns[line].excludes ? &excluded : &included;
    if (coverage > *most) *most = coverage;
    if (coverage == COVERS_ALL) whole |= UINT64_C(1) << line;
  }
  if (included == COVERS_NONE) return COVERS_NONE;
  note_matches(selection, whole);
  return excluded == COVERS_NONE ? included : excluded == COVERS_ALL ? COVERS_NONE : COVERS_SOME;
}

bool selection_has_matched(const struct selection *selection, size_t line) {
  return atomic_load_explicit(&selection->matched, memory_order_relaxed) >> line & 1;
}

void selection_init(struct selection *selection, const char *list) {
  selection->count = 0;
  atomic_store_explicit(&selection->matched, 0, memory_order_relaxed);
  java_spelling_of(list, selection->bytes);
  const char *rest = selection->bytes;
  for (struct text line; pattern_list_next(&rest, &line);) {
    struct method_pattern *pattern = &selection->patterns[selection->count++];
    pattern->excludes = word_take(&line, "!");
    size_t name_size = strcspn(line.bytes, "(\n");
    pattern->name = (struct text){line.bytes, name_size};
    pattern->parameters = (struct text){line.bytes + name_size, line.size - name_size};
    struct text last = after_last(pattern->name, '.');
    pattern->may_be_class = name_size == line.size && !memchr(last.bytes, '*', last.size);
  }
}
