// ZGC's heap is a shared file. The kernel's totals count its pages once for each view that has
// touched them, which is anything from none to three times. One thread at a time.
#ifndef DUNLIN_AGENT_FOOTPRINT_HEAP_FILE_H
#define DUNLIN_AGENT_FOOTPRINT_HEAP_FILE_H

#include <stdbool.h>
#include <stdint.h>

// False when the process has no such file.
bool heap_file_find(void);

// The memory that the file takes, mapped or not.
uint64_t heap_file_bytes(void);

// The rest of the process's shared memory, of which the kernel has counted `all_shared` bytes.
uint64_t heap_file_other_shared(uint64_t all_shared);

#endif
