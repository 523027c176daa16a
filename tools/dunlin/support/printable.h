// Keeps users' text harmless in line-based output. The result is valid UTF-8 on one line: control,
// direction and other invisible characters become `\uXXXX` as in Java, and stray bytes `\xNN`.
#ifndef DUNLIN_TOOLS_DUNLIN_SUPPORT_PRINTABLE_H
#define DUNLIN_TOOLS_DUNLIN_SUPPORT_PRINTABLE_H

#include <stdio.h>

#include "tools/dunlin/support/memory.h"

// The ASCII characters in `also` are escaped too.
void printable_add(struct builder *builder, struct text text, const char *also);

// For people: text that would fill the screen is cut short, and says so.
void printable_write(FILE *out, struct text text);

// For the agent's sentences, from the column `indent` on: whole words fill lines of 100 columns.
void printable_write_wrapped(FILE *out, struct text text, int indent);

#endif
