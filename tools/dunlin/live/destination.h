// Chooses the folder that a running JVM records to.
#ifndef DUNLIN_TOOLS_DUNLIN_LIVE_DESTINATION_H
#define DUNLIN_TOOLS_DUNLIN_LIVE_DESTINATION_H

#include "tools/dunlin/live/arguments.h"
#include "tools/dunlin/live/process.h"

// Adds `out` to the request unless the JVM should stay with its `current` folder (NULL for none).
//
// `copy` is NULL unless the command can copy the recording afterwards. It becomes the folder to
// copy to when the JVM will not write to --out itself, and empty otherwise.
enum status destination_settle(struct settings *settings, const struct process *process,
                               const char *current, char copy[PATH_MAX]);

#endif
