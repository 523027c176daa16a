// One library's functions by address, at about 13 bytes each. Long string tables stay on disk.
// Background thread only. Addresses are offsets from the start of the library's code.
#ifndef DUNLIN_AGENT_NATIVE_SYMBOLS_H
#define DUNLIN_AGENT_NATIVE_SYMBOLS_H

#include "agent/base/allowance.h"
#include "agent/native/symbol_table.h"

enum { SYMBOL_NAME_CAPACITY = 2048 };

// All zeros is an empty index.
struct symbols {
  struct symbol_table table;
  uint32_t *bucket_ends;  // each bucket holds the functions that start in one stretch of code
  struct function *functions;
  char *strings;  // NULL when they are read from the file
  uint32_t bucket_count;
  uint32_t bucket_bits;
  uint32_t function_count;
  uint32_t longest_function;
};

// Indexes the functions in [code_begin, code_begin + code_size), as the file counts addresses.
// Takes over the table's file. On failure the index is empty.
bool symbols_load(struct symbols *symbols, struct symbol_table table, uint64_t code_begin,
                  uint32_t code_size, struct allowance *allowance);

// Where the function that covers `offset` starts. A symbol with no size covers only its first byte.
bool symbols_find(const struct symbols *symbols, uint32_t offset, uint32_t *start);

// The most public raw name of a function that symbols_find gave.
bool symbols_name(const struct symbols *symbols, uint32_t start, char name[SYMBOL_NAME_CAPACITY]);

void symbols_release(struct symbols *symbols, struct allowance *allowance);

#endif
