// The one table of options, from which come the agent's parser, the command's flags and their help.
// For any thread, but not for a signal handler.
#ifndef DUNLIN_AGENT_OPTIONS_TABLE_H
#define DUNLIN_AGENT_OPTIONS_TABLE_H

#include "agent/base/text.h"
#include "agent/options/options.h"
#include "agent/options/values.h"

struct option_row {
  const char *name;
  const char *argument;  // as help shows it: `INTERVAL|off`
  const char *initial;   // the default, as it would be typed; NULL for none
  const char *example;   // a valid value for errors to offer, in place of the default
  const char *when_on;   // what its bare name, or `on`, means; NULL if it must have a value
  const char *help;
  bool (*set)(struct options *options, const char *value, struct refusal *refusal);
};

// Ends with a row that has no name.
extern const struct option_row option_rows[];

void options_set_defaults(struct options *options);

// NULL for a name that is no option.
const struct option_row *option_find(struct text name);

// The option that an unknown `name` most likely means.
const struct option_row *option_nearest(struct text name);

// `value` is NULL for a bare name. A refused value changes nothing, and gets a valid suggestion.
bool option_set(struct options *options, const struct option_row *row, const char *value,
                struct refusal *refusal);

#endif
