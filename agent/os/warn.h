// The agent's only output besides the recording. Not for a signal handler.
#ifndef DUNLIN_AGENT_OS_WARN_H
#define DUNLIN_AGENT_OS_WARN_H

// Writes one line to standard error, with control characters made harmless.
void warn_user(const char *message);

#endif
