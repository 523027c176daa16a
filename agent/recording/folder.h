// Opens and makes the recording folder. Not for a signal handler.
#ifndef DUNLIN_AGENT_RECORDING_FOLDER_H
#define DUNLIN_AGENT_RECORDING_FOLDER_H

#include <sys/types.h>

// Returns an O_PATH descriptor, or -1 with errno set. Missing folders are made with exactly `mode`,
// unless that is 0. A link that another user left in a folder open to all is refused with ELOOP.
int folder_open(const char *path, mode_t mode);

#endif
