#include "tests/lockfree/stress.h"

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <thread>
#include <utility>
#include <vector>

extern "C" {
#include "lockfree/checking.h"
}

namespace {

constexpr int kMinSignals = 100;
constexpr uint32_t kWindowsPerYield = 499;

std::function<void()> window_action;  // not thread-local: constructing one allocates
int windows_to_skip;
thread_local std::atomic<uint32_t> windows_seen;

std::atomic<const Stress *> running;
thread_local size_t this_thread;
thread_local std::atomic<int> signals_seen;

void OnSignal(int /*signal*/) {
  int saved_errno = errno;
  running.load(std::memory_order_relaxed)->handler(this_thread);
  signals_seen++;
  errno = saved_errno;
}

void MaskSignal(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPROF);
  pthread_sigmask(how, &signals, nullptr);
}

void Work(const Stress &stress, size_t thread) {
  this_thread = thread;
  MaskSignal(SIG_UNBLOCK);
  stress.work(thread);
  while (stress.handler && signals_seen < kMinSignals) {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  MaskSignal(SIG_BLOCK);
}

}  // namespace

void race_window() {
  if (window_action && windows_to_skip-- == 0) {
    std::exchange(window_action, nullptr)();
  } else if (windows_seen.fetch_add(1, std::memory_order_relaxed) % kWindowsPerYield == 0) {
    sched_yield();
  }
}

void InRaceWindow(int skipped, std::function<void()> action) {
  windows_to_skip = skipped;
  window_action = std::move(action);
}

Pool MakePool(size_t block_size, size_t block_count) {
  return {pool_create(block_size, block_count), pool_destroy};
}

void PoisonFreeBlocks(pool *blocks, size_t block_size) {
  void *taken[4];
  for (void *&block : taken) {
    block = pool_take(blocks);
    if (block != nullptr) memset(block, 0xdb, block_size);
  }
  for (void *block : taken) {
    if (block != nullptr) pool_give(blocks, block);
  }
}

void RunStress(const Stress &stress) {
  running = &stress;
  struct sigaction action = {};
  action.sa_handler = OnSignal;
  sigaction(SIGPROF, &action, nullptr);
  MaskSignal(SIG_BLOCK);  // until a thread knows its number

  // Relaxed, so that the harness gives ThreadSanitizer no ordering that the code under test lacks.
  std::atomic<size_t> ended = 0;
  auto busy = [&] { return ended.load(std::memory_order_relaxed) < stress.threads; };
  std::vector<std::thread> threads;
  threads.reserve(stress.threads);
  for (size_t thread = 0; thread < stress.threads; thread++) {
    threads.emplace_back([&, thread] {
      Work(stress, thread);
      ended.fetch_add(1, std::memory_order_relaxed);
    });
  }
  std::thread signaller([&] {
    while (stress.handler && busy()) {
      for (std::thread &thread : threads) pthread_kill(thread.native_handle(), SIGPROF);
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  });
  while (stress.collect && busy()) {
    stress.collect();
    sched_yield();
  }
  signaller.join();
  for (std::thread &thread : threads) thread.join();
  running = nullptr;
}
