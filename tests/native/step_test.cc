#include <execinfo.h>
#include <gtest/gtest.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <set>
#include <thread>

#include "tests/native/harness.h"

extern "C" {
#include "agent/native/step.h"

extern const char bare_entry[], bare_entry_return[];
void call_stepping(const void *function, const void *argument, uintptr_t *sp);
extern const char call_stepping_return[], call_stepping_end[], bare_caller[], falls_through[];
}

namespace {

using Names = std::vector<std::string>;

uintptr_t Address(const void *pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

// Walks from every instruction of a call, and expects the caller's exact registers each time.
struct Stepping {
  static constexpr uintptr_t kMarkedFp = 0x5eed0;
  uintptr_t sp;
  int steps;
  int wrong;
  native_site first_wrong;
  native_site leaves[1 << 16];
} stepping;

void OnStep(int, siginfo_t *, void *context) {
  native_cursor cursor = CursorAt(context);
  uintptr_t pc = cursor.frame.pc;
  if (pc >= Address(reinterpret_cast<void *>(call_stepping)) && pc < Address(call_stepping_end)) {
    return;
  }
  Walk walk;
  WalkFrom(cursor, &walk);
  bool exact = false;
  for (int i = 0; i < walk.depth; i++) {
    exact |= walk.frames[i].pc == Address(call_stepping_return) &&
             walk.frames[i].sp == stepping.sp && walk.frames[i].fp == Stepping::kMarkedFp;
  }
  if (!(exact && walk.reached_root) && stepping.wrong++ == 0) stepping.first_wrong = walk.sites[0];
  stepping.leaves[stepping.steps++ % std::size(stepping.leaves)] = walk.sites[0];
}

// Returns the libraries that the call went through.
std::set<std::string> ExpectExactAtEveryInstruction(const void *function, const void *argument) {
  stepping.steps = stepping.wrong = 0;
  Handle(SIGTRAP, OnStep);
  call_stepping(function, argument, &stepping.sp);
  EXPECT_GT(stepping.steps, 3);
  EXPECT_EQ(stepping.wrong, 0) << "of " << stepping.steps << ", first in "
                               << FunctionAt(stepping.first_wrong);
  std::set<std::string> libraries;
  for (native_site site : stepping.leaves) libraries.insert(LibraryAt(site));
  return libraries;
}

class Step : public testing::Test {
  void SetUp() override {
    StartNative();
  }
};

class StepThrough : public Step, public testing::WithParamInterface<const char *> {};

INSTANTIATE_TEST_SUITE_P(Builds, StepThrough, testing::Values("framed", "frameless", "no_cfi"));

TEST_P(StepThrough, FindsTheKnownChainBeforeAndAfterCaching) {
  Chain chain(ChainPath(GetParam()));
  for (int round = 0; round < 3; round++) {
    native_refresh();
    Walk walk = chain.WalkInside();
    EXPECT_TRUE(walk.reached_root);
    EXPECT_EQ(FunctionsOf(walk), (Names{"chain_realigned", "inner_a", "chain_enter"}));
    EXPECT_FALSE(native_wants_refresh());
  }
}

TEST_P(StepThrough, IsWholeBeforeTheLibraryIsListed) {
  native_refresh();
  Chain chain(ChainPath(GetParam()));
  Walk walk = chain.WalkInside();
  EXPECT_TRUE(walk.reached_root);
  EXPECT_TRUE(native_wants_refresh());
  EXPECT_EQ(FunctionsOf(walk), (Names{"chain_realigned", "inner_a", "chain_enter"}));
}

TEST_P(StepThrough, IsExactAtEveryInstruction) {
  Chain chain(ChainPath(GetParam()));
  native_refresh();
  for (int round = 0; round < 2; round++) {
    ExpectExactAtEveryInstruction(chain.Find("chain_enter"), chain.Find("chain_public"));
  }
}

TEST_F(Step, IsExactThroughLazyBindingLibcAndTheVdso) {
  Chain chain(ChainPath("frameless"));
  native_refresh();
  auto libraries = ExpectExactAtEveryInstruction(chain.Find("chain_use_libc"), nullptr);
  EXPECT_TRUE(libraries.contains("ld-linux-x86-64.so.2"));
  EXPECT_TRUE(libraries.contains("libc.so.6"));
  EXPECT_TRUE(libraries.contains("linux-vdso.so.1"));
}

TEST_F(Step, IsExactInAssemblyWithoutTables) {
  ExpectExactAtEveryInstruction(bare_caller, nullptr);
}

TEST_F(Step, IsExactInThePaddingBetweenFunctions) {
  ExpectExactAtEveryInstruction(falls_through, nullptr);
}

TEST_F(Step, IsExactInCodeOfNoLibrary) {
  constexpr size_t kSize = 4096;
  // push %rbp; mov %rsp, %rbp; sub $32, %rsp; call *%rdi; leave; ret
  const uint8_t code[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0x83, 0xec, 0x20, 0xff, 0xd7, 0xc9, 0xc3};
  void *page = mmap(nullptr, kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(page, code, sizeof code);
  ASSERT_EQ(mprotect(page, kSize, PROT_READ | PROT_EXEC), 0);
  ExpectExactAtEveryInstruction(page, bare_caller);
  EXPECT_EQ(FunctionAt(SiteOf(page)), "?");
  munmap(page, kSize);
}

TEST_F(Step, EndsAtEachThreadsRoot) {
  Walk walk;
  WalkHere(&walk);
  ASSERT_TRUE(walk.reached_root);
  EXPECT_EQ(FunctionsOf(walk).back(), "_start");
  std::thread([&] { WalkHere(&walk); }).join();
  ASSERT_TRUE(walk.reached_root);
  EXPECT_EQ(LibraryAt(walk.sites[walk.depth - 1]), "libc.so.6");
}

TEST_F(Step, EndsAtAnEntryPointWithoutTables) {
  native_cursor cursor = {};
  cursor.frame.pc = Address(bare_entry_return);
  native_site site;
  step_set_program_entry(Address(bare_entry));
  EXPECT_EQ(native_step(&cursor, &site), NATIVE_ROOT);
  step_set_program_entry(getauxval(AT_ENTRY));
}

TEST_F(Step, StopsAtTheEndOfTheStack) {
  Walk whole;
  WalkHere(&whole);
  native_cursor cursor = {};
  cursor.frame = whole.frames[0];
  cursor.stack_end = whole.frames[3].sp - 1;
  Walk cut;
  WalkFrom(cursor, &cut);
  EXPECT_FALSE(cut.reached_root);
  EXPECT_EQ(cut.depth, 3);
}

#ifdef NDEBUG
constexpr size_t kMostStack = 1024;
#else
constexpr size_t kMostStack = 8192;  // sanitizers pad every frame
#endif

size_t most_stack_used;

// Paints the stack below, takes each step of a walk, and sees how much paint is gone.
__attribute__((no_sanitize("address"))) void MeasureStack(int, siginfo_t *, void *context) {
  constexpr size_t kWords = 2 * kMostStack / sizeof(uintptr_t);
  constexpr uintptr_t kPaint = 0x5a5a5a5a5a5a5a5a;
  native_cursor cursor = CursorAt(context);
  native_site site;
  volatile uintptr_t *top;
  asm volatile("mov %%rsp, %0" : "=r"(top));
  for (size_t i = 1; i <= kWords; i++) *(top - i) = kPaint;
  while (native_step(&cursor, &site) == NATIVE_STEPPED) continue;
  size_t used = kWords;
  while (*(top - used) == kPaint) used--;
  most_stack_used = std::max(most_stack_used, used * sizeof(uintptr_t));
}

TEST_F(Step, NeedsLittleStackEvenInAnUnlistedLibrary) {
  Chain chain(ChainPath("no_id"));
  Handle(SIGTRAP, MeasureStack);
  call_stepping(chain.Find("chain_enter"), chain.Find("chain_public"), &stepping.sp);
  RecordProperty("bytes", static_cast<int>(most_stack_used));
  EXPECT_GT(most_stack_used, 0U);
  EXPECT_LT(most_stack_used, kMostStack);
}

std::atomic<int> samples, disagreements, cut_backtraces;

struct Disagreement {
  Walk walk;
  void *expected[Walk::kMostFrames];
  int count;
} first_disagreement;

std::string Describe(const Disagreement &both) {
  std::ostringstream text;
  for (int i = 0; i < both.walk.depth; i++) {
    text << "ours: " << std::hex << both.walk.frames[i].pc << " " << FunctionAt(both.walk.sites[i])
         << "\n";
  }
  for (int i = 0; i < both.count; i++) {
    text << "backtrace: " << both.expected[i] << " " << FunctionAt(SiteOf(both.expected[i]))
         << "\n";
  }
  return text.str();
}

// Both walks start inside the handler, and so cross the signal trampoline.
void CompareWithBacktrace(int, siginfo_t *, void *) {
  void *expected[Walk::kMostFrames];
  int count = backtrace(expected, Walk::kMostFrames);
  Walk walk;
  WalkHere(&walk);
  void **end = expected + count;
  void **next =
      std::find_if(expected, end, [&](void *pc) { return Address(pc) == walk.frames[1].pc; });
  bool same = walk.reached_root && walk.depth > 3 && end - next >= 2 && end - next < walk.depth;
  cut_backtraces += end - next < walk.depth - 1;
  for (int i = 1; same && next < end; i++) same = walk.frames[i].pc == Address(*next++);
  if (!same && disagreements++ == 0) {
    first_disagreement = {walk, {}, count};
    std::copy_n(expected, count, first_disagreement.expected);
  }
  samples++;
}

// backtrace goes astray in the epilogue of a realigned frame, so this chain has none. It also gives
// up in the padding that libc's assembly falls through, where Dunlin's walk must still be whole.
TEST_F(Step, AgreesWithBacktraceAtRandomSignals) {
  Chain chain(ChainPath("unaligned"));
  native_refresh();
  void *first;
  backtrace(&first, 1);  // loads its unwinder, which a handler must not
  auto enter = reinterpret_cast<void (*)(void *)>(chain.Find("chain_enter"));
  void *work = chain.Find("chain_use_libc");
  Handle(SIGALRM, CompareWithBacktrace);
  samples = disagreements = cut_backtraces = 0;
  for (int taken = 0; taken < 2000; taken++) {
    ualarm(20, 0);
    while (samples == taken) enter(work);
  }
  EXPECT_EQ(disagreements, 0) << Describe(first_disagreement);
  EXPECT_LT(cut_backtraces, 100);
}

TEST_F(Step, SurvivesCorruptRegistersAndStacks) {
  Walk real;
  WalkHere(&real);
  std::mt19937_64 random(1);
  std::vector<uintptr_t> stack(512);
  auto any_word = [&]() -> uintptr_t {
    switch (random() % 4) {
      case 0:
        return random() >> random() % 64;
      case 1:
        return Address(&stack[random() % stack.size()]);
      default:
        return real.frames[random() % real.depth].pc + random() % 65536 - 32768;
    }
  };
  std::generate(stack.begin(), stack.end(), any_word);
  int steps = 0;
  for (int round = 0; round < 10000; round++) {
    stack[random() % stack.size()] = any_word();
    native_cursor cursor = {};
    cursor.frame = {any_word(), round % 4 ? Address(stack.data()) : any_word(), any_word()};
    cursor.stack_end = round % 2 ? Address(stack.data() + stack.size()) : UINTPTR_MAX;
    cursor.interrupted = random() % 2;
    cursor.context = reinterpret_cast<const ucontext_t *>(any_word());
    Walk walk;
    WalkFrom(cursor, &walk);
    for (int i = 1; i < walk.depth; i++, steps++) {
      ASSERT_GT(walk.frames[i].sp, walk.frames[i - 1].sp);
      ASSERT_LE(walk.frames[i].sp, cursor.stack_end);
      ASSERT_EQ(walk.sites[i] >> 60, 0U);
    }
    if (round % 16 == 0) {
      ASSERT_NE(FunctionAt(walk.sites[0]), "");
    }
  }
  EXPECT_GT(steps, 1000);
}

}  // namespace
