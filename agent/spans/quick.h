// spanning_enter and spanning_exit for a call with no cargo, at half their cost. What is not usual
// goes on to those.
#ifndef DUNLIN_AGENT_SPANS_QUICK_H
#define DUNLIN_AGENT_SPANS_QUICK_H

#include "agent/spans/spanning.h"

uint64_t quick_span_enter(struct spanner who, uint32_t name, uintptr_t place);
void quick_span_exit(struct spanner who, uint64_t token);

#endif
