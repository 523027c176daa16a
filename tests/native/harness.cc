#include "tests/native/harness.h"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

void StartNative(size_t memory) {
  static const bool started =
      safe_read_start(getenv("READ_BY_KERNEL") ? SAFE_READ_BY_KERNEL : SAFE_READ_BY_RECOVERY) &&
      native_start(memory);
  if (!started) throw std::runtime_error("the unwinder did not start");
}

void Handle(int signal, void (*handler)(int, siginfo_t *, void *)) {
  struct sigaction action = {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

native_cursor CursorAt(const void *context) {
  native_cursor cursor = {};
  cursor.context = static_cast<const ucontext_t *>(context);
  cursor.frame = registers_of(cursor.context);
  cursor.stack_end = cursor.frame.sp + (8 << 20);
  cursor.interrupted = true;
  return cursor;
}

void WalkFrom(native_cursor cursor, Walk *walk) {
  auto result = NATIVE_STEPPED;
  for (walk->depth = 0; walk->depth < Walk::kMostFrames && result == NATIVE_STEPPED;) {
    walk->frames[walk->depth] = cursor.frame;
    result = native_step(&cursor, &walk->sites[walk->depth++]);
  }
  walk->reached_root = result == NATIVE_ROOT;
}

__attribute__((noinline)) void WalkHere(Walk *walk) {
  auto *record = static_cast<uintptr_t *>(__builtin_frame_address(0));
  native_cursor cursor = {};
  cursor.frame = {record[1], reinterpret_cast<uintptr_t>(record + 2), record[0]};
  cursor.stack_end = UINTPTR_MAX;
  WalkFrom(cursor, walk);
}

std::string FunctionAt(native_site site) {
  native_name name;
  return native_name_of(site, &name) ? std::string(name.function.bytes, name.function.size) : "?";
}

std::string LibraryAt(native_site site) {
  native_name name;
  return native_name_of(site, &name) ? std::string(name.library.bytes, name.library.size) : "?";
}

native_site SiteOf(const void *code) {
  native_cursor cursor = {};
  cursor.frame.pc = reinterpret_cast<uintptr_t>(code);
  cursor.interrupted = true;
  native_site site;
  native_step(&cursor, &site);
  return site;
}

std::vector<std::string> FunctionsOf(const Walk &walk) {
  std::vector<std::string> names(walk.depth);
  for (int i = 0; i < walk.depth; i++) names[i] = FunctionAt(walk.sites[i]);
  return names;
}

std::string ChainPath(const std::string &variant) {
  return std::filesystem::absolute("tests/native/lib" + variant + ".so");
}

Chain::Chain(const std::string &path) : handle_(dlopen(path.c_str(), RTLD_LAZY)) {
  if (!handle_) throw std::runtime_error(dlerror());
}

Chain::~Chain() {
  dlclose(handle_);
}

void *Chain::Find(const char *symbol) const {
  return dlsym(handle_, symbol);
}

void Chain::Enter(Callback callback) const {
  reinterpret_cast<void (*)(Callback)>(Find("chain_enter"))(callback);
}

static thread_local Walk walk_inside;

static void TakeWalkInside() {
  WalkHere(&walk_inside);
  asm volatile("");  // no tail call
}

Walk Chain::WalkInside() const {
  Enter(TakeWalkInside);
  Walk walk;
  walk.reached_root = walk_inside.reached_root;
  for (; walk.depth < 3 && walk.depth + 1 < walk_inside.depth; walk.depth++) {
    walk.sites[walk.depth] = walk_inside.sites[walk.depth + 1];
    walk.frames[walk.depth] = walk_inside.frames[walk.depth + 1];
  }
  return walk;
}
