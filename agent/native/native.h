// Unwinds and names the native code of this process. It knows nothing of the JVM.
// All of it needs safe_read_start first.
#ifndef DUNLIN_AGENT_NATIVE_NATIVE_H
#define DUNLIN_AGENT_NATIVE_NATIVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/base/text.h"
#include "agent/native/image.h"
#include "agent/os/registers.h"

// A place in one load of one library, in the low 60 bits. It never comes to mean another place.
typedef uint64_t native_site;

enum { NATIVE_REMEMBERED_CHECKS = 4 };

// One walk. Set the first three fields, and `context` if there is one, and zero the rest.
struct native_cursor {
  struct frame_registers frame;
  uintptr_t stack_end;  // reads stay between frame.sp, less the red zone, and here
  bool interrupted;     // pc is the next instruction to run, not a return address
  // The signal's context, when `frame` came from it. Some assembly and the prologues that realign
  // the stack keep their frame in a scratch register, and are lost without it.
  const ucontext_t *context;

  uintptr_t spare_saved_at;                    // where a callee put this frame's spare register
  struct image library;                        // the last library seen
  uint64_t checked[NATIVE_REMEMBERED_CHECKS];  // origins of libraries found to be still loaded
  unsigned checks;
};

enum native_step {
  NATIVE_STEPPED,  // the cursor is at the caller, whose sp is higher
  NATIVE_ROOT,     // that was the thread's outermost frame
  NATIVE_LOST,
};

// Any thread or signal handler; bounded, with no lock, malloc or loader call.
// It takes under 1 KiB of stack, besides the signal frame of a fault that safe_read recovers from.
// Gives the cursor's frame in `site`, whatever the result, and moves to its caller.
enum native_step native_step(struct native_cursor *cursor, native_site *site);

// Any thread or signal handler: whether a walk met code in no known library since the last refresh.
bool native_wants_refresh(void);

// The rest is for the background thread only.

// Finds the libraries loaded so far. Everything stays within `memory` bytes.
bool native_start(size_t memory);

// Changes `memory` for what is loaded from now on.
void native_limit(size_t memory);

// Promises that the library with code at `address` is never unloaded. Walks then skip its check,
// and it gets a faster table, of a 64th of its code's size. Meant for the busiest library.
void native_keep(uintptr_t address);

// Follows dlopen and dlclose, and prepares what walks have asked for. Cheap when nothing changed.
void native_refresh(void);

struct native_name {
  struct text library;   // the file's name, without its folder
  struct text function;  // demangled, without arguments; `libz.so.1+0x3a40` when stripped
};

// The text holds until the next call. False when the site lies in no library that can be named.
// Demangling the deepest names takes up to 512 KiB of stack.
bool native_name_of(native_site site, struct native_name *name);

// Frees the symbols and closes their files. They are read again when next needed.
void native_forget_names(void);

size_t native_memory(void);

#endif
