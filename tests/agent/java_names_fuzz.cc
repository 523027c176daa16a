#include <cstdint>
#include <cstdlib>

extern "C" {
#include "agent/stack/java_names.h"
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static java_name name;
  for (auto *rewrite : {&java_name_as_text, &java_name_as_class, &java_name_as_type}) {
    java_name_set(&name, {reinterpret_cast<const char *>(data), size});
    if (rewrite(&name).size > JAVA_NAME_CAPACITY) abort();
  }
  return 0;
}
