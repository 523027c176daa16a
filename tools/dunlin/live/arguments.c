#include "tools/dunlin/live/arguments.h"

#include <stdlib.h>

#include "agent/options/table.h"
#include "tools/dunlin/support/human.h"
#include "tools/dunlin/support/memory.h"

static bool add_option(struct settings *settings, const char *name, const char *value) {
  return options_append(settings->request.options, sizeof settings->request.options, name, value);
}

static bool apply_option(void *target, int index, const char *value, struct refusal *refusal) {
  struct settings *settings = target;
  const struct option_row *row = &option_rows[index];
  if (!option_set(&settings->options, row, value, refusal)) return false;
  settings->names_cpu |= strcmp(row->name, "cpu") == 0;
  settings->names_alloc |= strcmp(row->name, "alloc") == 0;
  if (strcmp(row->name, "out") == 0) return settings->has_out = true;
  return add_option(settings, row->name, value != NULL ? value : "on") ||
         refuse(refusal, "", "the options are too long in all");
}

struct flag_set settings_flags(struct settings *settings) {
  static struct flag *flags;
  if (flags == NULL) flags = flags_from_options();
  options_set_defaults(&settings->options);
  return (struct flag_set){"Options", flags, apply_option, settings};
}

static bool apply_duration(void *target, int index, const char *value, struct refusal *refusal) {
  static const struct quantity_range range = {QUANTITY_DURATION, NS_PER_MS,
                                              NS_PER_MINUTE * 60 * 24 * 365, NS_PER_SECOND};
  (void)index;
  return value_in_range(value, &range, target, refusal);
}

struct flag_set duration_flag(struct settings *settings) {
  static const struct flag flags[] = {
      {"duration", "DURATION", "After this long, the agent goes back to what it did before",
       .letter = 'd'},
      {.name = NULL},
  };
  return (struct flag_set){"Time", flags, apply_duration, &settings->request.duration_ns};
}

void out_pattern_add(struct builder *pattern, const char *path) {
  for (const char *at = path; *at != '\0'; at++) {
    builder_add(pattern, *at == '%' ? text_of("%%") : (struct text){at, 1});
  }
}

enum status settings_add_out(struct settings *settings, const char *pattern) {
  return add_option(settings, "out", pattern) ? STATUS_DONE
                                              : BAD_USAGE("the options are too long in all");
}

static bool apply_switch(void *target, int index, const char *value, struct refusal *refusal) {
  (void)index, (void)value, (void)refusal;
  return *(bool *)target = true;
}

struct flag_set json_flag(bool *json) {
  static const struct flag flags[] = {{"json", .help = "Write JSON"}, {.name = NULL}};
  return (struct flag_set){"Output", flags, apply_switch, json};
}

enum status check_is_command(const char *word) {
  struct text name = {word, strcspn(word, "=")};
  const struct option_row *meant = word[name.size] == '=' ? option_find(name) : NULL;
  if (meant == NULL) return STATUS_DONE;
  return BAD_USAGE("'%s' is no command; did you mean --%s %s?", word, meant->name,
                   word + name.size + 1);
}

static enum status take_operand(const char *command, const char *word, const char **pid) {
  struct text name = {word, strcspn(word, "=")};
  const struct option_row *meant = word[name.size] == '=' ? option_find(name) : NULL;
  if (meant != NULL) {
    return BAD_USAGE("options are flags here; did you mean --%s %s?", meant->name,
                     word + name.size + 1);
  }
  if (pid == NULL) return BAD_USAGE("%s takes only flags, but got '%s'", command, word);
  if (*pid != NULL)
    return BAD_USAGE("%s takes one pid, but got '%s' and '%s'", command, *pid, word);
  *pid = word;
  return STATUS_DONE;
}

bool arguments_parse(struct syntax syntax, char **words, const char **pid, enum status *status) {
  // flags_parse stops at each operand and insists on one, so the copy ends with one of our own.
  size_t count = 0;
  while (words[count] != NULL) count++;
  char **copy = allocate(count + 3, sizeof *copy);
  memcpy(copy, words, count * sizeof *copy);
  copy[count] = "--";
  copy[count + 1] = "";
  syntax.takes_command = true;
  if (pid != NULL) *pid = NULL;
  char **at = copy;
  while ((at = flags_parse(&syntax, at, status)) != NULL && at < copy + count) {
    *status = take_operand(syntax.command, *at++, pid);
    if (*status != STATUS_DONE) break;
  }
  bool parsed = at != NULL && *status == STATUS_DONE;
  free(copy);
  if (!parsed || pid == NULL || *pid != NULL) return parsed;
  *status = BAD_USAGE("which JVM? 'dunlin list' shows them. Usage: dunlin %s %s", syntax.command,
                      syntax.operands);
  return false;
}
