#include "agent/hotspot/method_details.h"

#include "agent/hotspot/compressed_stream.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method_identity.h"
#include "agent/os/safe_read.h"
#include "agent/stack/raw_stack.h"

enum { ACC_NATIVE = 0x100, HAS_LINE_TABLE = 1, LONG_LINE_ENTRY = 0xff, MAX_LINE_ENTRIES = 1 << 16 };

static bool read_symbol(uintptr_t symbol, struct java_name *name) {
  name->size = safe_read_u16(symbol + layout.symbol.length);
  return name->size && safe_read_bytes(name->bytes, symbol + layout.symbol.body, name->size);
}

static uintptr_t source_file_of(const struct method_parts *parts) {
  uintptr_t pool = parts->pool;
  size_t index = 0;
  if (layout.pool.source_file_index != VM_ABSENT) {
    index = safe_read_u16(pool + layout.pool.source_file_index);
  } else if (layout.klass.source_file_index != VM_ABSENT) {
    pool = safe_read_u64(parts->klass + layout.klass.constants);
    index = safe_read_u16(parts->klass + layout.klass.source_file_index);
  }
  return index ? safe_read_u64(pool + layout.pool.size + index * sizeof(uintptr_t)) : 0;
}

bool method_read_names(uintptr_t method, struct java_names *names) {
  struct method_parts parts = method_parts_of(method);
  if (!parts.klass) return false;
  uintptr_t file = source_file_of(&parts);
  if (!file || !read_symbol(file, &names->file)) names->file.size = 0;
  return read_symbol(parts.class_name, &names->holder) && read_symbol(parts.name, &names->name) &&
         read_symbol(parts.signature, &names->signature);
}

static bool read_start_of_symbol(uintptr_t symbol, char *into, size_t room) {
  size_t size = safe_read_u16(symbol + layout.symbol.length);
  if (size >= room) size = room - 1;
  into[size] = '\0';
  return size && safe_read_bytes(into, symbol + layout.symbol.body, size);
}

bool method_read_brief_names(uintptr_t method, struct brief_names *names) {
  struct method_parts parts = method_parts_of(method);
  return parts.klass &&
         read_start_of_symbol(parts.class_name, names->holder, sizeof names->holder) &&
         read_start_of_symbol(parts.name, names->name, sizeof names->name);
}

// The table follows the bytecodes, as steps from the entry before. It is in no particular order.
uint32_t method_line(uintptr_t method, uint16_t bci) {
  uintptr_t const_method = safe_read_u64(method + layout.method.const_method);
  if (bci == RAW_NO_BCI) return 0;
  if (!(safe_read_u16(const_method + layout.const_method.flags) & HAS_LINE_TABLE)) return 0;
  uintptr_t position = const_method + layout.const_method.size +
                       safe_read_u16(const_method + layout.const_method.code_size);
  uint32_t start = 0;
  uint32_t line = 0;
  uint32_t best_start = 0;
  uint32_t best_line = 0;
  for (int i = 0; i < MAX_LINE_ENTRIES; i++) {
    uint8_t step = safe_read_u8(position++);
    if (step == 0) break;
    if (step == LONG_LINE_ENTRY) {
      start += (uint32_t)compressed_read_signed(&position);
      line += (uint32_t)compressed_read_signed(&position);
    } else {
      start += step >> 3;
      line += step & 7;
    }
    if (start == bci) return line;
    if (start < bci && start >= best_start) {
      best_start = start;
      best_line = line;
    }
  }
  return best_line;
}

bool method_is_native(uintptr_t method) {
  return safe_read_u16(method + layout.method.access_flags) & ACC_NATIVE;
}

bool method_is_named(uintptr_t method, const char *name) {
  uintptr_t symbol = method_parts_of(method).name;
  size_t size = strlen(name);
  if (safe_read_u16(symbol + layout.symbol.length) != size) return false;
  for (size_t i = 0; i < size; i++) {
    if ((char)safe_read_u8(symbol + layout.symbol.body + i) != name[i]) return false;
  }
  return true;
}
