// Finds or makes the state file for one recording and one destination.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_STATE_FILE_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_STATE_FILE_H

#include "tools/dunlin/push/ledger.h"

struct state_choice {
  const char *recording;  // a folder that exists
  const char *folder;     // from --state, or NULL
  const char *endpoint;
  const char *tenant;  // may be NULL
};

// Release the ledger whatever the result.
enum status state_file_open(struct ledger *ledger, const struct state_choice *choice,
                            uint64_t from_ns);

#endif
