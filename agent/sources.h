// Calls every source that is on. The callers and the order are those of `struct source`.
#ifndef DUNLIN_AGENT_SOURCES_H
#define DUNLIN_AGENT_SOURCES_H

#include "agent/source/source.h"

void sources_start(const struct source_setting *setting);
void sources_begin(void);
void sources_thread_added(struct thread *thread);
void sources_thread_exiting(struct thread *thread);
bool sources_collect(struct thread *thread);
void sources_settle(struct thread *thread);
void sources_maintain(int64_t now);
void sources_publish(int64_t now, bool last);
void sources_stop(void);
size_t sources_memory(void);

#endif
