// The threads of this process, as /proc shows them. Not for a signal handler.
#ifndef DUNLIN_AGENT_OS_TASKS_H
#define DUNLIN_AGENT_OS_TASKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/os/registers.h"

enum { TASK_NAME_SIZE = 16 };

// Much cheaper than listing them. 0 without /proc.
size_t tasks_count(void);

void tasks_each(void (*visit)(uint32_t tid));

// Leaves `name` alone when the thread has gone.
bool task_name(uint32_t tid, char name[TASK_NAME_SIZE]);

// How often the thread has been given a core, or 0 when unknown.
uint64_t task_switches(uint32_t tid);

// How long it has waited for one in all. Negative when unknown.
int64_t task_delay_ns(uint32_t tid);

// How long ago it started, up to 10 ms too short. 0 when unknown.
int64_t task_age_ns(uint32_t tid);

// Whether it has a core or is waiting for one. False when unknown.
bool task_is_runnable(uint32_t tid);

struct task_wait {
  bool is_runnable;
  bool is_idle;                  // in a sleep or at a futex, rather than in I/O
  struct frame_registers frame;  // without its fp; all 0 when unknown
};

// Where it is waiting, without waking it.
struct task_wait task_wait_of(uint32_t tid);

#endif
