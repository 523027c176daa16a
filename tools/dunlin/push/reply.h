// What a server's answer means for the request, and for those behind it.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_REPLY_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_REPLY_H

#include "tools/dunlin/push/destination.h"
#include "tools/dunlin/push/secrets.h"

struct reply {
  int status;        // 0: there was no answer
  struct text body;  // or else why not
  bool is_untrusted;
  uint64_t wait_seconds;  // from Retry-After
};

enum verdict {
  VERDICT_ACCEPTED,
  VERDICT_WARNED,     // accepted, with a remark
  VERDICT_REJECTED,   // for good, in whole or in part
  VERDICT_TOO_LARGE,  // smaller parts may do
  VERDICT_OUTAGE,     // time may mend it
  VERDICT_REFUSED,    // so would any request be, until someone changes a setting
};

// Adds the reason, which has no secret in it, unless the request was simply accepted.
enum verdict reply_judge(const struct reply *reply, enum protocol protocol,
                         const struct secrets *secrets, struct builder *reason);

#endif
