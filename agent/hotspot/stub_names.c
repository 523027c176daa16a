#include "agent/hotspot/stub_names.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "agent/hotspot/code_cache.h"
#include "agent/os/safe_read.h"

enum { MAX_STUBS = 1024 };

static struct stub {
  uintptr_t start;
  _Atomic(uint32_t) size;
  char name[STUB_NAME_SIZE];
} stubs[MAX_STUBS];
static atomic_size_t claimed;
static _Atomic(uintptr_t) return_barrier;

// These keep coming for as long as classes load, and their blob's name says enough.
static bool is_per_method(const char *name) {
  return strstr(name, "I2C") || strstr(name, "table stub");
}

void stub_names_add(const char *name, uintptr_t start, size_t size) {
  if (strcmp(name, "Cont thaw return barrier") == 0 || strcmp(name, "cont_returnBarrier") == 0) {
    atomic_store_explicit(&return_barrier, start, memory_order_relaxed);
  }
  if (is_per_method(name)) return;
  size_t index = atomic_fetch_add_explicit(&claimed, 1, memory_order_relaxed);
  if (index >= MAX_STUBS) return;
  stubs[index].start = start;
  snprintf(stubs[index].name, STUB_NAME_SIZE, "%s", name);
  // Release: pairs with the acquire in narrowest_stub.
  atomic_store_explicit(&stubs[index].size, (uint32_t)size, memory_order_release);
}

static const struct stub *narrowest_stub(uintptr_t pc) {
  const struct stub *best = NULL;
  uint32_t best_size = UINT32_MAX;
  size_t count = atomic_load_explicit(&claimed, memory_order_relaxed);
  for (size_t i = 0; i < count && i < MAX_STUBS; i++) {
    // Acquire: pairs with the release in stub_names_add.
    uint32_t size = atomic_load_explicit(&stubs[i].size, memory_order_acquire);
    if (size && size < best_size && pc - stubs[i].start < size) {
      best = &stubs[i];
      best_size = size;
    }
  }
  return best;
}

bool stub_name_of(uintptr_t pc, char name[STUB_NAME_SIZE]) {
  struct code code;
  if (!code_find(pc, &code) || code.is_method) return false;
  const struct stub *stub = narrowest_stub(pc);
  uintptr_t text = stub ? (uintptr_t)stub->name : safe_read_u64(code.blob + layout.blob.name);
  size_t size = 0;
  while (size < STUB_NAME_SIZE - 1 && (name[size] = (char)safe_read_u8(text + size))) size++;
  name[size] = '\0';
  return size > 0;
}

bool stub_is_return_barrier(uintptr_t pc) {
  return pc == atomic_load_explicit(&return_barrier, memory_order_relaxed);
}
