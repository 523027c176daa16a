#include <cstdio>
#include <cstdlib>

#include "tests/bytecode/rewriting.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::string file(reinterpret_cast<const char *>(data), size);
  std::string fault =
      Rewriting(file).fault() + Rewriting(file, {.style = PROBES_OF_CONSTRUCTION}).fault();
  if (!fault.empty()) {
    std::fprintf(stderr, "%s\n", fault.c_str());
    std::abort();
  }
  return 0;
}
