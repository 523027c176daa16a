// Clocks in nanoseconds. Safe anywhere, a signal handler included.
#ifndef DUNLIN_AGENT_OS_CLOCK_H
#define DUNLIN_AGENT_OS_CLOCK_H

#include <stdint.h>
#include <time.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

// Negative when the clock does not exist.
static inline int64_t clock_read(clockid_t clock) {
  struct timespec time;
  return clock_gettime(clock, &time) == 0 ? time.tv_sec * SECOND + time.tv_nsec : -1;
}

static inline int64_t clock_now(void) {
  return clock_read(CLOCK_MONOTONIC);
}

// The kernel's name for the CPU clock of a thread of this process. It ends with the thread.
static inline clockid_t clock_of_thread(uint32_t tid) {
  enum { PER_THREAD_SCHEDULER_CLOCK = 6 };
  return (clockid_t)(~tid << 3 | PER_THREAD_SCHEDULER_CLOCK);
}

static inline struct timespec clock_timespec(int64_t ns) {
  struct timespec time = {ns / SECOND, ns % SECOND};
  return time;
}

// A signal may end it early.
static inline void clock_sleep(int64_t ns) {
  struct timespec time = clock_timespec(ns);
  nanosleep(&time, NULL);
}

#endif
