#ifndef DUNLIN_TOOLS_DUNLIN_SUPPORT_BASE64_H
#define DUNLIN_TOOLS_DUNLIN_SUPPORT_BASE64_H

#include "tools/dunlin/support/memory.h"

void base64_encode(struct builder *encoded, struct text bytes);

// Up to the first character that is no digit. False unless the rest is padding.
bool base64_decode(struct builder *bytes, struct text encoded);

#endif
