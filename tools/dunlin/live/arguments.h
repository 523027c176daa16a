// The flags and operands of the commands that control or try out an agent.
#ifndef DUNLIN_TOOLS_DUNLIN_LIVE_ARGUMENTS_H
#define DUNLIN_TOOLS_DUNLIN_LIVE_ARGUMENTS_H

#include "agent/control/request.h"
#include "agent/options/options.h"
#include "tools/dunlin/support/flags.h"
#include "tools/dunlin/support/memory.h"

// Start from zero.
struct settings {
  struct options options;  // the defaults, and what was given
  bool has_out;            // which is not in the request, as only the command can make it absolute
  bool names_cpu;
  bool names_alloc;
  struct request request;
};

// The agent's options as flags, and `--duration`.
struct flag_set settings_flags(struct settings *settings);
struct flag_set duration_flag(struct settings *settings);

// Writes a path so that the option `out` takes it as it is.
void out_pattern_add(struct builder *pattern, const char *path);

// `pattern` is absolute, with %p, %h and %% as in the option.
enum status settings_add_out(struct settings *settings, const char *pattern);

// Refuses an option of the agent, as in `cpu=1ms`, that stands where a command should.
enum status check_is_command(const char *word);

struct flag_set json_flag(bool *json);

// Applies the flags, wherever they stand. Requires one operand, a pid, unless `pid` is NULL. False,
// with `status` set, after writing the help or an error.
bool arguments_parse(struct syntax syntax, char **words, const char **pid, enum status *status);

#endif
