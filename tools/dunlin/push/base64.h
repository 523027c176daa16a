// For Basic authentication. libcurl keeps its own to itself, and the result must be known here in
// order to be kept out of messages.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_BASE64_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_BASE64_H

#include "tools/dunlin/support/memory.h"

void base64_encode(struct builder *encoded, struct text bytes);

// Up to the first character that is no digit.
void base64_decode(struct builder *bytes, struct text encoded);

#endif
