#include "agent/nativemem/slots.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/nativemem/arch_x86_64.h"

enum { ANY_FLAGS = 0, VERSION_MASK = 0x7fff };

static bool segment_holds(const struct slots *slots, uint32_t type, uint32_t flags,
                          uintptr_t address) {
  const struct dl_phdr_info *library = slots->library;
  for (size_t i = 0; i < library->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
    if (segment->p_type == type && (segment->p_flags & flags) == flags &&
        address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
      return true;
    }
  }
  return false;
}

bool slots_library_holds(const struct slots *slots, uintptr_t address) {
  return segment_holds(slots, PT_LOAD, ANY_FLAGS, address);
}

static uintptr_t number_at(const ElfW(Dyn) * entry, ElfW(Sxword) tag) {
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) entry++;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

// The loader adds the library's address to only some of them.
static const void *pointer_at(const struct slots *slots, const ElfW(Dyn) * dynamic,
                              ElfW(Sxword) tag) {
  uintptr_t address = number_at(dynamic, tag);
  if (address && !slots_library_holds(slots, address)) address += slots->library->dlpi_addr;
  return address && slots_library_holds(slots, address) ? (const void *)address : NULL;
}

bool slots_open(struct slots *slots, const struct dl_phdr_info *library) {
  *slots = (struct slots){.library = library};
  const ElfW(Dyn) *dynamic = NULL;
  for (size_t i = 0; i < library->dlpi_phnum; i++) {
    if (library->dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
    dynamic = (const ElfW(Dyn) *)(library->dlpi_addr + library->dlpi_phdr[i].p_vaddr);
  }
  if (!dynamic) return false;
  slots->symbols = pointer_at(slots, dynamic, DT_SYMTAB);
  slots->names = pointer_at(slots, dynamic, DT_STRTAB);
  slots->versions = pointer_at(slots, dynamic, DT_VERSYM);
  slots->needs = pointer_at(slots, dynamic, DT_VERNEED);
  const ElfW(Rela) *calls = pointer_at(slots, dynamic, DT_JMPREL);
  slots->tables[0].first = calls;
  slots->tables[0].count = calls ? number_at(dynamic, DT_PLTRELSZ) / sizeof *calls : 0;
  // Most are relative, name no symbol, and come first.
  const ElfW(Rela) *others = pointer_at(slots, dynamic, DT_RELA);
  size_t all = number_at(dynamic, DT_RELASZ) / sizeof *others;
  size_t relative = number_at(dynamic, DT_RELACOUNT);
  if (others && relative < all) {
    slots->tables[1].first = others + relative;
    slots->tables[1].count = all - relative;
  }
  return slots->symbols && slots->names;
}

static bool describe(const struct slots *slots, const ElfW(Rela) * relocation, struct slot *slot) {
  uint64_t type = ELF64_R_TYPE(relocation->r_info);
  if (type != RELOCATION_CALL && type != RELOCATION_ADDRESS && type != RELOCATION_DATA)
    return false;
  const ElfW(Sym) *symbol = &slots->symbols[ELF64_R_SYM(relocation->r_info)];
  *slot = (struct slot){
      .address = slots->library->dlpi_addr + relocation->r_offset,
      .name = slots->names + symbol->st_name,
      .symbol = ELF64_R_SYM(relocation->r_info),
      .is_lazy = type == RELOCATION_CALL,
      .is_data = type == RELOCATION_DATA,
      .is_defined_here = symbol->st_shndx != SHN_UNDEF,
  };
  if (relocation->r_addend || slot->address % sizeof(uintptr_t) ||
      !segment_holds(slots, PT_LOAD, PF_R | PF_W, slot->address)) {
    return false;
  }
  slot->value = __atomic_load_n((uintptr_t *)slot->address, __ATOMIC_RELAXED);
  return true;
}

void slots_each(const struct slots *slots, void (*visit)(void *context, const struct slot *slot),
                void *context) {
  for (size_t table = 0; table < 2; table++) {
    for (size_t i = 0; i < slots->tables[table].count; i++) {
      struct slot slot;
      if (describe(slots, &slots->tables[table].first[i], &slot)) visit(context, &slot);
    }
  }
}

static const void *beyond(const void *entry, size_t distance) {
  return distance ? (const char *)entry + distance : NULL;
}

const char *slots_version_of(const struct slots *slots, const struct slot *slot) {
  if (!slots->versions) return "";
  for (const ElfW(Verneed) *need = slots->needs; need; need = beyond(need, need->vn_next)) {
    const ElfW(Vernaux) *version = beyond(need, need->vn_aux);
    for (; version; version = beyond(version, version->vna_next)) {
      if (version->vna_other == (slots->versions[slot->symbol] & VERSION_MASK)) {
        return slots->names + version->vna_name;
      }
    }
  }
  return "";
}

// Has the kernel add nothing to the word. Another tool may have left a protected page writable, and
// count on its staying so.
static bool is_writable(uintptr_t address) {
  uint32_t nobody_waits = 0;
  return syscall(SYS_futex, &nobody_waits, FUTEX_WAKE_OP_PRIVATE, 0, 0L, address,
                 FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

bool slots_change(const struct slots *slots, const struct slot *slot, uintptr_t value) {
  size_t page_size = (size_t)getpagesize();
  void *page = (void *)(slot->address - slot->address % page_size);
  bool is_protected = !is_writable(slot->address);
  // The loader protects only the pages that end within the segment.
  if (is_protected &&
      (!segment_holds(slots, PT_GNU_RELRO, ANY_FLAGS, (uintptr_t)page + page_size - 1) ||
       mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0)) {
    return false;
  }
  uintptr_t expected = slot->value;
  // Release: a hook reads what it is to call.
  __atomic_compare_exchange_n((uintptr_t *)slot->address, &expected, value, false, __ATOMIC_RELEASE,
                              __ATOMIC_RELAXED);
  if (is_protected) mprotect(page, page_size, PROT_READ);
  return true;
}
