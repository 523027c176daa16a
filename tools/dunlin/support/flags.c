#include "tools/dunlin/support/flags.h"

#include <stdlib.h>

#include "agent/options/table.h"
#include "agent/options/words.h"
#include "tools/dunlin/support/memory.h"
#include "tools/dunlin/support/output.h"

enum { HELP_COLUMN = 28, HELP_WIDTH = 100 };

static void write_flag_help(FILE *out, const struct flag *flag) {
  int column = flag->letter != 0 ? fprintf(out, "  -%c, ", flag->letter) : fprintf(out, "  ");
  column += fprintf(out, "--%s", flag->name);
  if (flag->argument != NULL) column += fprintf(out, " %s", flag->argument);
  if (column + 2 > HELP_COLUMN) {
    fputc('\n', out);
    column = 0;
  }
  column += fprintf(out, "%*s%s", HELP_COLUMN - column, "", flag->help);
  if (flag->initial != NULL) {
    bool fits = column + strlen(" (default: )") + strlen(flag->initial) <= HELP_WIDTH;
    fprintf(out, "%s%*s(default: %s)", fits ? "" : "\n", fits ? 1 : HELP_COLUMN, "", flag->initial);
  }
  fputc('\n', out);
}

static enum status write_help(const struct syntax *syntax) {
  struct output output;
  output_open(&output, NULL);
  FILE *out = output.stream;
  fprintf(out, "Usage: dunlin %s %s\n\n%s\n", syntax->command, syntax->operands, syntax->about);
  for (size_t i = 0; i < MAX_FLAG_SETS && syntax->sets[i].flags != NULL; i++) {
    if (syntax->sets[i].title == NULL) continue;
    fprintf(out, "\n%s:\n", syntax->sets[i].title);
    for (const struct flag *flag = syntax->sets[i].flags; flag->name != NULL; flag++) {
      write_flag_help(out, flag);
    }
  }
  fprintf(out, "\nExamples:\n%s", syntax->examples);
  return output_close(&output);
}

struct match {
  const struct flag_set *set;
  const struct flag *flag;
  const char *attached;  // the value in `--name=value` or `-ovalue`
};

static enum status find_flag(const struct syntax *syntax, const char *word, struct match *match) {
  const char *name = word + strspn(word, "-");
  struct nearest nearest = {.typed = {name, strcspn(name, "=")}};
  const char *after = name + nearest.typed.size;
  bool is_short = word[1] != '-';
  nearest_offer(&nearest, "help");
  for (size_t i = 0; i < MAX_FLAG_SETS && syntax->sets[i].flags != NULL; i++) {
    for (const struct flag *flag = syntax->sets[i].flags; flag->name != NULL; flag++) {
      if (is_short ? word[1] == flag->letter : word_is(nearest.typed, flag->name)) {
        const char *rest = is_short ? word + 2 : after;
        *match = (struct match){&syntax->sets[i], flag, *rest == 0 ? NULL : rest + (*rest == '=')};
        return STATUS_DONE;
      }
      nearest_offer(&nearest, flag->name);
    }
  }
  int shown = (int)(after - word);
  return BAD_USAGE("%s has no flag %.*s; did you mean --%s? See 'dunlin %s --help'",
                   syntax->command, shown, word, nearest.word, syntax->command);
}

// In `--live 4711` and `--live java`, the word after the switch is the operand.
static bool is_value_of(const struct flag *flag, const char *next) {
  if (next == NULL || strncmp(next, "--", 2) == 0) return false;
  // One dash may start a value, as in `--from -15m`.
  if (!flag->may_be_bare) return true;
  if (strcmp(flag->argument, "on|off") != 0) return next[0] != '-' || is_digit(next[1]);
  return value_among(next, "on|off|yes|no|true|false|none", &(int){0}, &(struct refusal){0});
}

// Moves `*words` on to the flag's last word.
static enum status apply_flag(const struct syntax *syntax, char ***words) {
  struct match match;
  enum status status = find_flag(syntax, **words, &match);
  if (status != STATUS_DONE) return status;
  const struct flag *flag = match.flag;
  const char *value = match.attached;
  if (flag->argument == NULL && value != NULL) return BAD_USAGE("--%s takes no value", flag->name);
  if (flag->argument != NULL && value == NULL) {
    if (is_value_of(flag, (*words)[1])) value = *++*words;
    if (value == NULL && !flag->may_be_bare) {
      return BAD_USAGE("--%s needs a value: %s", flag->name, flag->argument);
    }
  }
  struct refusal refusal = {0};
  int index = (int)(flag - match.set->flags);
  if (match.set->apply(match.set->target, index, value, &refusal)) return STATUS_DONE;
  if (value == NULL) value = "";
  if (refusal.suggestion[0] == '\0') {
    return BAD_USAGE("bad --%s '%.200s': %s", flag->name, value, refusal.reason);
  }
  return BAD_USAGE("bad --%s '%.200s': %s; try --%s %s", flag->name, value, refusal.reason,
                   flag->name, refusal.suggestion);
}

char **flags_parse(const struct syntax *syntax, char **words, enum status *status) {
  char **operand = NULL;
  bool flags_ended = false;
  for (*status = STATUS_DONE; *words != NULL; words++) {
    const char *word = *words;
    if (flags_ended || word[0] != '-' || word[1] == '\0') {
      if (syntax->takes_command) return words;
      if (operand != NULL && syntax->second != NULL) {
        if (*syntax->second != NULL) {
          *status =
              BAD_USAGE("%s takes two recordings, but got a third, '%s'", syntax->command, word);
          return NULL;
        }
        *syntax->second = *words;
        continue;
      }
      if (operand != NULL) {
        *status = BAD_USAGE("%s takes one recording, but got '%s' and '%s'", syntax->command,
                            *operand, word);
      }
      operand = words;
    } else if (strcmp(word, "--") == 0) {
      flags_ended = true;
    } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
      *status = write_help(syntax);
      return NULL;
    } else {
      *status = apply_flag(syntax, &words);
    }
    if (*status != STATUS_DONE) return NULL;
  }
  if (syntax->second != NULL && *syntax->second == NULL) {
    *status =
        BAD_USAGE("which two recordings? Usage: dunlin %s %s", syntax->command, syntax->operands);
    return NULL;
  }
  if (operand == NULL) {
    *status =
        BAD_USAGE("which %s? Usage: dunlin %s %s", syntax->takes_command ? "command" : "recording",
                  syntax->command, syntax->operands);
  }
  return operand;
}

struct flag *flags_from_options(void) {
  size_t count = 0;
  while (option_rows[count].name != NULL) count++;
  struct flag *flags = allocate(count + 1, sizeof *flags);
  for (size_t i = 0; i < count; i++) {
    const struct option_row *row = &option_rows[i];
    flags[i] = (struct flag){row->name,
                             row->argument,
                             row->help,
                             row->initial,
                             .letter = strcmp(row->name, "out") == 0 ? 'o' : 0,
                             .may_be_bare = row->when_on != NULL};
  }
  return flags;
}

bool percent_parse(const char *value, int most, double *percent, struct refusal *refusal) {
  char *end;
  *percent = strtod(value, &end);
  struct text unit = word_trim(text_of(end));
  bool is_number = end != value && *percent >= 0 && *percent <= most;
  if (is_number && unit.size == 0 && *percent != 0) {
    return refuse(refusal, "", "without %% it could be a fraction or a percentage; write %g%%%s",
                  *percent, *percent < 1 ? " or the like" : "");
  }
  if (!is_number || (unit.size > 0 && !word_is(unit, "%"))) {
    return refuse(refusal, "0.5%", "expected a share from 0 to %d%%", most);
  }
  return true;
}

void choices_add(struct choices *choices, const char *name) {
  size_t used = strlen(choices->text);
  for (const char *at = choices->text; at < choices->text + used; at += strcspn(at, "|") + 1) {
    if (text_equal((struct text){at, strcspn(at, "|")}, text_of(name))) return;
  }
  snprintf(choices->text + used, sizeof choices->text - used, "%s%s", used > 0 ? "|" : "", name);
}
