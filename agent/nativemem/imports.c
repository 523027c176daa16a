#include "agent/nativemem/imports.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "agent/nativemem/slots.h"

enum { ATTEMPTS = 8 };

static struct {
  const struct import *imports;
  uintptr_t real[MOST_IMPORTS];
  uintptr_t stand_in[MOST_IMPORTS];  // see find_real
  size_t count;
  uintptr_t in_libc;
} wanted;

static _Atomic(unsigned long long) loads_followed;
static atomic_bool is_unsettled, may_bind_deeply, has_left_out;
static char left_out[NAME_MAX + 1];

static void *library_of(void *address) {
  Dl_info info;
  return address && dladdr(address, &info) ? info.dli_fbase : NULL;
}

// A program that is not position-independent has its own stub stand in for a function whose address
// it takes. That stub jumps through a slot that gets hooked, so the hook must not call it.
static void *find_real(const char *name, uintptr_t *stand_in) {
  void *found = dlsym(RTLD_DEFAULT, name);
  Dl_info info;
  const ElfW(Sym) *symbol = NULL;
  if (!found || !dladdr1(found, &info, (void **)&symbol, RTLD_DL_SYMENT) || !symbol ||
      symbol->st_shndx != SHN_UNDEF) {
    return found;
  }
  *stand_in = (uintptr_t)found;
  // The libraries that came with the program are first, and are never unloaded.
  for (struct link_map *map = _r_debug.r_map->l_next; map && map->l_addr != _r_debug.r_ldbase;
       map = map->l_next) {
    void *library = dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD);
    found = library ? dlsym(library, name) : NULL;
    if (found && (uintptr_t)library_of(found) == map->l_addr) return found;
  }
  return NULL;
}

void imports_start(const struct import *imports, void (**real)(void), size_t count) {
  wanted.imports = imports;
  wanted.count = count;
  for (size_t i = 0; i < count; i++) {
    void *found = find_real(imports[i].name, &wanted.stand_in[i]);
    if (imports[i].kind == IMPORT_EXTRA &&
        library_of(found) != library_of((void *)wanted.real[0])) {
      found = NULL;
    }
    wanted.real[i] = (uintptr_t)found;
    real[i] = (void (*)(void))found;
  }
  wanted.in_libc = (uintptr_t)dlsym(RTLD_DEFAULT, "gnu_get_libc_version");
  dlerror();
}

// What one library's slots have shown.
struct visit {
  const struct slots *slots;
  bool is_libc;
  bool uses_other_allocator;
  bool has_failed;
};

static size_t import_named(const char *name) {
  size_t i = 0;
  for (; i < wanted.count; i++) {
    const char *candidate = wanted.imports[i].name;
    if (wanted.real[i] && candidate[0] == name[0] && strcmp(candidate, name) == 0) break;
  }
  return i;
}

static bool is_unbound(const struct visit *visit, const struct slot *slot) {
  return slot->is_lazy && slots_library_holds(visit->slots, slot->value);
}

static void inspect(void *context, const struct slot *slot) {
  struct visit *visit = context;
  size_t i = slot->is_data ? wanted.count : import_named(slot->name);
  if (i == wanted.count || wanted.imports[i].kind != IMPORT_ALLOCATOR) return;
  visit->uses_other_allocator |=
      slot->value != wanted.real[i] && slot->value != wanted.stand_in[i] &&
      slot->value != (uintptr_t)wanted.imports[i].hook && !is_unbound(visit, slot);
}

static bool will_bind_to_real(const struct visit *visit, const struct slot *slot) {
  if (visit->is_libc) return true;
  const char *version = slots_version_of(visit->slots, slot);
  bool is_standard = !*version || !strncmp(version, "GLIBC", 5) || !strncmp(version, "CXXABI", 6);
  return is_standard && !slot->is_defined_here && !visit->uses_other_allocator &&
         !atomic_load_explicit(&may_bind_deeply, memory_order_relaxed);
}

static void redirect(void *context, const struct slot *slot) {
  struct visit *visit = context;
  size_t i = import_named(slot->name);
  if (i == wanted.count || (slot->value != wanted.real[i] && !is_unbound(visit, slot))) return;
  // Also after a change: a thread that is binding the slot just now would undo it.
  if (slot->is_lazy) atomic_store_explicit(&is_unsettled, true, memory_order_relaxed);
  if (slot->value == wanted.real[i] || will_bind_to_real(visit, slot)) {
    visit->has_failed |= !slots_change(visit->slots, slot, (uintptr_t)wanted.imports[i].hook);
  }
}

static void hook_library(const struct dl_phdr_info *library) {
  struct slots slots;
  if (!slots_open(&slots, library)) return;
  struct visit visit = {&slots, .is_libc = slots_library_holds(&slots, wanted.in_libc)};
  if (slots_library_holds(&slots, (uintptr_t)hook_library) ||
      slots_library_holds(&slots, _r_debug.r_brk) ||
      (slots_library_holds(&slots, wanted.real[0]) && !visit.is_libc)) {
    return;
  }
  slots_each(&slots, inspect, &visit);
  slots_each(&slots, redirect, &visit);
  if ((visit.uses_other_allocator || visit.has_failed) && !imports_left_out()) {
    snprintf(left_out, sizeof left_out, "%s",
             *library->dlpi_name ? basename(library->dlpi_name) : "the program");
    // Release: pairs with the acquire in imports_left_out.
    atomic_store_explicit(&has_left_out, true, memory_order_release);
  }
}

// The loader appends to its list, so the libraries of the latest loads are among the last.
struct pass {
  unsigned long long followed, finished;  // counts of loads
  size_t left;                            // how many libraries are still to come
  bool has_begun, is_complete;
};

static int count_library(struct dl_phdr_info *library, size_t size, void *count) {
  (void)library, (void)size;
  ++*(size_t *)count;
  return 0;
}

static int visit_library(struct dl_phdr_info *library, size_t size, void *argument) {
  (void)size;
  struct pass *pass = argument;
  if (!pass->has_begun) dl_iterate_phdr(count_library, &pass->left);
  pass->has_begun = true;
  pass->is_complete = library->dlpi_adds == pass->finished;
  size_t later = --pass->left;
  if (later < library->dlpi_adds - pass->followed && later >= library->dlpi_adds - pass->finished) {
    hook_library(library);
  }
  if (!later && pass->is_complete) {
    atomic_store_explicit(&loads_followed, pass->finished, memory_order_relaxed);
  }
  return 0;
}

static int read_loads(struct dl_phdr_info *library, size_t size, void *loads) {
  (void)size;
  *(unsigned long long *)loads = library->dlpi_adds;
  return 1;
}

static bool hook_loads_after(unsigned long long followed) {
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    struct pass pass = {.followed = followed};
    dl_iterate_phdr(read_loads, &pass.finished);
    if (pass.finished == followed) return true;
    // A library is listed before it is relocated. This waits for a dlopen on another thread.
    dladdr(&pass, &(Dl_info){0});
    dl_iterate_phdr(visit_library, &pass);
    if (pass.is_complete) return true;
  }
  return false;
}

void imports_follow_loader(void) {
  hook_loads_after(atomic_load_explicit(&loads_followed, memory_order_relaxed));
}

void imports_review(void) {
  if (atomic_exchange_explicit(&is_unsettled, false, memory_order_relaxed) &&
      !hook_loads_after(0)) {
    atomic_store_explicit(&is_unsettled, true, memory_order_relaxed);
  }
}

void imports_expect_deep_binding(void) {
  atomic_store_explicit(&may_bind_deeply, true, memory_order_relaxed);
}

const char *imports_left_out(void) {
  // Acquire: pairs with the release in hook_library.
  return atomic_load_explicit(&has_left_out, memory_order_acquire) ? left_out : NULL;
}
