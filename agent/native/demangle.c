#include "agent/native/demangle.h"

#include <setjmp.h>
#include <stdbool.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1  // or libiberty declares its own
#include <libiberty/demangle.h>

struct output {
  char *bytes;
  size_t size;
  size_t capacity;
  jmp_buf when_full;
};

// A short symbol can expand exponentially, and a jump is the only way to stop the demangler.
static void append(const char *bytes, size_t size, void *argument) {
  struct output *output = argument;
  size_t room = output->capacity - output->size;
  size_t taken = size < room ? size : room;
  memcpy(output->bytes + output->size, bytes, taken);
  output->size += taken;
  if (taken < size) longjmp(output->when_full, 1);
}

// Only these count, since other dots belong to the name in Go and Rust.
static bool is_clone_suffix(const char *suffix) {
  static const char *const CLONES[] = {"cold",     "part",       "isra", "constprop", "clone",
                                       "lto_priv", "localalias", "llvm", "__uniq"};
  size_t size = strcspn(suffix, ".");
  for (size_t i = 0; i < sizeof CLONES / sizeof *CLONES; i++) {
    if (strlen(CLONES[i]) == size && memcmp(suffix, CLONES[i], size) == 0) return true;
  }
  return false;
}

static void drop_clone_suffixes(char *symbol) {
  for (char *dot = strchr(symbol, '.'); dot; dot = strchr(dot + 1, '.')) {
    if (dot > symbol && dot[-1] != '.' && is_clone_suffix(dot + 1)) {
      *dot = '\0';
      return;
    }
  }
}

// A thunk takes its function's name: the demangler would keep the arguments in the thunk's own.
static void drop_thunk_prefix(char *symbol) {
  if (strncmp(symbol, "_ZTh", 4) != 0 && strncmp(symbol, "_ZTv", 4) != 0) return;
  const char *function = symbol + 4 + strspn(symbol + 4, "n0123456789_");
  memmove(symbol + 2, function, strlen(function) + 1);
}

// Rust goes first, because its older symbols are also valid C++.
static void write_name(const char *symbol, struct output *output) {
  if (rust_demangle_callback(symbol, DMGL_NO_OPTS, append, output)) return;
  output->size = 0;
  if (cplus_demangle_v3_callback(symbol, DMGL_NO_OPTS, append, output)) return;
  output->size = 0;
  append(symbol, strlen(symbol), output);
}

static void write_name_until_full(const char *symbol, struct output *output) {
  if (setjmp(output->when_full) == 0) write_name(symbol, output);
}

void demangle(char *symbol, char *into, size_t capacity) {
  struct output output = {.capacity = capacity - 1};
  output.bytes = into;
  drop_clone_suffixes(symbol);
  drop_thunk_prefix(symbol);
  write_name_until_full(symbol, &output);
  into[output.size] = '\0';
}
