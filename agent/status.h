// What the recording says about the run itself: who it is, what it costs and what it lost.
#ifndef DUNLIN_AGENT_STATUS_H
#define DUNLIN_AGENT_STATUS_H

#include "agent/budget/budget.h"
#include "agent/options/options.h"
#include "agent/threads/thread.h"

void status_start(const struct options *options, uint32_t depth, bool from_jvm_start);
void status_describe_budget(uint32_t ppm, uint32_t stretch);
void status_take_counts(struct thread *thread);
struct budget_reading status_read_cost(void);
void status_publish(size_t memory_in_use, bool last);

#endif
