#include "agent/hotspot/method_identity.h"

#include "agent/hotspot/layout.h"
#include "agent/os/safe_read.h"
#include "agent/stack/raw_stack.h"

// A check word holds: the fingerprint (32 bits), the method's number in its class (16), and a tag
// of the method's version (12).
enum { NUMBER_SHIFT = 32, VERSION_SHIFT = 48, VERSION_MASK = 0xfff };
enum { ARRAY_DATA = 8, MAX_METHODS = 0xffff, BATCH = 16 };

static uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 32);
}

// A Symbol's address is reused too, so this adds its random hash and its last bytes.
static uint64_t mix_symbol(uint64_t hash, uintptr_t symbol) {
  uint64_t length = safe_read_u16(symbol + layout.symbol.length);
  uint64_t random = safe_read_u16(symbol + layout.symbol.hash);
  uint64_t tail = length < 4 ? 0 : safe_read_u32(symbol + layout.symbol.body + length - 4);
  return mix(mix(hash, symbol), length << 48 | random << 32 | tail);
}

static uint32_t fingerprint(const struct method_parts *parts) {
  return (uint32_t)mix_symbol(mix_symbol(parts->signature, parts->class_name), parts->name);
}

static uint64_t version_tag(const struct method_parts *parts) {
  return mix(0, parts->const_method) & VERSION_MASK;
}

static uintptr_t pool_entry(const struct method_parts *parts, int index_field) {
  size_t index = safe_read_u16(parts->const_method + index_field);
  return parts->pool + layout.pool.size + index * sizeof(uintptr_t);
}

// Each stage reads what the one before found. Taking several methods through a stage together
// lets their cache misses overlap.
static void read_parts(const uintptr_t *methods, struct method_parts *parts, size_t count) {
  for (size_t i = 0; i < count; i++) {
    parts[i].const_method = safe_read_u64(methods[i] + layout.method.const_method);
  }
  for (size_t i = 0; i < count; i++) {
    __builtin_prefetch((const void *)(parts[i].const_method + layout.const_method.number));
    parts[i].pool = safe_read_u64(parts[i].const_method + layout.const_method.constants);
  }
  for (size_t i = 0; i < count; i++) {
    parts[i].klass = safe_read_u64(parts[i].pool + layout.pool.holder);
    parts[i].name = safe_read_u64(pool_entry(&parts[i], layout.const_method.name_index));
    parts[i].signature = safe_read_u64(pool_entry(&parts[i], layout.const_method.signature_index));
  }
  for (size_t i = 0; i < count; i++) {
    parts[i].class_name = safe_read_u64(parts[i].klass + layout.klass.name);
    __builtin_prefetch((const void *)parts[i].name);
    __builtin_prefetch((const void *)parts[i].class_name);
  }
}

static bool is_whole(const struct method_parts *parts) {
  return parts->class_name && parts->name && parts->signature && parts->klass % 8 == 0;
}

struct method_parts method_parts_of(uintptr_t method) {
  struct method_parts parts;
  read_parts(&method, &parts, 1);
  return is_whole(&parts) ? parts : (struct method_parts){0};
}

bool method_is_plausible(uintptr_t method) {
  if (method % 8 != 0) return false;
  uintptr_t const_method = safe_read_u64(method + layout.method.const_method);
  uintptr_t pool = const_method ? safe_read_u64(const_method + layout.const_method.constants) : 0;
  uintptr_t klass = pool ? safe_read_u64(pool + layout.pool.holder) : 0;
  return klass && safe_read_u64(klass + layout.klass.constants) == pool;
}

uint64_t method_key(uintptr_t method) {
  struct method_parts parts = method_parts_of(method);
  return parts.klass ? mix(mix(0, parts.klass), fingerprint(&parts)) | 1 : 0;
}

static uint16_t bci_of(const struct method_parts *parts, uint64_t bcp) {
  // JDK 8 keeps the index itself in frames during a collection.
  uint64_t bci = bcp < RAW_NO_BCI ? bcp : bcp - (parts->const_method + layout.const_method.size);
  bool in_code = bci < safe_read_u16(parts->const_method + layout.const_method.code_size);
  return in_code ? (uint16_t)bci : RAW_NO_BCI;
}

static void identify(uint64_t *const *pairs, size_t count) {
  uintptr_t methods[BATCH] = {0};
  struct method_parts parts[BATCH];
  for (size_t i = 0; i < count; i++) methods[i] = raw_pointer(pairs[i][0]);
  read_parts(methods, parts, count);
  for (size_t i = 0; i < count; i++) {
    uint64_t *pair = pairs[i];
    if (!is_whole(&parts[i])) {
      pair[0] = raw_word(RAW_MARK, MARK_UNFINISHED_FRAME);
      pair[1] = raw_word(RAW_METHOD_CHECK, 0);
      continue;
    }
    uint64_t number = safe_read_u16(parts[i].const_method + layout.const_method.number);
    pair[0] =
        raw_pointer_word(RAW_INTERPRETED, parts[i].klass, bci_of(&parts[i], raw_payload(pair[1])));
    pair[1] = raw_word(RAW_METHOD_CHECK, version_tag(&parts[i]) << VERSION_SHIFT |
                                             number << NUMBER_SHIFT | fingerprint(&parts[i]));
  }
}

void method_identify_all(uint64_t *words, size_t size) {
  uint64_t *pairs[BATCH];
  size_t count = 0;
  for (size_t i = 0; i + 1 < size; i++) {
    if (raw_tag_of(words[i]) != RAW_INTERPRETED) continue;
    pairs[count++] = &words[i];
    if (count == BATCH) {
      identify(pairs, count);
      count = 0;
    }
  }
  if (count) identify(pairs, count);
}

uintptr_t method_identified_by(const uint64_t words[2], uint16_t *bci) {
  uintptr_t klass = raw_pointer(words[0]);
  uintptr_t methods = safe_read_u64(klass + layout.klass.methods);
  size_t count = safe_read_u32(methods);
  if (count > MAX_METHODS) return 0;
  // A method's number is its place in the array unless the class was redefined or archived.
  size_t first = (uint16_t)(words[1] >> NUMBER_SHIFT);
  for (size_t i = 0; i < count; i++) {
    uintptr_t method = safe_read_u64(methods + ARRAY_DATA + (first + i) % count * sizeof method);
    struct method_parts parts = method_parts_of(method);
    if (parts.klass != klass) return 0;
    if (fingerprint(&parts) != (uint32_t)words[1]) continue;
    bool same_version = version_tag(&parts) == ((words[1] >> VERSION_SHIFT) & VERSION_MASK);
    *bci = same_version ? raw_bci(words[0]) : RAW_NO_BCI;
    return method;
  }
  return 0;
}
