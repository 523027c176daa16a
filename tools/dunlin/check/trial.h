// Starts a short JVM with the agent, and reads what it recorded.
#ifndef DUNLIN_TOOLS_DUNLIN_CHECK_TRIAL_H
#define DUNLIN_TOOLS_DUNLIN_CHECK_TRIAL_H

#include "tools/dunlin/live/arguments.h"
#include "tools/dunlin/support/json.h"
#include "tools/dunlin/support/memory.h"

// Start from zero.
struct trial {
  json_t *properties;      // of the recording; NULL when there was none
  struct builder failure;  // why not
};

// Records to a temporary folder, so that `out` is neither added to nor pruned. `java` is the
// launcher and its flags, and ends with NULL. Fails, and says why, when it cannot even try.
enum status trial_run(struct trial *trial, struct settings *settings, char *const *java);

void trial_release(struct trial *trial);

#endif
