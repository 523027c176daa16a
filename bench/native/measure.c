// measure FILE COMMAND...
// Runs the command and writes to FILE its wall seconds, CPU seconds and peak resident bytes.
#include <err.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time) {
  return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv) {
  if (argc < 3) errx(2, "usage: measure FILE COMMAND...");
  double start = now();
  pid_t child;
  if (posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) != 0) {
    errx(1, "cannot start %s", argv[2]);
  }
  int status;
  struct rusage usage;
  if (wait4(child, &status, 0, &usage) != child) err(1, "wait4");
  double wall = now() - start;

  FILE *file = fopen(argv[1], "w");
  if (!file) err(1, "%s", argv[1]);
  fprintf(file, "%f %f %ld\n", wall, seconds(usage.ru_utime) + seconds(usage.ru_stime),
          usage.ru_maxrss * 1024);
  if (fclose(file) != 0) err(1, "%s", argv[1]);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
