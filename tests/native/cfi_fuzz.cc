// Reads the input as an .eh_frame_hdr, as an FDE, and as the instructions of a well-formed FDE.
#include <cstdlib>
#include <cstring>
#include <vector>

extern "C" {
#include "agent/native/caller.h"
#include "agent/native/fde_search.h"
#include "agent/os/safe_read.h"
}

namespace {

constexpr uintptr_t kFunction = 0x1000;

// Version 1, no augmentation, factors 1 and -8; the CFA is sp + 8, with the return address below.
constexpr uint8_t kCie[] = {14, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0x78, 16, 0x0c, 7, 8, 0x90, 1};

void StepBy(uintptr_t fde, uintptr_t address) {
  cfi_visit_rows(
      fde,
      [](const cfi_frame *, uintptr_t from, uintptr_t to, void *) {
        if (from >= to) abort();
      },
      nullptr);
  cfi_frame frame;
  if (cfi_frame_at(fde, address, &frame) != CFI_FOUND) return;
  uintptr_t stack[64];
  for (size_t i = 0; i < 64; i++) stack[i] = reinterpret_cast<uintptr_t>(&stack[(i + 9) % 64]);
  native_cursor general = {};
  general.frame = {address, stack[7], stack[20]};
  general.stack_end = reinterpret_cast<uintptr_t>(stack + 64);
  native_cursor packed = general;
  bool stepped = caller_by_cfi(&general, &frame) == NATIVE_STEPPED;
  if (stepped && (general.frame.sp <= stack[7] || general.frame.sp > general.stack_end)) abort();

  // Wherever a packed rule applies, it must do what the general way does.
  rule usual;
  if (!rule_from_cfi(&frame, &usual)) return;
  if ((caller_by_rule(&packed, usual) == NATIVE_STEPPED) != stepped ||
      memcmp(&packed.frame, &general.frame, sizeof packed.frame) != 0) {
    abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const bool started = safe_read_start(SAFE_READ_BY_RECOVERY);
  if (!started) abort();
  auto input = reinterpret_cast<uintptr_t>(data);
  image library = {};
  library.begin = library.eh_frame_hdr = input;
  library.end = input + size;
  cfi_frame frame;
  if (fde_search_frame(&library, input + size / 2, &frame) == CFI_FOUND)
    StepBy(frame.fde, input + size / 2);
  StepBy(input + size / 2, kFunction);

  struct {
    uint32_t length;
    uint32_t cie_distance;
    uint64_t function = kFunction;
    uint64_t function_size = 0x1000;
  } header = {static_cast<uint32_t>(sizeof header - 4 + size), sizeof kCie + 4};
  std::vector<uint8_t> section(kCie, kCie + sizeof kCie);
  auto *header_bytes = reinterpret_cast<const uint8_t *>(&header);
  section.insert(section.end(), header_bytes, header_bytes + sizeof header);
  section.insert(section.end(), data, data + size);
  StepBy(reinterpret_cast<uintptr_t>(section.data() + sizeof kCie), kFunction + 100);
  return 0;
}
