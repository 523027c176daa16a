// For LD_PRELOAD: aborts when the allocator is called from a SIGPROF handler. At exit it prints
// how many handler calls it watched.
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#pragma GCC visibility push(default)

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static _Thread_local bool in_handler __attribute__((tls_model("initial-exec")));
static void (*watched_handler)(int, siginfo_t *, void *);
static atomic_long watched_calls;

static void watch(int signal, siginfo_t *info, void *context) {
  in_handler = true;
  watched_handler(signal, info, context);
  in_handler = false;
  watched_calls++;
}

int sigaction(int signal, const struct sigaction *action, struct sigaction *previous) {
  __typeof__(sigaction) *real = (__typeof__(sigaction) *)dlsym(RTLD_NEXT, "sigaction");
  if (signal != SIGPROF) return real(signal, action, previous);
  __typeof__(watched_handler) earlier = watched_handler;
  struct sigaction wrapped;
  if (action != NULL && (action->sa_flags & SA_SIGINFO)) {
    watched_handler = action->sa_sigaction;
    wrapped = *action;
    wrapped.sa_sigaction = watch;
    action = &wrapped;
  }
  int result = real(signal, action, previous);
  // The agent stops sampling when it finds another handler in place of its own.
  if (result == 0 && previous != NULL && previous->sa_sigaction == watch) {
    previous->sa_sigaction = earlier;
  }
  return result;
}

static void check(void) {
  static const char message[] = "the allocator was called in a signal handler\n";
  if (!in_handler) return;
  in_handler = false;
  if (write(STDERR_FILENO, message, sizeof message - 1) != 0) abort();
}

void *malloc(size_t size) {
  check();
  return __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
  check();
  return __libc_calloc(count, size);
}

void *realloc(void *block, size_t size) {
  check();
  return __libc_realloc(block, size);
}

void free(void *block) {
  check();
  __libc_free(block);
}

__attribute__((destructor)) static void report(void) {
  printf("watched %ld\n", watched_calls);
}
