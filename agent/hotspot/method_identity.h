// Names a method in a way that outlasts its `Method`.
//
// Unloading and redefinition free a Method, and the next one often lands at the same address. So an
// identity holds the class, which survives redefinition, and a fingerprint of the class's and the
// method's names, which whatever comes next at that address does not share.
//
// Any thread or signal handler; every read is fault-safe.
#ifndef DUNLIN_AGENT_HOTSPOT_METHOD_IDENTITY_H
#define DUNLIN_AGENT_HOTSPOT_METHOD_IDENTITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The metadata behind a Method, all zero where it cannot be read.
struct method_parts {
  uintptr_t const_method;
  uintptr_t pool;
  uintptr_t klass;
  uintptr_t class_name;  // these three are Symbols
  uintptr_t name;
  uintptr_t signature;
};

struct method_parts method_parts_of(uintptr_t method);

// Whether `method` is the current version of some class's method, as far as its links show.
bool method_is_plausible(uintptr_t method);

// Tells methods apart across the whole run. 0 when `method` is no Method.
uint64_t method_key(uintptr_t method);

// `words` is a raw stack in which each RAW_INTERPRETED word still holds a Method, and the word
// after it a bytecode pointer. Replaces each such pair with the identity and the bytecode index.
void method_identify_all(uint64_t *words, size_t size);

// The Method that the pair of words stands for today, or 0 when its class has gone.
// `*bci` is RAW_NO_BCI when the method has been redefined since.
uintptr_t method_identified_by(const uint64_t words[2], uint16_t *bci);

#endif
