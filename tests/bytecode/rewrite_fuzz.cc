#include <cstdio>
#include <cstdlib>

#include "tests/bytecode/rewriting.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::string file(reinterpret_cast<const char *>(data), size);
  std::string fault;
  for (probe_style style : {PROBES_OF_TIMING, PROBES_OF_CONSTRUCTION, PROBES_OF_WAITING}) {
    fault += Rewriting(file, {.style = style}).fault();
  }
  if (!fault.empty()) {
    std::fprintf(stderr, "%s\n", fault.c_str());
    std::abort();
  }
  return 0;
}
