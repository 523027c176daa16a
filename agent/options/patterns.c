#include "agent/options/patterns.h"

#include "agent/options/words.h"

// No spelling is more than this much longer than what was typed.
enum { GROWTH = sizeof "<init>" };

bool pattern_list_next(const char **rest, struct text *pattern) {
  *pattern = (struct text){*rest, strcspn(*rest, "\n")};
  *rest += pattern->size + ((*rest)[pattern->size] == '\n');
  return pattern->size > 0;
}

bool pattern_list_includes(const char *list) {
  for (struct text pattern; pattern_list_next(&list, &pattern);) {
    if (*pattern.bytes != '!') return true;
  }
  return false;
}

static bool append(char list[PATTERN_LIST_SIZE], struct text pattern, struct refusal *refusal) {
  size_t count = 0;
  const char *rest = list;
  for (struct text other; pattern_list_next(&rest, &other); count++) {
    if (text_equal(other, pattern)) return true;
  }
  size_t size = strlen(list);
  if (count == MOST_PATTERNS || size + pattern.size + 2 > PATTERN_LIST_SIZE) {
    return refuse(refusal, "", "there may be %d patterns at most, of %d bytes in all",
                  MOST_PATTERNS, PATTERN_LIST_SIZE);
  }
  if (size > 0) list[size++] = '\n';
  memcpy(list + size, pattern.bytes, pattern.size);
  list[size + pattern.size] = '\0';
  return true;
}

bool pattern_list_join(char list[PATTERN_LIST_SIZE], const char *more, struct refusal *refusal) {
  for (struct text pattern; pattern_list_next(&more, &pattern);) {
    if (!append(list, pattern, refusal)) return false;
  }
  return true;
}

static char *put(char *out, const char *text) {
  return mempcpy(out, text, strlen(text));
}

static char take_byte(struct text *typed) {
  typed->size--;
  return *typed->bytes++;
}

// `a/b/C::f` and `a.b.C#f` are `a.b.C.f`.
static char *spell_name(struct text typed, char *out) {
  while (typed.size > 0) {
    if (text_equal(typed, text_of("::new"))) return put(out, ".<init>");
    if (word_take(&typed, "::") || word_take(&typed, "#") || word_take(&typed, "/")) {
      *out++ = '.';
    } else {
      *out++ = take_byte(&typed);
    }
  }
  return out;
}

static char *spell_parameters(struct text typed, char *out) {
  while (typed.size > 0) {
    if (word_take(&typed, "...")) {
      out = put(out, "[]");
    } else if (!word_take(&typed, " ")) {
      *out++ = take_byte(&typed);
    }
  }
  return out;
}

static const char *flaw_in(struct text name, struct text parameters) {
  for (size_t i = 0; i < name.size + parameters.size; i++) {
    unsigned char c =
        (unsigned char)(i < name.size ? name.bytes[i] : parameters.bytes[i - name.size]);
    if (c < ' ' || c == 0x7f) return "it has a control character";
  }
  if (name.size == 0) return "it names no class or method";
  if (strchr("./#:", name.bytes[name.size - 1])) {
    return "it ends with a separator, where a * may be missing";
  }
  if (memchr(name.bytes, '[', name.size) || memchr(name.bytes, '\\', name.size) ||
      memchr(name.bytes, '?', name.size)) {
    return "* is the only wildcard, and nothing needs escaping";
  }
  if (parameters.size > 0 && !memchr(parameters.bytes, ')', parameters.size) &&
      parameters.bytes[parameters.size - 1] != '*') {
    return "its parenthesis is not closed";
  }
  return NULL;
}

static bool add_one(char list[PATTERN_LIST_SIZE], struct text typed, struct refusal *refusal) {
  char spelled[PATTERN_LIST_SIZE + GROWTH];
  if (typed.size >= PATTERN_LIST_SIZE) return append(list, typed, refusal);
  char *end = word_take(&typed, "!") ? put(spelled, "!") : spelled;
  const char *opening = memchr(typed.bytes, '(', typed.size);
  size_t name_size = opening ? (size_t)(opening - typed.bytes) : typed.size;
  struct text name = word_trim((struct text){typed.bytes, name_size});
  struct text parameters = {typed.bytes + name_size, typed.size - name_size};
  const char *flaw = flaw_in(name, parameters);
  if (flaw) return refuse(refusal, "", "%s", flaw);
  end = spell_parameters(parameters, spell_name(name, end));
  return append(list, (struct text){spelled, (size_t)(end - spelled)}, refusal);
}

// Parameters have commas of their own, and a descriptor has semicolons.
static size_t size_of_first(const char *typed) {
  size_t size = strcspn(typed, ",;(");
  if (typed[size] != '(') return size;
  size += strcspn(typed + size, ")");
  bool returns_class = typed[size + strspn(typed + size, ")[")] == 'L';
  size += strcspn(typed + size, ",;");
  return size + (returns_class && typed[size] == ';');
}

bool pattern_list_add(char list[PATTERN_LIST_SIZE], const char *typed, struct refusal *refusal) {
  size_t size_before = strlen(list);
  bool has_any = false;
  for (const char *at = typed; *at != '\0'; at += strspn(at, ",;")) {
    size_t size = size_of_first(at);
    struct text pattern = word_trim((struct text){at, size});
    at += size;
    has_any |= pattern.size > 0;
    if (pattern.size > 0 && !add_one(list, pattern, refusal)) {
      list[size_before] = '\0';
      return false;
    }
  }
  return has_any || refuse(refusal, "", "it names no class or method");
}
