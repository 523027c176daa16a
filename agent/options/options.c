// The syntax of the list that follows the agent's path: `name=value,name=value`.
#include "agent/options/options.h"

#include <stdio.h>

#include "agent/options/table.h"
#include "agent/options/words.h"

enum { MAX_ECHO = 80 };

struct item {
  struct text typed;  // all of it, for errors
  struct text name;
  bool has_value;
  const char *flaw;  // in the value's syntax
  char value[PATH_MAX];
  size_t size;
};

static bool is_quote(char c) {
  return c == '"' || c == '\'';
}

static bool can_escape(char c) {
  return c == ',' || c == '\\' || is_quote(c) || is_blank(c);
}

static const char *skip_blanks(const char *at) {
  while (is_blank(*at)) at++;
  return at;
}

// Moves one character, which may be escaped, into the value.
static const char *take_character(const char *at, struct item *item) {
  if (at[0] == '\\' && can_escape(at[1])) at++;
  if (item->size + 1 < sizeof item->value) {
    item->value[item->size++] = *at;
  } else {
    item->flaw = "its value is too long";
  }
  return at + 1;
}

static const char *read_plain_value(const char *at, struct item *item) {
  size_t size_without_blanks = 0;
  bool is_pattern = word_is(item->name, "time");
  const char *end_of_parameters = at;
  while (*at != '\0' && (*at != ',' || at < end_of_parameters)) {
    if (is_pattern && *at == '(' && at[1 + strcspn(at + 1, "()=")] == ')') {
      end_of_parameters = strchr(at, ')');
    }
    bool blank = is_blank(*at);
    at = take_character(at, item);
    if (!blank) size_without_blanks = item->size;
  }
  item->size = size_without_blanks;
  return at;
}

static const char *read_quoted_value(const char *start, struct item *item) {
  const char *at = start + 1;
  while (*at != '\0' && *at != *start) at = take_character(at, item);
  if (*at == '\0') {
    item->flaw = "its quote is not closed";
    // Go on from the first comma, so that a later onerror=continue still counts.
    return start + strcspn(start, ",");
  }
  at = skip_blanks(at + 1);
  if (*at != '\0' && *at != ',') item->flaw = "a comma must follow the closing quote";
  return at + strcspn(at, ",");
}

// Reads up to the next comma that is not part of a value, and returns where that is.
static const char *read_item(const char *start, struct item *item) {
  const char *at = start + strcspn(start, ",=");
  item->name = word_trim((struct text){start, (size_t)(at - start)});
  item->has_value = *at == '=';
  item->flaw = NULL;
  item->size = 0;
  if (item->has_value) {
    at = skip_blanks(at + 1);
    at = is_quote(*at) ? read_quoted_value(at, item) : read_plain_value(at, item);
  }
  item->value[item->size] = '\0';
  item->typed = word_trim((struct text){start, (size_t)(at - start)});
  return at;
}

// A short piece of the user's text that is safe in a one-line message: all but printable ASCII and
// the micro sign shows as `\xNN`, which also reveals a pasted look-alike or invisible character.
static const char *echo(struct text typed, char shown[MAX_ECHO]) {
  size_t size = 0;
  while (typed.size > 0 && size + sizeof "\\xNN..." <= MAX_ECHO) {
    if (word_take(&typed, "\u00b5")) {
      size += (size_t)snprintf(shown + size, MAX_ECHO - size, "\u00b5");
      continue;
    }
    unsigned char c = (unsigned char)*typed.bytes++;
    typed.size--;
    size +=
        (size_t)snprintf(shown + size, MAX_ECHO - size, c >= ' ' && c < 0x7f ? "%c" : "\\x%02x", c);
  }
  (void)snprintf(shown + size, MAX_ECHO - size, "%s", typed.size > 0 ? "..." : "");
  return shown;
}

static void explain_unknown(const struct item *item, char error[OPTIONS_MAX_ERROR]) {
  char shown[MAX_ECHO];
  struct text name = item->name.size > 0 ? item->name : item->typed;
  echo(name, shown);
  while (word_take(&name, "-")) continue;
  const struct option_row *row = option_nearest(name);
  if (!item->has_value && memchr(name.bytes, '*', name.size)) {
    (void)snprintf(error, OPTIONS_MAX_ERROR,
                   "unknown option '%s'; each pattern needs its own time= or span=", shown);
  } else {
    (void)snprintf(error, OPTIONS_MAX_ERROR, "unknown option '%s'; did you mean %s=%s?", shown,
                   row->name, row->argument);
  }
}

static bool apply(struct options *options, const struct item *item, char error[OPTIONS_MAX_ERROR]) {
  if (item->typed.size == 0) return true;
  char shown[MAX_ECHO];
  const struct option_row *row = option_find(item->name);
  if (row == NULL) {
    explain_unknown(item, error);
    return false;
  }
  if (item->flaw != NULL) {
    (void)snprintf(error, OPTIONS_MAX_ERROR, "bad option '%s': %s; expected %s=%s",
                   echo(item->typed, shown), item->flaw, row->name, row->argument);
    return false;
  }
  struct refusal refusal;
  if (option_set(options, row, item->has_value ? item->value : NULL, &refusal)) return true;
  (void)snprintf(error, OPTIONS_MAX_ERROR, "bad option '%s': %s; try %s=%s",
                 echo(item->typed, shown), refusal.reason, row->name, refusal.suggestion);
  return false;
}

// Reads on after a mistake, and reports the first.
static bool apply_list(struct options *options, const char *text, char error[OPTIONS_MAX_ERROR]) {
  error[0] = '\0';
  bool valid = true;
  for (const char *at = text == NULL ? "" : text; *at != '\0'; at += *at == ',') {
    struct item item;
    char later_error[OPTIONS_MAX_ERROR];
    at = read_item(at, &item);
    if (!apply(options, &item, valid ? error : later_error)) valid = false;
  }
  return valid;
}

static bool settle_list(const char *option, char *list, const char *earlier,
                        char error[OPTIONS_MAX_ERROR]) {
  struct refusal refusal = {.reason = "a pattern with ! only excludes, and no other includes"};
  bool fits = pattern_list_includes(list) || pattern_list_join(list, earlier, &refusal);
  if (fits && (*list == '\0' || pattern_list_includes(list))) return true;
  (void)snprintf(error, OPTIONS_MAX_ERROR, "bad option '%s': %s; try %s=%s", option, refusal.reason,
                 option, option_find(text_of(option))->example);
  return false;
}

// `earlier` may be NULL.
static bool settle_patterns(struct options *options, const struct options *earlier,
                            char error[OPTIONS_MAX_ERROR]) {
  bool keeps_time = earlier && !options->list.cleared_time;
  bool keeps_span = earlier && !options->list.cleared_span;
  return settle_list("time", options->time_patterns, keeps_time ? earlier->time_patterns : "",
                     error) &&
         settle_list("span", options->span_patterns, keeps_span ? earlier->span_patterns : "",
                     error);
}

bool options_parse(struct options *options, const char *text, char error[OPTIONS_MAX_ERROR]) {
  options_set_defaults(options);
  return apply_list(options, text, error) && settle_patterns(options, NULL, error);
}

bool options_apply(struct options *options, const char *text, char error[OPTIONS_MAX_ERROR]) {
  struct options changed = *options;
  changed.time_patterns[0] = changed.span_patterns[0] = '\0';
  memset(&changed.list, 0, sizeof changed.list);
  if (!apply_list(&changed, text, error) || !settle_patterns(&changed, options, error)) {
    return false;
  }
  *options = changed;
  return true;
}

bool options_append(char *list, size_t capacity, const char *name, const char *value) {
  size_t start = strlen(list);
  size_t size =
      start + (size_t)snprintf(list + start, capacity - start, "%s%s=", start > 0 ? "," : "", name);
  for (const char *at = value; *at != '\0' && size < capacity; at++) {
    bool at_edge = at == value || at[1] == '\0';
    bool escaped = *at == ',' || *at == '\\' || (at_edge && can_escape(*at));
    size += (size_t)snprintf(list + size, capacity - size, "%s%c", escaped ? "\\" : "", *at);
  }
  if (size >= capacity) list[start] = '\0';
  return size < capacity;
}
