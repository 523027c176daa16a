// Remembers how to step from a site, so that a step costs one cache line.
//
// An entry is a single word that holds both its site and its rule, and a site's rule never changes.
// So any thread or signal handler may read and write at any time, wait-free and with no ordering,
// and the worst that a race does is to forget a rule. Entries of an unloaded library are never
// asked for again, because its sites are not reused.
#ifndef DUNLIN_AGENT_NATIVE_RULE_CACHE_H
#define DUNLIN_AGENT_NATIVE_RULE_CACHE_H

#include "agent/base/allowance.h"
#include "agent/native/cfi.h"

enum rule_kind { RULE_FROM_SP, RULE_FROM_FP, RULE_ROOT, RULE_NO_CFI };

// The rows that nearly all code has: the return address is just below the CFA.
struct rule {
  enum rule_kind kind;
  uint16_t cfa_words;  // above sp or fp
  uint8_t fp_words;    // below the CFA; 0 when the register is unchanged
  uint8_t spare_words;
};

// Whether fp points at the caller's fp and the return address.
static inline bool rule_is_linked(struct rule rule) {
  return rule.kind == RULE_FROM_FP && rule.cfa_words == 2 && rule.fp_words == 2;
}

// False when the frame is not of the usual sort.
bool rule_from_cfi(const struct cfi_frame *frame, struct rule *rule);

// Background thread. Start before any walk.
bool rule_cache_start(struct allowance *allowance);

// The site must be that of a listed library.
bool rule_cache_get(uint64_t site, struct rule *rule);

// Interrupted instructions seldom recur, so they do not push out return addresses.
void rule_cache_put(uint64_t site, struct rule rule, bool is_return_address);

#endif
