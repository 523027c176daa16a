// Starts the user's browser, with no shell.
#ifndef DUNLIN_TOOLS_DUNLIN_PAGE_BROWSER_H
#define DUNLIN_TOOLS_DUNLIN_PAGE_BROWSER_H

#include <stdbool.h>

// Tries each command in $BROWSER, and then xdg-open if there is a display, until one succeeds.
// Commands are separated by colons and their words by spaces. The path takes the place of `%s`, or
// else comes last.
bool browser_open(const char *path);

#endif
