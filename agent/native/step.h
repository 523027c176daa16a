// What the background tells the walks.
#ifndef DUNLIN_AGENT_NATIVE_STEP_H
#define DUNLIN_AGENT_NATIVE_STEP_H

// Background thread: lowers native_wants_refresh.
void step_note_refresh(void);

#endif
