// Preloaded into a JVM, times each call of whatever SIGPROF handler a profiler installs. At exit it
// writes the times, in nanoseconds and one a line, to the file that $HANDLER_TIMES names.
// $HANDLER_DELAY_NS makes each call that much longer, which plants a known cost.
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
static int64_t delay_ns;

__attribute__((constructor)) static void read_delay(void) {
  const char *text = getenv("HANDLER_DELAY_NS");
  if (text) delay_ns = strtoll(text, NULL, 10);
}

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void time_handler(int number, siginfo_t *info, void *context) {
  handler_function *handler = profiler_handler;
  now();  // only to bring the clock into the cache
  int64_t before = now();
  handler(number, info, context);
  int64_t after = now();
  while (delay_ns > 0 && now() - after < delay_ns) continue;
  size_t call = call_count++;
  if (call < MAX_CALLS) call_ns[call] = after - before;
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
