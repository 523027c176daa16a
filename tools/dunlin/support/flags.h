// Reads a command's flags from tables, and writes its help from the same tables.
#ifndef DUNLIN_TOOLS_DUNLIN_SUPPORT_FLAGS_H
#define DUNLIN_TOOLS_DUNLIN_SUPPORT_FLAGS_H

#include <stdbool.h>
#include <stddef.h>

#include "agent/options/values.h"
#include "tools/dunlin/support/messages.h"

struct flag {
  const char *name;      // without dashes
  const char *argument;  // NULL for a switch
  const char *help;
  const char *initial;  // the default, for help
  char letter;          // its short form, if any
  bool may_be_bare;     // the argument can be left out
};

struct flag_set {
  const char *title;         // NULL keeps the set out of the help
  const struct flag *flags;  // ends with one that has no name
  // `index` is the flag's place in `flags`, and `value` is NULL when there is none.
  bool (*apply)(void *target, int index, const char *value, struct refusal *refusal);
  void *target;
};

enum { MAX_FLAG_SETS = 5 };

struct syntax {
  const char *command;
  const char *operands;  // as the usage line shows them
  const char *about;
  const char *examples;
  bool takes_command;  // the first operand ends the flags; otherwise there is exactly one operand
  char **second;       // if not NULL, there are two operands, and the second goes here
  struct flag_set sets[MAX_FLAG_SETS];
};

// Applies the flags in `words`, which ends with NULL, and returns the place of the first operand.
// Returns NULL, with `status` set, after writing the help or an error.
char **flags_parse(const struct syntax *syntax, char **words, enum status *status);

// A flag for each of the agent's options, in the order of their table. Release it with free.
struct flag *flags_from_options(void);

// Takes `0.5%`, and `0` also without the sign.
bool percent_parse(const char *value, int most, double *percent, struct refusal *refusal);

// The names of a table's rows, as value_among and help take them: `a|b|c`. Start from zero.
struct choices {
  char text[512];
};

// Unless it is there.
void choices_add(struct choices *choices, const char *name);

#endif
