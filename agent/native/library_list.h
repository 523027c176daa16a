// The loaded libraries and the few last unloaded, kept in step with the loader and published to the
// walks. Background thread only.
#ifndef DUNLIN_AGENT_NATIVE_LIBRARY_LIST_H
#define DUNLIN_AGENT_NATIVE_LIBRARY_LIST_H

#include "agent/native/library.h"

// Libraries past `capacity` are still unwound, slowly, but are not named.
bool library_list_start(struct allowance *allowance, size_t capacity);

void library_list_follow_loader(void);

// Prepares the libraries that walks have used.
void library_list_serve_requests(void);

void library_list_forget_symbols(void);

void library_list_keep(uintptr_t address);

// The site's library, or NULL, and the site's offset in its code.
struct library *library_list_find(uint64_t site, uint32_t *offset);

#endif
