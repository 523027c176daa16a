// The x86-64 System V ABI's numbers. Include arch.h instead.
#ifndef DUNLIN_AGENT_NATIVE_ARCH_X86_64_H
#define DUNLIN_AGENT_NATIVE_ARCH_X86_64_H

enum {
  DWARF_SPARE = 3,  // rbx, where the loader's lazy binding keeps its frame across calls
  DWARF_FP = 6,
  DWARF_SP = 7,
  DWARF_PC = 16,
};

enum { ARCH_WORD = 8, ARCH_RED_ZONE = 128 };

#endif
