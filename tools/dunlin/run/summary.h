// What `dunlin run` says when its command has ended.
#ifndef DUNLIN_TOOLS_DUNLIN_RUN_SUMMARY_H
#define DUNLIN_TOOLS_DUNLIN_RUN_SUMMARY_H

#include "tools/dunlin/query/recording.h"

// Writes to standard error about the runs in `folder` that have `label` (KEY:VALUE).
void summary_write(const char *folder, const char *label);

// The same for an open recording. `selectors` would make `dunlin report` choose the same part.
void summary_write_runs(struct recording *recording, const char *selectors);

#endif
