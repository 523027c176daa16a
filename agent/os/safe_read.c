#include "agent/os/safe_read.h"

#include <signal.h>
#include <sys/uio.h>
#include <unistd.h>

#include "agent/os/registers.h"

void safe_load_begin(void);
uint64_t safe_load_u64(uintptr_t address);
uint32_t safe_load_u32(uintptr_t address);
uint16_t safe_load_u16(uintptr_t address);
uint8_t safe_load_u8(uintptr_t address);
bool safe_load_bytes(void *into, uintptr_t address, size_t size);
void safe_load_failed(void);

// All three are written before the first read and never again.
static pid_t kernel_reads_from;  // 0 when reads recover from faults
static struct sigaction earlier_segv;
static struct sigaction earlier_bus;

static void on_fault(int signal, siginfo_t *info, void *context) {
  uintptr_t pc = registers_of(context).pc;
  bool raised_by_cpu = info->si_code > 0;
  if (raised_by_cpu && pc >= (uintptr_t)safe_load_begin && pc < (uintptr_t)safe_load_failed) {
    registers_resume_at(context, (uintptr_t)safe_load_failed);
    return;
  }
  const struct sigaction *earlier = signal == SIGSEGV ? &earlier_segv : &earlier_bus;
  if (earlier->sa_handler == SIG_DFL || earlier->sa_handler == SIG_IGN) {
    sigaction(signal, earlier, NULL);
    raise(signal);
  } else if (earlier->sa_flags & SA_SIGINFO) {
    earlier->sa_sigaction(signal, info, context);
  } else {
    earlier->sa_handler(signal);
  }
}

// Keeps the earlier handler's mask and flags, so that it runs as it would have.
static bool stand_in_front(int signal, struct sigaction *earlier) {
  if (sigaction(signal, NULL, earlier) != 0) return false;
  struct sigaction ours = *earlier;
  ours.sa_sigaction = on_fault;
  ours.sa_flags = (ours.sa_flags | SA_SIGINFO) & ~(int)SA_RESETHAND;
  return sigaction(signal, &ours, NULL) == 0;
}

static bool read_by_kernel(void *into, uintptr_t address, size_t size) {
  struct iovec local = {into, size};
  struct iovec remote = {(void *)address, size};
  return process_vm_readv(kernel_reads_from, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

static uint64_t integer_by_kernel(uintptr_t address, size_t size) {
  uint64_t little_endian = 0;
  return read_by_kernel(&little_endian, address, size) ? little_endian : 0;
}

bool safe_read_start(enum safe_read_method method) {
  if (method == SAFE_READ_BY_RECOVERY) {
    return stand_in_front(SIGSEGV, &earlier_segv) && stand_in_front(SIGBUS, &earlier_bus);
  }
  kernel_reads_from = getpid();
  return safe_read_u32((uintptr_t)&kernel_reads_from) != 0;
}

uint64_t safe_read_u64(uintptr_t address) {
  return kernel_reads_from ? integer_by_kernel(address, 8) : safe_load_u64(address);
}

uint32_t safe_read_u32(uintptr_t address) {
  return kernel_reads_from ? (uint32_t)integer_by_kernel(address, 4) : safe_load_u32(address);
}

uint16_t safe_read_u16(uintptr_t address) {
  return kernel_reads_from ? (uint16_t)integer_by_kernel(address, 2) : safe_load_u16(address);
}

uint8_t safe_read_u8(uintptr_t address) {
  return kernel_reads_from ? (uint8_t)integer_by_kernel(address, 1) : safe_load_u8(address);
}

bool safe_read_bytes(void *into, uintptr_t address, size_t size) {
  return kernel_reads_from ? read_by_kernel(into, address, size)
                           : safe_load_bytes(into, address, size);
}
