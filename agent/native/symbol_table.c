#include "agent/native/symbol_table.h"

#include <elf.h>
#include <string.h>

#include "agent/os/safe_read.h"

enum { MOST_DYNAMIC_ENTRIES = 1024, MOST_SYMBOLS = 1 << 22, LONGEST_HASH_CHAIN = 1 << 12 };

bool symbol_table_read(const struct symbol_table *table, uint64_t position, void *into,
                       size_t size) {
  return table->file.stamp ? file_read(&table->file, position, into, size)
                           : safe_read_bytes(into, position, size);
}

static bool is_plausible(const struct symbol_table *table) {
  return table->count > 0 && table->count <= MOST_SYMBOLS && table->strings_size > 0 &&
         table->strings_size <= INT32_MAX;
}

static bool read_section(const struct file *file, const Elf64_Ehdr *header, size_t index,
                         Elf64_Shdr *section) {
  return index < header->e_shnum &&
         file_read(file, header->e_shoff + index * sizeof *section, section, sizeof *section);
}

static bool find_symtab(struct symbol_table *table) {
  Elf64_Ehdr header;
  if (!file_read(&table->file, 0, &header, sizeof header) ||
      memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_shentsize != sizeof(Elf64_Shdr)) {
    return false;
  }
  Elf64_Shdr symbols;
  Elf64_Shdr strings;
  // Linkers put it near the end.
  for (size_t i = header.e_shnum; i-- > 0 && read_section(&table->file, &header, i, &symbols);) {
    if (symbols.sh_type != SHT_SYMTAB) continue;
    if (!read_section(&table->file, &header, symbols.sh_link, &strings)) return false;
    table->symbols = symbols.sh_offset;
    table->count = symbols.sh_size / sizeof(Elf64_Sym);
    table->strings = strings.sh_offset;
    table->strings_size = strings.sh_size;
    return strings.sh_type == SHT_STRTAB && is_plausible(table);
  }
  return false;
}

bool symbol_table_of_file(struct file file, struct symbol_table *table) {
  *table = (struct symbol_table){.file = file};
  if (find_symtab(table)) return true;
  file_close(&table->file);
  return false;
}

// The table states no count. The last symbol ends the chain of the bucket that starts highest.
static uint64_t count_by_gnu_hash(uintptr_t hash) {
  struct {
    uint32_t bucket_count;
    uint32_t first_symbol;
    uint32_t bloom_words;
    uint32_t bloom_shift;
  } header;
  if (!safe_read_bytes(&header, hash, sizeof header) || header.bucket_count > MOST_SYMBOLS) {
    return 0;
  }
  uintptr_t at = hash + sizeof header + header.bloom_words * sizeof(uint64_t);
  uint64_t last = 0;
  uint32_t buckets[256];
  for (size_t left = header.bucket_count; left > 0;) {
    size_t count =
        left < sizeof buckets / sizeof *buckets ? left : sizeof buckets / sizeof *buckets;
    if (!safe_read_bytes(buckets, at, count * sizeof *buckets)) return 0;
    for (size_t i = 0; i < count; i++) last = buckets[i] > last ? buckets[i] : last;
    at += count * sizeof *buckets;
    left -= count;
  }
  if (last < header.first_symbol) return 0;
  for (unsigned i = 0; i < LONGEST_HASH_CHAIN; i++, last++) {
    if (safe_read_u32(at + (last - header.first_symbol) * sizeof(uint32_t)) & 1) return last + 1;
  }
  return 0;
}

bool symbol_table_of_memory(const struct image_layout *layout, struct symbol_table *table) {
  *table = (struct symbol_table){0};
  for (size_t i = 0; i < MOST_DYNAMIC_ENTRIES; i++) {
    Elf64_Dyn entry;
    if (!safe_read_bytes(&entry, layout->dynamic + i * sizeof entry, sizeof entry)) return false;
    if (entry.d_tag == DT_NULL) break;
    // The loader relocates these in place, unless they are read-only as in the vDSO.
    uintptr_t address = entry.d_un.d_ptr + (entry.d_un.d_ptr < layout->bias ? layout->bias : 0);
    if (entry.d_tag == DT_SYMTAB) table->symbols = address;
    if (entry.d_tag == DT_STRTAB) table->strings = address;
    if (entry.d_tag == DT_STRSZ) table->strings_size = entry.d_un.d_val;
    if (entry.d_tag == DT_HASH) table->count = safe_read_u32(address + sizeof(uint32_t));
    if (entry.d_tag == DT_GNU_HASH && !table->count) table->count = count_by_gnu_hash(address);
  }
  return table->symbols && table->strings && is_plausible(table);
}
