// Finds an ELF symbol table, in a file or in a library's memory. Background thread only.
#ifndef DUNLIN_AGENT_NATIVE_SYMBOL_TABLE_H
#define DUNLIN_AGENT_NATIVE_SYMBOL_TABLE_H

#include "agent/native/file.h"
#include "agent/native/image.h"

// Positions are offsets in `file` when that is open, and otherwise addresses.
struct symbol_table {
  struct file file;
  uint64_t symbols;
  uint64_t count;
  uint64_t strings;
  uint64_t strings_size;
};

// The file's .symtab. The table takes over the file, and closes it on failure.
bool symbol_table_of_file(struct file file, struct symbol_table *table);

// The loaded library's .dynsym, which outlives the deletion of its file.
bool symbol_table_of_memory(const struct image_layout *layout, struct symbol_table *table);

bool symbol_table_read(const struct symbol_table *table, uint64_t position, void *into,
                       size_t size);

#endif
