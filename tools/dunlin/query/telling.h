// Between a stack's leaf and the program lie the JVM's wrappers and the JDK's own methods. The
// frames that tell something are the leaf, the JDK's method that the program called, and the
// program's own methods.
#ifndef DUNLIN_TOOLS_DUNLIN_QUERY_TELLING_H
#define DUNLIN_TOOLS_DUNLIN_QUERY_TELLING_H

#include "tools/dunlin/query/symbols.h"

// Whether it is a Java method outside the JDK.
bool is_of_program(const struct symbol *symbol);

// `path` is root first, and ends with an allocator or a class. Puts at least one and at most `most`
// frames in `kept`, leaf first, and gives their number.
size_t telling_frames(const struct symbol *symbols, const uint32_t *path, size_t depth,
                      uint32_t *kept, size_t most);

#endif
