// Knows G1's humongous objects by their place, which they keep. Any thread; reads are fault-safe.
#ifndef DUNLIN_AGENT_HOTSPOT_HUMONGOUS_H
#define DUNLIN_AGENT_HOTSPOT_HUMONGOUS_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

enum { SMALLEST_HUMONGOUS = 1 << 19 };

// Once, after hotspot_start has succeeded. Without it, or under another collector, there are none.
void humongous_learn_layout(void);

// `object` is a local reference.
bool humongous_is(jobject object);

// A word under 2^63 that tells this object from the next one in its place, which takes an identity
// hash in its header. 0 when a collection is in the way.
uint64_t humongous_identity(jobject object);

// Also true when a full collection, as a last resort, has moved it.
bool humongous_is_gone(uint64_t identity);

#endif
