#include "agent/hotspot/vm_structs.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

// The entries' own layouts are exported too; vm_structs_open checks that they are these.
struct field_entry {
  const char *type;
  const char *field;
  const char *field_type;
  int32_t is_static;
  uint64_t offset;
  void *address;
};

struct type_entry {
  const char *type;
  const char *superclass;
  int32_t traits[3];
  uint64_t size;
};

enum { FLAG_ORIGIN_BITS = 0xf };

static void *libjvm;
static const struct field_entry *fields;
static const struct type_entry *types;

void *vm_symbol(const char *name) {
  return libjvm ? dlsym(libjvm, name) : NULL;
}

static uint64_t exported_word(const char *name) {
  const uint64_t *word = vm_symbol(name);
  return word ? *word : 0;
}

bool vm_structs_open(const void *inside_jvm) {
  Dl_info library;
  if (!dladdr(inside_jvm, &library)) return false;
  libjvm = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (exported_word("gHotSpotVMStructEntryArrayStride") != sizeof *fields ||
      exported_word("gHotSpotVMStructEntryAddressOffset") !=
          offsetof(struct field_entry, address) ||
      exported_word("gHotSpotVMTypeEntryArrayStride") != sizeof *types ||
      exported_word("gHotSpotVMTypeEntrySizeOffset") != offsetof(struct type_entry, size)) {
    return false;
  }
  fields = (const struct field_entry *)exported_word("gHotSpotVMStructs");
  types = (const struct type_entry *)exported_word("gHotSpotVMTypes");
  return fields && types;
}

// What follows `prefix` in `text`, or NULL.
static const char *after(const char *text, const char *prefix) {
  for (; text && *prefix; text++, prefix++) {
    if (*text != *prefix) return NULL;
  }
  return text;
}

static bool ends_name(const char *rest) {
  return rest && (*rest == ' ' || *rest == '\0');
}

static const char *next_name(const char *names) {
  return after(strchr(names, ' '), " ");
}

intptr_t vm_field(const char *names) {
  for (; fields && names; names = next_name(names)) {
    for (const struct field_entry *entry = fields; entry->type; entry++) {
      if (ends_name(after(after(after(names, entry->type), "::"), entry->field))) {
        return entry->is_static ? (intptr_t)entry->address : (intptr_t)entry->offset;
      }
    }
  }
  return VM_ABSENT;
}

intptr_t vm_type_size(const char *names) {
  for (; types && names; names = next_name(names)) {
    for (const struct type_entry *entry = types; entry->type; entry++) {
      if (ends_name(after(names, entry->type))) return (intptr_t)entry->size;
    }
  }
  return VM_ABSENT;
}

// The address of one member of the flag's entry, or NULL.
static const void *flag_member(const char *name, const char *member_names) {
  intptr_t table = vm_field("JVMFlag::flags Flag::flags");
  intptr_t count = vm_field("JVMFlag::numFlags Flag::numFlags");
  intptr_t stride = vm_type_size("JVMFlag Flag");
  intptr_t name_offset = vm_field("JVMFlag::_name Flag::_name");
  intptr_t member = vm_field(member_names);
  if (table < 0 || count < 0 || stride < 0 || name_offset < 0 || member < 0) return NULL;
  const char *entry = *(const char **)table;
  for (size_t i = 0; i < *(const size_t *)count; i++, entry += stride) {
    const char *entry_name = *(const char *const *)(entry + name_offset);
    if (entry_name && strcmp(entry_name, name) == 0) return entry + member;
  }
  return NULL;
}

bool *vm_flag(const char *name) {
  bool *const *value = flag_member(name, "JVMFlag::_addr Flag::_addr");
  return value ? *value : NULL;
}

bool vm_flag_is_on(const char *name) {
  const bool *value = vm_flag(name);
  return value && *value;
}

bool vm_flag_is_default(const char *name) {
  const uint32_t *traits = flag_member(name, "JVMFlag::_flags Flag::_flags");
  return traits && (*traits & FLAG_ORIGIN_BITS) == 0;
}
