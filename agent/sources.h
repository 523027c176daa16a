// Calls every source. The callers and the order are those of `struct source`.
#ifndef DUNLIN_AGENT_SOURCES_H
#define DUNLIN_AGENT_SOURCES_H

#include "agent/source/source.h"

void sources_thread_added(struct thread *thread);
void sources_thread_exiting(struct thread *thread);
void sources_start(const struct source_setting *setting, const struct options *options);
void sources_configure(const struct options *options, const uint32_t stretch[EVENT_KIND_COUNT]);
void sources_pause(void);
void sources_resume(int64_t paused_ns);
bool sources_advance(void);
bool sources_collect(struct thread *thread);
void sources_settle(struct thread *thread);
void sources_maintain(int64_t now);
void sources_publish(int64_t now);
bool sources_try_to_stop(int64_t deadline);
void sources_stop(void);
void sources_release(void);
size_t sources_memory(void);
int64_t sources_exact_cost_ns(enum event_kind event);
void sources_add_sampling_costs(int64_t ns[EVENT_KIND_COUNT]);

#endif
