#include "agent/native/rule_cache.h"

#include <stdatomic.h>
#include <string.h>

#include "agent/native/arch.h"
#include "agent/native/image.h"

enum {
  SET_BITS = 12,
  WAYS = 4,
  // An entry, from its lowest bit: kind, fp_words, spare_words, cfa_words, then the site's tag.
  KIND_BITS = 2,
  SAVED_BITS = 4,
  CFA_BITS = 14,
  FP_SHIFT = KIND_BITS,
  SPARE_SHIFT = FP_SHIFT + SAVED_BITS,
  CFA_SHIFT = SPARE_SHIFT + SAVED_BITS,
  TAG_SHIFT = CFA_SHIFT + CFA_BITS,
};

_Static_assert(SITE_LISTED_BITS - SET_BITS + TAG_SHIFT == 64, "set and tag must identify a site");

static _Atomic uint64_t *entries;

static bool fits_in_words(int64_t bytes, unsigned bits) {
  return bytes > 0 && bytes % ARCH_WORD == 0 && bytes / ARCH_WORD < (1 << bits);
}

static bool saved_words(struct cfi_rule saved, uint8_t *words) {
  int64_t below = -(int64_t)saved.operand;
  *words = (uint8_t)(below / ARCH_WORD);
  return saved.kind == CFI_UNCHANGED ||
         (saved.kind == CFI_AT_OFFSET && fits_in_words(below, SAVED_BITS));
}

bool rule_from_cfi(const struct cfi_frame *frame, struct rule *rule) {
  const struct cfi_row *row = &frame->row;
  if (row->saved[CFI_PC].kind == CFI_UNDEFINED) {
    *rule = (struct rule){.kind = RULE_ROOT};
    return true;
  }
  rule->kind = row->cfa.operand == DWARF_FP ? RULE_FROM_FP : RULE_FROM_SP;
  rule->cfa_words = (uint16_t)(row->cfa_offset / ARCH_WORD);
  return !frame->is_signal_trampoline && row->cfa.kind == CFI_IN_REGISTER &&
         (row->cfa.operand == DWARF_FP || row->cfa.operand == DWARF_SP) &&
         fits_in_words(row->cfa_offset, CFA_BITS) && row->saved[CFI_PC].kind == CFI_AT_OFFSET &&
         row->saved[CFI_PC].operand == -ARCH_WORD &&
         saved_words(row->saved[CFI_FP], &rule->fp_words) &&
         saved_words(row->saved[CFI_SPARE], &rule->spare_words);
}

bool rule_cache_start(struct allowance *allowance) {
  size_t size = sizeof *entries * WAYS << SET_BITS;
  void *memory = allowance_resize(allowance, NULL, 0, size);
  if (!memory) return false;
  entries = memset(memory, 0, size);  // takes the page faults here, and not in handlers
  return true;
}

static uint64_t low_bits(uint64_t word, unsigned count) {
  return word & ((UINT64_C(1) << count) - 1);
}

// Never 0, the tag of an empty entry, since no library's sites begin that low.
static uint64_t tag_of(uint64_t site) {
  return site >> SET_BITS;
}

static _Atomic uint64_t *set_of(uint64_t site) {
  return &entries[low_bits(site ^ tag_of(site), SET_BITS) * WAYS];
}

bool rule_cache_get(uint64_t site, struct rule *rule) {
  _Atomic uint64_t *set = set_of(site);
  for (unsigned way = 0; way < WAYS; way++) {
    uint64_t entry = atomic_load_explicit(&set[way], memory_order_relaxed);
    if (entry >> TAG_SHIFT != tag_of(site)) continue;
    rule->kind = (enum rule_kind)low_bits(entry, KIND_BITS);
    rule->fp_words = (uint8_t)low_bits(entry >> FP_SHIFT, SAVED_BITS);
    rule->spare_words = (uint8_t)low_bits(entry >> SPARE_SHIFT, SAVED_BITS);
    rule->cfa_words = (uint16_t)low_bits(entry >> CFA_SHIFT, CFA_BITS);
    return true;
  }
  return false;
}

void rule_cache_put(uint64_t site, struct rule rule, bool is_return_address) {
  _Atomic uint64_t *set = set_of(site);
  unsigned way = WAYS - 1;
  for (; is_return_address && way > 0; way--) {
    uint64_t older = atomic_load_explicit(&set[way - 1], memory_order_relaxed);
    if (older) atomic_store_explicit(&set[way], older, memory_order_relaxed);
  }
  uint64_t entry = tag_of(site) << TAG_SHIFT | (uint64_t)rule.cfa_words << CFA_SHIFT |
                   (uint64_t)rule.spare_words << SPARE_SHIFT | (uint64_t)rule.fp_words << FP_SHIFT |
                   rule.kind;
  atomic_store_explicit(&set[way], entry, memory_order_relaxed);
}
