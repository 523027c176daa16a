// Lists of method patterns: from what people type to one spelling, a pattern to a line.
// Pure functions.
#ifndef DUNLIN_AGENT_OPTIONS_PATTERNS_H
#define DUNLIN_AGENT_OPTIONS_PATTERNS_H

#include "agent/options/values.h"

enum { MOST_PATTERNS = 64, PATTERN_LIST_SIZE = 4096 };

// Adds the patterns in `typed`, which commas or semicolons may part. A refusal changes nothing.
bool pattern_list_add(char list[PATTERN_LIST_SIZE], const char *typed, struct refusal *refusal);

// Adds the patterns of another list.
bool pattern_list_join(char list[PATTERN_LIST_SIZE], const char *more, struct refusal *refusal);

// Whether it has a pattern that does not start with `!`.
bool pattern_list_includes(const char *list);

// Takes the first line off `*rest`. False when there is none.
bool pattern_list_next(const char **rest, struct text *pattern);

#endif
