// What the background tells the walks.
#ifndef DUNLIN_AGENT_NATIVE_STEP_H
#define DUNLIN_AGENT_NATIVE_STEP_H

#include <stdint.h>

// Before any walk. Older programs have no unwind table that marks their entry point as the root.
void step_set_program_entry(uintptr_t entry);

// Background thread: lowers native_wants_refresh.
void step_note_refresh(void);

#endif
