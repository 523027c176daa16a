// What a JVM tells us: its launch, and its answer to `load`.
#include "tests/control/fuzz_input.h"

extern "C" {
#include "tools/dunlin/attach/answer.h"
#include "tools/dunlin/live/launch.h"
}

namespace {

// Every file has the same content, so each may name itself.
builder ReadFile(const void *content, const char *) {
  builder copy = {};
  builder_add_string(&copy, static_cast<const char *>(content));
  return copy;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  FuzzInput provider(data, size);
  std::string arguments = provider.text();
  std::string environment = provider.text();
  std::string file = provider.text();
  launch_input input = {{arguments.data(), arguments.size()},
                        {environment.data(), environment.size()},
                        size % 2 == 0,
                        ReadFile,
                        file.c_str()};
  launch parsed;
  launch_parse(&parsed, &input);
  Require(!parsed.attach_disabled || (arguments + environment + file).contains('+'));
  Require(answer_complaint(file.c_str()) != nullptr || file.starts_with("0\n"));
  return 0;
}
