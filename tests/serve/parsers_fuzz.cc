// What serve reads by itself: addresses, hosts, tokens, credentials, queries and encodings.
#include <cstdint>
#include <cstdlib>
#include <string>

extern "C" {
#include "tools/dunlin/serve/address.h"
#include "tools/dunlin/serve/parameters.h"
#include "tools/dunlin/serve/token.h"
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const std::string input(reinterpret_cast<const char *>(data), size);
  address parsed;
  refusal why;
  if (address_parse(input.c_str(), &parsed, &why) && (parsed.port < 0 || parsed.port > 65535))
    std::abort();
  if (address_parse_authority(input.c_str(), &parsed)) host_is_loopback(parsed.host);
  accepts_gzip(input.c_str());

  token secret;
  if (token_parse({input.data(), size}, &secret) == nullptr) {
    std::string header = "Bearer " + std::string(secret.bytes, secret.size);
    if (!token_is_shown(&secret, header.c_str())) std::abort();
    // No header can hold itself.
    if (token_is_shown(&secret, input.c_str())) std::abort();
  }

  for (auto read : {parameters_read_for_page, parameters_read_for_profile}) {
    parameters asked = {};
    builder fault = {};
    if (read(&asked, input.c_str(), &fault) != (fault.size == 0)) std::abort();
    if (asked.length_ns > MOST_SECONDS * UINT64_C(1000000000)) std::abort();
    free(fault.bytes);
    parameters_release(&asked);
  }
  return 0;
}
