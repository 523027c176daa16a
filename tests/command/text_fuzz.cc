// The command's small parsers: times, thresholds, patterns, descriptors, and the escaping of names.
#include <jansson.h>
#include <utf8proc.h>

#include <cstdlib>
#include <string>

#undef FAIL  // GoogleTest's

extern "C" {
#include "tools/dunlin/query/moment.h"
#include "tools/dunlin/query/naming.h"
#include "tools/dunlin/support/printable.h"
}

namespace {

void RequirePrintable(text escaped) {
  const auto *bytes = reinterpret_cast<const utf8proc_uint8_t *>(escaped.bytes);
  for (size_t at = 0; at < escaped.size;) {
    utf8proc_int32_t c;
    utf8proc_ssize_t size = utf8proc_iterate(bytes + at, escaped.size - at, &c);
    if (size <= 0 || c < ' ' || c == ';' || (c >= 0x7f && c < 0xa0)) std::abort();
    at += size;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  text input = {reinterpret_cast<const char *>(data), size};
  std::string typed(input.bytes, size);

  moment parsed;
  refusal why;
  if (moment_parse(typed.c_str(), &parsed, &why)) {
    range found = moments_resolve(&parsed, &parsed, {NS_PER_MINUTE, 30'000'000 * NS_PER_MINUTE});
    human_range(found.from_ns, found.to_ns);
  }

  span_selectors selectors{};
  flag_set flags = span_flags(&selectors);
  for (int i = 0; flags.flags[i].name != nullptr; i++)
    flags.apply(&selectors, i, typed.c_str(), &why);
  if (selectors.percentile > WHOLE_IN_MILLIONTHS) std::abort();
  span_selectors_release(&selectors);

  if (!pattern_matches(typed.c_str(), text_of(typed.c_str()))) std::abort();
  pattern_matches(typed.c_str(), input);

  builder result{};
  add_parameters(&result, input);
  add_short_parameters(&result, input);
  add_result(&result, input);
  result.size = 0;
  printable_add(&result, input, ";");
  RequirePrintable(builder_text(&result));
  free(result.bytes);
  return 0;
}
