// Any bytes are refused or give sound tables, and the same whatever pieces they come in.
#include <utf8proc.h>

#include <cstdlib>
#include <initializer_list>

extern "C" {
#include "tools/dunlin/query/collapsed_file.h"
}

namespace {

void Require(bool condition) {
  if (!condition) std::abort();
}

void RequireUtf8(text name) {
  const auto *bytes = reinterpret_cast<const utf8proc_uint8_t *>(name.bytes);
  for (size_t at = 0; at < name.size;) {
    utf8proc_int32_t character;
    utf8proc_ssize_t size = utf8proc_iterate(bytes + at, name.size - at, &character);
    Require(size > 0);
    at += size;
  }
  Require(name.bytes[name.size] == '\0');
}

void RequireSound(const collapsed_file &file) {
  const segment &tables = file.tables;
  for (size_t i = 0; i < tables.function_count; i++) {
    const function &each = tables.functions[i];
    for (text name : {each.holder, each.name, each.signature, each.file}) RequireUtf8(name);
    Require(tables.frames[i].kind < FRAME_KIND_COUNT);
  }
  for (size_t i = 0; i < tables.thread_count; i++) RequireUtf8(tables.threads[i].name);
  for (size_t i = 1; i < tables.context_count; i++) {
    Require(tables.contexts[i].parent < i && tables.contexts[i].frame < tables.frame_count);
  }
  uint64_t total = 0;
  for (size_t i = 0; i < file.stack_count; i++) {
    const collapsed_stack &stack = file.stacks[i];
    Require(stack.thread < tables.thread_count && stack.context < tables.context_count);
    total += stack.count;
  }
  Require(total == file.total && total <= INT64_MAX);
}

bool Parse(collapsed_file *file, text input, size_t piece) {
  collapsed_file_init(file, input.size % 2 == 0);
  for (size_t at = 0; at < input.size; at += piece) {
    size_t size = piece < input.size - at ? piece : input.size - at;
    if (!lines_feed(&file->lines, {input.bytes + at, size})) return false;
  }
  return collapsed_file_finish(file);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  text input = {reinterpret_cast<const char *>(data), size};
  collapsed_file whole, pieces;
  bool is_good = Parse(&whole, input, size);
  Require(Parse(&pieces, input, 1 + size % 3) == is_good);
  Require(pieces.lines.number == whole.lines.number && pieces.total == whole.total);
  Require(pieces.tables.context_count == whole.tables.context_count);
  Require(is_good == (whole.error.size == 0));
  if (is_good) RequireSound(whole);
  collapsed_file_release(&whole);
  collapsed_file_release(&pieces);
  return 0;
}
