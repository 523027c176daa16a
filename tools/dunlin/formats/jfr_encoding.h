// How the Flight Recorder spells numbers, strings and records.
#ifndef DUNLIN_TOOLS_DUNLIN_FORMATS_JFR_ENCODING_H
#define DUNLIN_TOOLS_DUNLIN_FORMATS_JFR_ENCODING_H

#include "tools/dunlin/support/memory.h"

// Readers show this time or duration as "N/A".
#define JFR_UNKNOWN (UINT64_C(1) << 63)

// Also a boolean, or the key of a constant, where 0 is null.
void jfr_put_number(struct builder *bytes, uint64_t number);

void jfr_put_numbers(struct builder *bytes, const uint64_t *numbers, size_t count);

#define JFR_PUT(bytes, ...)                               \
  jfr_put_numbers(bytes, (const uint64_t[]){__VA_ARGS__}, \
                  sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

// Readers print names as they are, so they are made safe for a terminal here.
void jfr_put_text(struct builder *bytes, struct text text);

// Puts the record's size and type before its fields.
void jfr_put_record(struct builder *bytes, uint32_t type, struct text fields);

#endif
