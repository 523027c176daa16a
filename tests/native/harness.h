// Starts the unwinder once for each test program, and walks and names stacks with it.
#ifndef DUNLIN_TESTS_NATIVE_HARNESS_H
#define DUNLIN_TESTS_NATIVE_HARNESS_H

#include <signal.h>

#include <string>
#include <vector>

extern "C" {
#include "agent/native/native.h"
#include "agent/os/safe_read.h"
}

using Callback = void (*)();

// Reads go through the kernel when the environment has READ_BY_KERNEL.
void StartNative(size_t memory = 4 << 20);

void Handle(int signal, void (*handler)(int, siginfo_t *, void *));

struct Walk {
  static constexpr int kMostFrames = 128;
  int depth = 0;
  bool reached_root = false;
  native_site sites[kMostFrames];
  frame_registers frames[kMostFrames];
};

// These may run in a signal handler.
native_cursor CursorAt(const void *context);
void WalkFrom(native_cursor cursor, Walk *walk);
void WalkHere(Walk *walk);

// "?" for a site with no name.
std::string FunctionAt(native_site site);
std::string LibraryAt(native_site site);
native_site SiteOf(const void *code);

// The path of a library built from chain.c.
std::string ChainPath(const std::string &variant);

class Chain {
 public:
  explicit Chain(const std::string &path);
  Chain(const Chain &) = delete;
  ~Chain();

  void *Find(const char *symbol) const;
  void Enter(Callback callback) const;

  // A walk from inside the chain, cut down to the chain's three frames.
  Walk WalkInside() const;

 private:
  void *handle_;
};

std::vector<std::string> FunctionsOf(const Walk &walk);

#endif
