#include <cstdlib>
#include <string>

extern "C" {
#include "agent/options/options.h"
}

namespace {

void Require(bool condition) {
  if (!condition) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::string list(reinterpret_cast<const char *>(data), size);
  options parsed;
  char error[OPTIONS_MAX_ERROR];
  bool valid = options_parse(&parsed, list.c_str(), error);
  Require(valid == (error[0] == '\0'));
  for (const char *at = error; *at != '\0'; at++) Require(static_cast<unsigned char>(*at) >= ' ');

  // The limits hold even after a refusal, since onerror=continue reads on.
  Require(parsed.cpu_interval_ns == 0 ||
          (parsed.cpu_interval_ns >= 100'000 && parsed.cpu_interval_ns <= 10'000'000'000));
  Require(parsed.alloc_interval_bytes <= 1U << 30);
  Require(parsed.budget_ppm == 0 || (parsed.budget_ppm >= 100 && parsed.budget_ppm <= 500'000));
  Require(parsed.depth >= 1 && parsed.depth <= 65'536);
  Require(parsed.memory_bytes >= 4U << 20 && parsed.disk_bytes >= 64U << 10);
  Require(parsed.label_count <= OPTIONS_MAX_LABELS);

  char folder[PATH_MAX];
  Require(!options_folder(&parsed, folder) || folder[0] == '/');
  return 0;
}
