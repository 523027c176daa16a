// Copies part of a recording, which may be live, into a recording of its own.
#ifndef DUNLIN_TOOLS_DUNLIN_SAVE_H
#define DUNLIN_TOOLS_DUNLIN_SAVE_H

#include "tools/dunlin/query/scope.h"

// Fails, and says why, if `folder` is something that a copy cannot go into. It need not exist.
enum status save_check_destination(const char *folder);

// Copies all that `scope` selects or, saying why, nothing. It writes no other message of its own.
enum status save_recording(const struct scope *scope, const char *folder);

#endif
