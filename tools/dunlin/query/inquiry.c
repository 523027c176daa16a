#include "tools/dunlin/query/inquiry.h"

enum status inquiry_open(struct inquiry *inquiry, const char *operand,
                         const struct event *implied) {
  enum status status = scope_set_path(&inquiry->scope, operand);
  if (status == STATUS_DONE) status = query_settle(&inquiry->query, implied);
  if (status == STATUS_DONE)
    status = recording_open_any(&inquiry->recording, &inquiry->scope, &inquiry->query);
  return status;
}

struct profile *inquiry_load(struct inquiry *inquiry, struct query query, reducer *reduce) {
  struct query *kept = &inquiry->queries[inquiry->count];
  struct profile *profile = &inquiry->profiles[inquiry->count++];
  *kept = query;
  return profile_load(profile, &inquiry->recording, kept, reduce) == STATUS_DONE ? profile : NULL;
}

void inquiry_release(struct inquiry *inquiry) {
  for (size_t i = 0; i < inquiry->count; i++) profile_release(&inquiry->profiles[i]);
  recording_release(&inquiry->recording);
  query_release(&inquiry->query);
  scope_release(&inquiry->scope);
}
