// A process may choose a method only once, so each test runs in a child.
#include <gtest/gtest.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>

extern "C" {
#include "agent/os/safe_read.h"
}

namespace {

constexpr size_t kPage = 4096;

// A failure inside a death test is not reported, so the child names it and exits.
#define CHECK(condition) ((condition) ? void() : (fputs(#condition, stderr), _exit(1)))
#define EXPECT_CHILD_PASSES(statement) \
  EXPECT_EXIT((statement, _exit(0)), testing::ExitedWithCode(0), "")

uintptr_t Address(const volatile void *pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

char *Map(size_t size, int protection) {
  return static_cast<char *>(mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

// Reading it raises SIGBUS.
char *MapEmptyFile() {
  return static_cast<char *>(mmap(nullptr, kPage, PROT_READ, MAP_SHARED, memfd_create("", 0), 0));
}

bool IsBlocked(int signal) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  return sigismember(&mask, signal);
}

void ReadUpToAnEdge(safe_read_method method) {
  CHECK(safe_read_start(method));
  char *edge = Map(2 * kPage, PROT_READ | PROT_WRITE) + kPage;
  mprotect(edge, kPage, PROT_NONE);
  const char bytes[] = {1, 2, 3, 4, 5, 6, 7, '\x88'};
  memcpy(edge - 8, bytes, 8);
  char copy[9];
  CHECK(safe_read_u64(Address(edge - 8)) == 0x8807060504030201);
  CHECK(safe_read_u32(Address(edge - 4)) == 0x88070605);
  CHECK(safe_read_u16(Address(edge - 2)) == 0x8807);
  CHECK(safe_read_u8(Address(edge - 1)) == 0x88);
  CHECK(safe_read_bytes(copy, Address(edge - 8), 8) && memcmp(copy, bytes, 8) == 0);
  CHECK(safe_read_u64(Address(edge - 7)) == 0);
  CHECK(safe_read_u32(Address(edge - 3)) == 0);
  CHECK(safe_read_u16(Address(edge - 1)) == 0);
  CHECK(!safe_read_bytes(copy, Address(edge - 8), 9));
}

void ReadBadAddresses(safe_read_method method) {
  CHECK(safe_read_start(method));
  char copy[16];
  for (uintptr_t bad : {uintptr_t{0}, uintptr_t{1} << 63, UINTPTR_MAX - 3,
                        Address(Map(kPage, PROT_NONE)), Address(MapEmptyFile())}) {
    CHECK(safe_read_u64(bad) == 0 && safe_read_u32(bad) == 0);
    CHECK(safe_read_u16(bad) == 0 && safe_read_u8(bad) == 0);
    CHECK(!safe_read_bytes(copy, bad, sizeof copy));
  }
}

volatile sig_atomic_t mask_was_kept;

void FaultInsideAHandler(safe_read_method method) {
  CHECK(safe_read_start(method));
  sigset_t blocked = {};
  sigaddset(&blocked, SIGUSR2);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  signal(SIGUSR1, [](int) {
    mask_was_kept = safe_read_u64(0) == 0 && safe_read_u64(8) == 0 && IsBlocked(SIGUSR1) &&
                    IsBlocked(SIGUSR2) && !IsBlocked(SIGSEGV);
  });
  raise(SIGUSR1);
  CHECK(mask_was_kept);
  CHECK(!IsBlocked(SIGUSR1) && IsBlocked(SIGUSR2) && !IsBlocked(SIGSEGV));
}

volatile sig_atomic_t faults_passed_on;

// Like HotSpot's handler, this one mends the fault and resumes.
void MendFault(int, siginfo_t *info, void *) {
  CHECK(IsBlocked(SIGUSR2));
  CHECK(mmap(info->si_addr, kPage, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
        info->si_addr);
  faults_passed_on = faults_passed_on + 1;
}

void FaultUnderAnEarlierHandler(safe_read_method method, int signal, const volatile char *bad) {
  struct sigaction earlier = {};
  earlier.sa_sigaction = MendFault;
  earlier.sa_flags = SA_SIGINFO;
  sigaddset(&earlier.sa_mask, SIGUSR2);
  sigaction(signal, &earlier, nullptr);
  CHECK(safe_read_start(method));
  CHECK(safe_read_u8(Address(bad)) == 0 && faults_passed_on == 0);
  CHECK(*bad == 0);
  CHECK(faults_passed_on == 1 && !IsBlocked(SIGUSR2));
}

void FaultUnder(sighandler_t earlier, safe_read_method method, int number,
                const volatile char *bad) {
  rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  signal(number, earlier);
  CHECK(safe_read_start(method));
  _exit(*bad);
}

class SafeRead : public testing::TestWithParam<safe_read_method> {};

INSTANTIATE_TEST_SUITE_P(Methods, SafeRead,
                         testing::Values(SAFE_READ_BY_RECOVERY, SAFE_READ_BY_KERNEL));

TEST_P(SafeRead, ReadsEachWidthAndNoFurther) {
  EXPECT_CHILD_PASSES(ReadUpToAnEdge(GetParam()));
}

TEST_P(SafeRead, GivesZeroForBadAddresses) {
  EXPECT_CHILD_PASSES(ReadBadAddresses(GetParam()));
}

TEST_P(SafeRead, KeepsTheSignalMask) {
  EXPECT_CHILD_PASSES(FaultInsideAHandler(GetParam()));
}

TEST_P(SafeRead, PassesOnOtherFaultsWithTheEarlierHandlersMask) {
  EXPECT_CHILD_PASSES(FaultUnderAnEarlierHandler(GetParam(), SIGSEGV, Map(kPage, PROT_NONE)));
  EXPECT_CHILD_PASSES(FaultUnderAnEarlierHandler(GetParam(), SIGBUS, MapEmptyFile()));
}

TEST_P(SafeRead, PassesOnFaultsToAPlainHandler) {
  EXPECT_EXIT(FaultUnder(_exit, GetParam(), SIGSEGV, Map(kPage, PROT_NONE)),
              testing::ExitedWithCode(SIGSEGV), "");
}

TEST_P(SafeRead, LetsAnUnhandledFaultKill) {
  for (sighandler_t earlier : {SIG_DFL, SIG_IGN}) {
    EXPECT_EXIT(FaultUnder(earlier, GetParam(), SIGSEGV, Map(kPage, PROT_NONE)),
                testing::KilledBySignal(SIGSEGV), "");
    EXPECT_EXIT(FaultUnder(earlier, GetParam(), SIGBUS, MapEmptyFile()),
                testing::KilledBySignal(SIGBUS), "");
  }
}

}  // namespace
