// The names of the JVM's generated routines, many of which share one blob of the code cache.
//
// Invariant: an entry is written once, by the thread that claimed it, before its size is published.
// Progress: every call is wait-free.
#ifndef DUNLIN_AGENT_HOTSPOT_STUB_NAMES_H
#define DUNLIN_AGENT_HOTSPOT_STUB_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { STUB_NAME_SIZE = 52 };

// From any thread's DynamicCodeGenerated event.
void stub_names_add(const char *name, uintptr_t start, size_t size);

// Any thread. False when `pc` is in no stub any more.
bool stub_name_of(uintptr_t pc, char name[STUB_NAME_SIZE]);

// A thawed frame returns here when the frames below it are still in the heap. Safe in a handler.
bool stub_is_return_barrier(uintptr_t pc);

#endif
