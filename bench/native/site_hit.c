// site_hit rcu|mutex FRAMES HITS
// Two threads, each on a core of its own, count HITS times in the same sites. Prints the
// nanoseconds that a hit takes its thread.
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench/native/locked_table.h"
#include "lockfree/site_table.h"

enum { THREAD_COUNT = 2, SITE_COUNT = 256, MAX_FRAMES = 128 };

static const char CLASS_NAME[] = "Ljava/lang/String;";
static const struct site_totals ONE_OBJECT = {.bytes = 24, .objects = 1};

static uint64_t stacks[SITE_COUNT][MAX_FRAMES];
static size_t frame_count;
static uint64_t hit_count;
static struct site_table *rcu_table;  // NULL when the locked table is measured
static pthread_barrier_t start;

struct worker {
  pthread_t thread;
  size_t number;
  double elapsed_ns;
};

static double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void count(size_t site, size_t shard) {
  struct site_key key = {CLASS_NAME, sizeof CLASS_NAME - 1, stacks[site], frame_count};
  if (rcu_table) {
    site_table_enter();
    site_table_count(rcu_table, &key, shard, ONE_OBJECT);
    site_table_exit();
  } else {
    locked_table_count(&key, ONE_OBJECT);
  }
}

// Threads that share a core would take turns, and never contend.
static void pin_to_core(size_t number) {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) err(1, "sched_getaffinity");
  for (size_t core = 0, seen = 0; core < CPU_SETSIZE; core++) {
    if (CPU_ISSET(core, &cores) && seen++ != number) CPU_CLR(core, &cores);
  }
  if (sched_setaffinity(0, sizeof cores, &cores) != 0) errx(1, "needs %d cores", THREAD_COUNT);
}

static void *work(void *argument) {
  struct worker *worker = argument;
  pin_to_core(worker->number);
  site_table_join();
  uint64_t random = worker->number;
  pthread_barrier_wait(&start);
  double before = now_ns();
  for (uint64_t hit = 0; hit < hit_count; hit++) {
    random = random * UINT64_C(6364136223846793005) + 1;
    // The shift favours low sites: a few are hot, as in real programs.
    count((random >> 32) % SITE_COUNT >> (random >> 61), worker->number);
  }
  worker->elapsed_ns = now_ns() - before;
  site_table_leave();
  return NULL;
}

static void add_objects(void *total, struct site *site) {
  *(uint64_t *)total += site_totals_of(site).objects;
}

static uint64_t objects_counted(void) {
  if (!rcu_table) return locked_table_objects();
  uint64_t total = 0;
  site_table_each(rcu_table, add_objects, &total);
  return total;
}

static void add_sites(void) {
  for (size_t site = 0; site < SITE_COUNT; site++) {
    for (size_t frame = 0; frame < frame_count; frame++) stacks[site][frame] = site << 32 | frame;
    count(site, 0);
  }
  // Only grows the table: it has room for every site, so nothing is reclaimed.
  if (rcu_table) site_table_maintain(rcu_table, &(struct site_reclaimer){0});
}

int main(int argc, char **argv) {
  if (argc != 4) errx(2, "usage: site_hit rcu|mutex FRAMES HITS");
  frame_count = strtoul(argv[2], NULL, 10);
  hit_count = strtoull(argv[3], NULL, 10);
  if (frame_count < 1 || frame_count > MAX_FRAMES) errx(2, "FRAMES is 1 to %d", MAX_FRAMES);
  if (strcmp(argv[1], "rcu") == 0) {
    rcu_table = site_table_create(16 << 20);
    if (!rcu_table) errx(1, "out of memory");
  }
  site_table_join();
  add_sites();

  struct worker workers[THREAD_COUNT];
  pthread_barrier_init(&start, NULL, THREAD_COUNT);
  for (size_t i = 0; i < THREAD_COUNT; i++) {
    workers[i].number = i;
    if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0) errx(1, "no thread");
  }
  double elapsed_ns = 0;
  for (size_t i = 0; i < THREAD_COUNT; i++) {
    pthread_join(workers[i].thread, NULL);
    elapsed_ns += workers[i].elapsed_ns;
  }
  if (objects_counted() != SITE_COUNT + THREAD_COUNT * hit_count) errx(1, "hits were lost");
  site_table_leave();
  printf("%f\n", elapsed_ns / (double)(THREAD_COUNT * hit_count));
  return 0;
}
