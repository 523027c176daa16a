#include "tools/dunlin/scrape/go_profile.h"

#include "tools/dunlin/formats/messages.h"

static bool write_message(void *out, struct text message) {
  return fwrite(message.bytes, 1, message.size, out) == message.size;
}

void pprof_write_as_go(FILE *out, const struct go_profile *go) {
  struct profile profile = *go->profile;
  struct query query = *profile.query;
  if (query.event == NULL) query.event = &events[EVENT_LOCK];
  profile.query = &query;
  pprof_messages(&profile, &(struct message_limits){0}, write_message, out);
}
