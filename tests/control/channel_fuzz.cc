#include <cstring>

#include "tests/control/channel_support.h"
#include "tests/control/fuzz_input.h"

namespace {

// Messages get right checksums, which a fuzzer would never find, and may then be damaged.
void FillSlot(channel_memory &memory, FuzzInput &input) {
  auto slot = input.number<uint8_t>() % CHANNEL_SLOTS;
  auto state = input.number<uint32_t>();
  request_head head = {input.number<uint8_t>(), input.number<uint64_t>()};
  std::string bytes(reinterpret_cast<char *>(&head), input.choice() ? sizeof head : 0);
  bytes += input.text();
  if (input.choice()) bytes.resize(MESSAGE_SIZE);
  message_write(&memory.requests[slot], slot_ticket(state), bytes.data(), bytes.size());
  memory.states[slot] = state;
  if (input.choice()) memory.requests[slot].size = input.number<uint64_t>();
}

void ReadAsReply(channel_memory &memory, const std::string &bytes) {
  static reply taken;
  message_write(&memory.replies[0], 1, bytes.data(), bytes.size());
  if (!message_take(&memory.replies[0], 1, taken.bytes, &taken.size)) return;
  for (reply_fact fact = {}; reply_next(&taken, &fact);) {
    Require(fact.value + strlen(fact.value) < taken.bytes + taken.size);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Require(channel_open());
  static Client client;
  static request taken;
  FuzzInput input(data, size);
  ReadAsReply(client.memory(), input.text());
  while (!input.empty()) FillSlot(client.memory(), input);
  for (int count = 1; channel_receive(&taken); count++) {
    Require(count <= CHANNEL_SLOTS);
    Require(taken.verb >= REQUEST_STATUS && taken.verb <= REQUEST_LAST);
    Require(strnlen(taken.options, sizeof taken.options) < sizeof taken.options);
    channel_add_fact(taken.options, taken.options);
    channel_send_reply();
  }
  for (const auto &state : client.memory().states) {
    Require(slot_phase(state) != SLOT_ASKED && slot_phase(state) != SLOT_TAKEN);
  }
  return 0;
}
