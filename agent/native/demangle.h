// Turns a symbol into the name that people know. Background thread only.
#ifndef DUNLIN_AGENT_NATIVE_DEMANGLE_H
#define DUNLIN_AGENT_NATIVE_DEMANGLE_H

#include <stddef.h>

// Writes the C, C++ or Rust name, without arguments and cut to fit `capacity` with its zero.
// A compiler's clone takes the name of its original. May shorten `symbol`.
void demangle(char *symbol, char *into, size_t capacity);

#endif
