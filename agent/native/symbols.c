#include "agent/native/symbols.h"

#include <elf.h>
#include <string.h>

enum {
  BATCH = 1024,
  SYMBOLS_PER_BUCKET = 8,
  MOST_STRINGS_COPIED = 64 << 10,  // a file with more is kept open instead
  MOST_ALIASES = 16,
  USUAL_NAME = 256,
};

struct function {
  uint32_t start;
  uint32_t size;
  uint32_t name : 31;
  uint32_t is_local : 1;
};

struct code_range {
  uint64_t begin;
  uint32_t size;
};

static bool to_function(const Elf64_Sym *symbol, struct code_range code, uint64_t strings_size,
                        struct function *function) {
  unsigned type = ELF64_ST_TYPE(symbol->st_info);
  bool is_local = ELF64_ST_BIND(symbol->st_info) == STB_LOCAL;
  // Assembly often leaves out the type. An indirect function's symbol lies on its resolver, which
  // is not the function that it names.
  bool is_code = type == STT_FUNC || (type == STT_NOTYPE && symbol->st_size > 0);
  uint64_t start = symbol->st_value - code.begin;
  if (!is_code || symbol->st_shndx == SHN_UNDEF || start >= code.size ||
      symbol->st_size > code.size - start || symbol->st_name == 0 ||
      symbol->st_name >= strings_size) {
    return false;
  }
  *function = (struct function){(uint32_t)start, symbol->st_size ? (uint32_t)symbol->st_size : 1,
                                symbol->st_name, is_local};
  return true;
}

// One pass of a counting sort: the first counts each bucket, and the second fills it.
static bool distribute(struct symbols *symbols, struct code_range code) {
  const struct symbol_table *table = &symbols->table;
  Elf64_Sym batch[BATCH];
  for (uint64_t i = 0; i < table->count; i++) {
    size_t size = (table->count - i < BATCH ? table->count - i : BATCH) * sizeof *batch;
    if (i % BATCH == 0 &&
        !symbol_table_read(table, table->symbols + i * sizeof *batch, batch, size)) {
      return false;
    }
    struct function function;
    if (!to_function(&batch[i % BATCH], code, table->strings_size, &function)) continue;
    uint32_t place = symbols->bucket_ends[function.start >> symbols->bucket_bits]++;
    if (!symbols->functions) continue;
    if (place >= symbols->function_count) return false;  // the table changed between the passes
    symbols->functions[place] = function;
    if (function.size > symbols->longest_function) symbols->longest_function = function.size;
  }
  return true;
}

static bool index_functions(struct symbols *symbols, struct code_range code,
                            struct allowance *allowance) {
  while (symbols->bucket_bits < 31 &&
         code.size >> symbols->bucket_bits > symbols->table.count / SYMBOLS_PER_BUCKET) {
    symbols->bucket_bits++;
  }
  symbols->bucket_count = (code.size >> symbols->bucket_bits) + 1;
  symbols->bucket_ends =
      allowance_resize(allowance, NULL, 0, symbols->bucket_count * sizeof(uint32_t));
  if (!symbols->bucket_ends || !distribute(symbols, code)) return false;
  for (uint32_t i = 0; i < symbols->bucket_count; i++) {
    uint32_t count = symbols->bucket_ends[i];
    symbols->bucket_ends[i] = symbols->function_count;
    symbols->function_count += count;
  }
  if (symbols->function_count == 0) return false;
  symbols->functions =
      allowance_resize(allowance, NULL, 0, symbols->function_count * sizeof(struct function));
  return symbols->functions && distribute(symbols, code);
}

static bool copy_strings(struct symbols *symbols, struct allowance *allowance) {
  const struct symbol_table *table = &symbols->table;
  symbols->strings = allowance_resize(allowance, NULL, 0, table->strings_size);
  return symbols->strings &&
         symbol_table_read(table, table->strings, symbols->strings, table->strings_size);
}

bool symbols_load(struct symbols *symbols, struct symbol_table table, uint64_t code_begin,
                  uint32_t code_size, struct allowance *allowance) {
  *symbols = (struct symbols){.table = table};
  bool in_file = table.file.stamp != 0;
  bool keeps_file = in_file && table.strings_size > MOST_STRINGS_COPIED;
  if (!index_functions(symbols, (struct code_range){code_begin, code_size}, allowance) ||
      (!keeps_file && !copy_strings(symbols, allowance)) ||
      (in_file && !file_is_unchanged(&table.file))) {
    symbols_release(symbols, allowance);
    return false;
  }
  if (!keeps_file) file_close(&symbols->table.file);
  return true;
}

void symbols_release(struct symbols *symbols, struct allowance *allowance) {
  allowance_free(allowance, symbols->bucket_ends, symbols->bucket_count * sizeof(uint32_t));
  allowance_free(allowance, symbols->functions, symbols->function_count * sizeof(struct function));
  allowance_free(allowance, symbols->strings, symbols->table.strings_size);
  file_close(&symbols->table.file);
  *symbols = (struct symbols){0};
}

static bool read_string(const struct symbols *symbols, uint32_t at, char *into, size_t most) {
  const struct symbol_table *table = &symbols->table;
  size_t size = table->strings_size - at < most ? table->strings_size - at : most;
  into[size] = '\0';
  if (!symbols->strings) return symbol_table_read(table, table->strings + at, into, size);
  memcpy(into, symbols->strings + at, size);
  return true;
}

static bool read_name(const struct symbols *symbols, const struct function *function, char *name) {
  if (!read_string(symbols, function->name, name, USUAL_NAME)) return false;
  if (strlen(name) == USUAL_NAME &&
      !read_string(symbols, function->name, name, SYMBOL_NAME_CAPACITY - 1)) {
    return false;
  }
  name[strcspn(name, "@")] = '\0';  // the symbol's version
  return name[0] != '\0';
}

// Lower is more public: exported, then with fewer leading underscores, then shorter.
static uint64_t obscurity(const struct function *function, const char *name) {
  return (uint64_t)function->is_local << 32 | strspn(name, "_") << 16 | strlen(name);
}

static const struct function *bucket_begin(const struct symbols *symbols, uint32_t bucket) {
  return symbols->functions + (bucket ? symbols->bucket_ends[bucket - 1] : 0);
}

bool symbols_name(const struct symbols *symbols, uint32_t start, char name[SYMBOL_NAME_CAPACITY]) {
  uint32_t bucket = start >> symbols->bucket_bits;
  uint64_t best = UINT64_MAX;
  unsigned aliases = 0;
  for (const struct function *alias = bucket_begin(symbols, bucket);
       alias < bucket_begin(symbols, bucket + 1) && aliases < MOST_ALIASES; alias++) {
    char candidate[SYMBOL_NAME_CAPACITY];
    if (alias->start != start) continue;
    aliases++;
    if (!read_name(symbols, alias, candidate) || obscurity(alias, candidate) >= best) continue;
    best = obscurity(alias, candidate);
    memcpy(name, candidate, strlen(candidate) + 1);
  }
  return best != UINT64_MAX && (symbols->strings || file_is_unchanged(&symbols->table.file));
}

bool symbols_find(const struct symbols *symbols, uint32_t offset, uint32_t *start) {
  uint32_t last = offset >> symbols->bucket_bits;
  if (last >= symbols->bucket_count) return false;
  uint32_t earliest = offset > symbols->longest_function ? offset - symbols->longest_function : 0;
  bool found = false;
  for (uint32_t bucket = last + 1; !found && bucket-- > earliest >> symbols->bucket_bits;) {
    for (const struct function *each = bucket_begin(symbols, bucket);
         each < bucket_begin(symbols, bucket + 1); each++) {
      bool covers = offset >= each->start && offset - each->start < each->size;
      if (!covers || (found && each->start < *start)) continue;
      *start = each->start;
      found = true;
    }
  }
  return found;
}
