// Writes a recording's page under limits that the command has no flags for.
#ifndef DUNLIN_TESTS_COMMAND_SMALL_PAGE_H
#define DUNLIN_TESTS_COMMAND_SMALL_PAGE_H

#include <stdbool.h>
#include <stddef.h>

bool write_small_page(const char *folder, const char *path, size_t bytes, size_t nodes,
                      size_t cells, size_t threads);

#endif
