// URLs, headers, servers' answers, names and state files.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>

extern "C" {
#include "tools/dunlin/push/headers.h"
#include "tools/dunlin/push/ledger.h"
#include "tools/dunlin/push/reply.h"
#include "tools/dunlin/push/series.h"
}

namespace {

void Check(bool holds) {
  if (!holds) abort();
}

text View(const std::string &string) {
  return {string.data(), string.size()};
}

void TryUrl(const std::string &url) {
  destination first, second;
  if (destination_parse(&first, url.c_str(), PROTOCOL_UNSTATED) == nullptr && url.size() < 1900) {
    Check(strpbrk(first.endpoint, "?# \r\n") == nullptr);
    Check(destination_parse(&second, first.endpoint, first.protocol) == nullptr);
    Check(strcmp(first.endpoint, second.endpoint) == 0);
    destination_release(&second);
  }
  destination_release(&first);
}

void TryHeadersAndReply(const std::string &input, int status) {
  headers parsed = {};
  secrets known = {};
  size_t number;
  headers_add_lines(&parsed, View(input), &number);
  headers_add_pairs(&parsed, View(input), &number);
  for (size_t i = 0; i < parsed.count; i++) Check(strpbrk(parsed.lines[i], "\r\n") == nullptr);
  headers_add_secrets(&parsed, &known);
  reply answer = {status, View(input), false, 0};
  builder reason = {};
  reply_judge(&answer, PROTOCOL_OTLP, &known, &reason);
  Check(reason.size < 4000);
  free(reason.bytes);
  secrets_release(&known);
  headers_release(&parsed);
}

void TryName(const std::string &input) {
  std::string key = "label." + input;
  property properties[] = {{text_of("service"), View(input)}, {View(key), View(input)}};
  segment run = {};
  run.properties = properties;
  run.property_count = 2;
  builder name = {};
  series_add_name(&name, &run);
  std::string spelled = builder_text(&name).bytes;
  Check(spelled.size() == name.size && spelled.find('}') == spelled.size() - 1);
  Check(std::count(spelled.begin(), spelled.end(), ',') <= 2);
  free(name.bytes);
}

// A file with one change is refused, or else holds what was written.
void TryLedger(const std::string &input) {
  int fd = memfd_create("state", 0);
  ledger written, read;
  bookmark mark = {7, {1, 2, 3}, 4, {5, 6, 7, 8}};
  size_t slot = 0;
  Check(ledger_load(&written, dup(fd), "state", 9) == STATUS_DONE &&
        ledger_write(&written, &slot, &mark) == STATUS_DONE &&
        ledger_commit(&written) == STATUS_DONE);
  Check(pwrite(fd, input.data() + 1, input.size() - 1, static_cast<uint8_t>(input[0])) >= 0);
  FILE *loud = stderr;
  static FILE *quiet = fopen("/dev/null", "w");
  stderr = quiet;
  if (ledger_load(&read, fd, "state", 0) == STATUS_DONE) {
    Check(read.from_ns == 9 && read.count == 1 && read.slots[1].place.offset == 2);
  }
  stderr = loud;
  ledger_release(&written);
  ledger_release(&read);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  if (size < 2) return 0;
  std::string input(reinterpret_cast<const char *>(bytes) + 1, size - 1);
  switch (bytes[0] % 6) {
    case 0:
      TryUrl(input);
      break;
    case 1:
      TryName(input);
      break;
    case 2:
      TryLedger(input);
      break;
    default:
      TryHeadersAndReply(input, (bytes[0] % 6 - 3) * 200);
  }
  return 0;
}
