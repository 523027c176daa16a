// Reads of memory that may not be mapped. After safe_read_start, any thread or signal handler may
// call them, provided that it does not block SIGSEGV or SIGBUS. They never wait.
#ifndef DUNLIN_AGENT_OS_SAFE_READ_H
#define DUNLIN_AGENT_OS_SAFE_READ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum safe_read_method {
  // A plain load. A handler in front of the process's own resumes after the load faults, and
  // passes on every fault at any other instruction.
  SAFE_READ_BY_RECOVERY,
  // A system call for each read: slow, but it leaves the fault handlers alone.
  SAFE_READ_BY_KERNEL,
};

// Call once, before any read. False when the method does not work here.
bool safe_read_start(enum safe_read_method method);

// These give 0 for unreadable memory.
uint64_t safe_read_u64(uintptr_t address);
uint32_t safe_read_u32(uintptr_t address);
uint16_t safe_read_u16(uintptr_t address);
uint8_t safe_read_u8(uintptr_t address);

// False when any byte was unreadable.
bool safe_read_bytes(void *into, uintptr_t address, size_t size);

#endif
