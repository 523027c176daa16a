// The methods that create an object only at their caller's bidding, as `clone`, reflection and
// method handles do.
#ifndef DUNLIN_AGENT_STACK_GO_BETWEENS_H
#define DUNLIN_AGENT_STACK_GO_BETWEENS_H

#include "agent/base/text.h"

// `holder` is spelled with dots.
bool is_go_between(struct text holder, struct text name);

#endif
