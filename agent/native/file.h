// The files behind libraries. Background thread only. They are read and never mapped, so a file
// that shrinks cannot raise SIGBUS and costs no resident memory.
#ifndef DUNLIN_AGENT_NATIVE_FILE_H
#define DUNLIN_AGENT_NATIVE_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A stamp is a hash of which file it is, its size and when it was written. It is 0 for no file.
uint64_t file_stamp_at(const char *path);

// All zeros when closed.
struct file {
  uint64_t stamp;
  int descriptor;
};

// Opens regular files only.
bool file_open(struct file *file, const char *path);

// False unless all the bytes were read.
bool file_read(const struct file *file, uint64_t offset, void *into, size_t size);

// False once the file has been written to, or the application has closed the descriptor.
bool file_is_unchanged(const struct file *file);

void file_close(struct file *file);

// Where the file mapped at `address` is now. False when it was deleted or replaced, or is no file.
bool file_mapped_at(uintptr_t address, char path[PATH_MAX]);

#endif
