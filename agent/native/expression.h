// Evaluates the DWARF expressions found in unwind tables. Any thread or signal handler.
#ifndef DUNLIN_AGENT_NATIVE_EXPRESSION_H
#define DUNLIN_AGENT_NATIVE_EXPRESSION_H

#include "agent/native/native.h"

// `block` is the address of the expression's length. `cfa` is its first operand, or 0 for none.
// Branches are refused, so that the time is bounded.
bool expression_evaluate(const struct native_cursor *cursor, uintptr_t block, uintptr_t cfa,
                         uintptr_t *result);

#endif
