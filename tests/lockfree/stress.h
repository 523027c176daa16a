// What the stress tests share: threads, signal handlers and poison. Linking this library also makes
// the lock-free code yield now and then in its race windows.
#ifndef DUNLIN_TESTS_LOCKFREE_STRESS_H
#define DUNLIN_TESTS_LOCKFREE_STRESS_H

#include <cstddef>
#include <functional>
#include <memory>

extern "C" {
#include "lockfree/pool.h"
}

using Pool = std::unique_ptr<pool, decltype(&pool_destroy)>;
Pool MakePool(size_t block_size, size_t block_count);

// Overwrites the lowest free blocks, which are the next to be used.
void PoisonFreeBlocks(pool *blocks, size_t block_size);

// Lets `skipped` race windows pass and runs `action` in the next. For tests with one thread.
void InRaceWindow(int skipped, std::function<void()> action);

struct Stress {
  size_t threads;
  // Runs once on each thread.
  std::function<void(size_t thread)> work;
  // If set, runs in a real signal handler at random points of `work`. Each thread lives on until it
  // has had some signals.
  std::function<void(size_t thread)> handler;
  // If set, runs again and again on the calling thread until the others have ended.
  std::function<void()> collect;
};
void RunStress(const Stress &stress);

#endif
