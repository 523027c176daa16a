#include "agent/recording/decoder.h"

struct heading {
  uint64_t time_ns;
  size_t size;
};

void history_add(struct decoder *decoder, struct buffer *history, const void *bytes, size_t size) {
  struct heading heading = {decoder->segment.identity.end_ns, size};
  char *room = decoder_extend(decoder, history, 1, sizeof heading + size);
  if (room) memcpy(mempcpy(room, &heading, sizeof heading), bytes, size);
}

struct history_entry history_at(const struct buffer *history, size_t offset) {
  struct heading heading;
  memcpy(&heading, (const uint8_t *)history->data + offset, sizeof heading);
  const uint8_t *bytes = (const uint8_t *)history->data + offset + sizeof heading;
  return (struct history_entry){heading.time_ns,
                                {bytes, bytes + heading.size, false},
                                offset + sizeof heading + heading.size};
}

void history_forget_before(struct buffer *history, uint64_t time_ns) {
  size_t offset = 0;
  while (offset < history->size && history_at(history, offset).time_ns < time_ns) {
    offset = history_at(history, offset).next;
  }
  history->size -= offset;
  if (offset) memmove(history->data, (char *)history->data + offset, history->size);
}
