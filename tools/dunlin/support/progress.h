// One line on standard error that tells how far long work has come. It appears only on a terminal,
// and only after half a second.
#ifndef DUNLIN_TOOLS_DUNLIN_SUPPORT_PROGRESS_H
#define DUNLIN_TOOLS_DUNLIN_SUPPORT_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

// In bytes; `total` is 0 when unknown. Cheap enough to call for each block.
void progress_show(const char *doing, uint64_t done, uint64_t total);

// Any words, at once. False, with nothing shown, when nobody is watching.
bool progress_show_line(const char *line);

// Erases the line. Messages, output and the process's end do so by themselves.
void progress_clear(void);

#endif
