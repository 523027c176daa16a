// The file system as another process sees it. Links are followed within that process's root, so
// none can lead out of a container. A relative path starts at its working folder.
#ifndef DUNLIN_TOOLS_DUNLIN_LIVE_FILES_H
#define DUNLIN_TOOLS_DUNLIN_LIVE_FILES_H

#include "tools/dunlin/live/process.h"

// An O_PATH descriptor, found with the rights of the process's user; or -1 and errno.
int files_find(const struct process *process, const char *path);

// A path that leads to our own descriptor.
struct phrase files_path_of(int file);

// Empty unless it is a regular file that the user may read. Free its bytes.
struct builder files_read(const struct process *process, const char *path);

// Whether `path` names the same file for the process as for us, and the user may read it.
bool files_are_shared(const struct process *process, const char *path);

// 0 when the user could write to the folder at this absolute path, or create it; else an errno.
// `is_shared` tells whether it would be at that path for us too.
int files_check_folder(const struct process *process, const char *path, bool *is_shared);

// The same for this process.
int files_check_own_folder(const char *path);

// Our way to what the process calls `path`, which is absolute.
void files_path_from_here(const struct process *process, const char *path, char here[PATH_MAX]);

#endif
