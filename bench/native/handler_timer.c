// Preloaded into a JVM, times each call of whatever SIGPROF handler a profiler installs. At exit it
// writes the times, in nanoseconds and one a line, to the file that $HANDLER_TIMES names.
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_CALLS = 1 << 22 };

typedef void handler_function(int, siginfo_t *, void *);
typedef int sigaction_function(int, const struct sigaction *, struct sigaction *);

static _Atomic(handler_function *) profiler_handler;
static uint32_t call_ns[MAX_CALLS];
static atomic_size_t call_count;

static void time_handler(int number, siginfo_t *info, void *context) {
  handler_function *handler = profiler_handler;
  struct timespec before, after;
  clock_gettime(CLOCK_MONOTONIC, &before);  // only to bring the clock into the cache
  clock_gettime(CLOCK_MONOTONIC, &before);
  handler(number, info, context);
  clock_gettime(CLOCK_MONOTONIC, &after);
  size_t call = call_count++;
  if (call >= MAX_CALLS) return;
  call_ns[call] = (after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec;
}

// The C library's parameter names are reserved.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int sigaction(int number, const struct sigaction *action,
                                                     struct sigaction *previous) {
  static _Atomic(sigaction_function *) libc_sigaction;
  if (!libc_sigaction) libc_sigaction = (sigaction_function *)dlsym(RTLD_NEXT, "sigaction");
  if (number != SIGPROF) return libc_sigaction(number, action, previous);

  handler_function *replaced = profiler_handler;
  struct sigaction timed;
  if (action && (action->sa_flags & SA_SIGINFO) && action->sa_handler != SIG_DFL &&
      action->sa_handler != SIG_IGN) {
    profiler_handler = action->sa_sigaction;
    timed = *action;
    timed.sa_sigaction = time_handler;
    action = &timed;
  }
  if (libc_sigaction(number, action, previous) != 0) return -1;
  if (previous && previous->sa_sigaction == time_handler) previous->sa_sigaction = replaced;
  return 0;
}

__attribute__((destructor)) static void write_times(void) {
  const char *path = getenv("HANDLER_TIMES");
  FILE *file = path ? fopen(path, "we") : NULL;
  if (!file) return;
  size_t count = call_count;
  for (size_t call = 0; call < count && call < MAX_CALLS; call++) {
    if (call_ns[call] > 0) fprintf(file, "%u\n", call_ns[call]);  // 0: still being stored
  }
  fclose(file);
}
