// What an agent is doing, from its facts. The text is written from the JSON, so they agree.
#ifndef DUNLIN_TOOLS_DUNLIN_LIVE_STATE_H
#define DUNLIN_TOOLS_DUNLIN_LIVE_STATE_H

#include "agent/options/options.h"
#include "tools/dunlin/live/target.h"
#include "tools/dunlin/support/json.h"

// Adds `sources`, `engine`, `walker` and `notes` from a recording's properties.
void state_add_sampling(json_t *state, json_t *properties);
void state_write_sampling(FILE *out, json_t *state);

// The object that docs/operations.md describes.
json_t *state_describe(const struct target *target, const struct reply *reply);
void state_write(FILE *out, json_t *state);

// Says on standard error which of wall, lock and span were asked for and are not on, and why.
void state_warn_of_failures(json_t *state, const struct options *asked);

// A line of a heading and a text, which may be a user's.
void state_write_line(FILE *out, const char *heading, const char *text);

// Writes to standard output, as JSON or else through `write_text`, and releases `value`.
enum status state_print(json_t *value, bool json, void (*write_text)(FILE *out, json_t *value));

#endif
