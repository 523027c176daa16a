// What `dunlin run` says when its command has ended.
#ifndef DUNLIN_TOOLS_DUNLIN_RUN_SUMMARY_H
#define DUNLIN_TOOLS_DUNLIN_RUN_SUMMARY_H

// Writes to standard error about the runs in `folder` that have `label` (KEY:VALUE).
void summary_write(const char *folder, const char *label);

#endif
