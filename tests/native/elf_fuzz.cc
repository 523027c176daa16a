// Reads the input as a library's file, and as a loaded library's headers and dynamic section.
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <string>

extern "C" {
#include "agent/native/demangle.h"
#include "agent/native/symbols.h"
#include "agent/os/safe_read.h"
}

namespace {

void NameAll(const symbol_table &table) {
  constexpr uint32_t kCodeSize = 0x4000;
  allowance memory = {256 << 10, 0};
  symbols index;
  symbols_load(&index, table, 0, kCodeSize, &memory);
  for (uint32_t offset = 0; offset <= kCodeSize; offset += 48) {
    uint32_t start = 0;
    char symbol[SYMBOL_NAME_CAPACITY];
    char name[64];
    if (!symbols_find(&index, offset, &start)) continue;
    if (start > offset) abort();
    if (symbols_name(&index, start, symbol)) demangle(symbol, name, sizeof name);
  }
  symbols_release(&index, &memory);
  if (memory.used != 0) abort();
}

void ReadAsFile(const uint8_t *data, size_t size) {
  int descriptor = memfd_create("library", MFD_CLOEXEC);
  file opened;
  if (write(descriptor, data, size) != static_cast<ssize_t>(size) ||
      !file_open(&opened, ("/proc/self/fd/" + std::to_string(descriptor)).c_str())) {
    abort();
  }
  close(descriptor);
  symbol_table table;
  if (symbol_table_of_file(opened, &table)) NameAll(table);
}

void ReadAsMemory(uintptr_t base) {
  link_map before = {};
  link_map link = {};
  before.l_next = &link;
  link.l_prev = &before;
  link.l_addr = base;
  link.l_name = const_cast<char *>("library");
  image described;
  image_layout layout = {};
  image_describe(reinterpret_cast<uintptr_t>(&link), base + sizeof(Elf64_Ehdr),
                 safe_read_u16(base + offsetof(Elf64_Ehdr, e_phnum)), &described, &layout);
  symbol_table table;
  if (symbol_table_of_memory(&layout, &table)) NameAll(table);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const bool started = safe_read_start(SAFE_READ_BY_RECOVERY);
  if (!started) abort();
  ReadAsFile(data, size);
  ReadAsMemory(reinterpret_cast<uintptr_t>(data));
  return 0;
}
