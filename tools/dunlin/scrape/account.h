// The allocations and lock waits of some runs since their start. It takes in each segment as it is
// finished, ahead of pruning, and the live ones only when asked. Those stay open if there is room.
#ifndef DUNLIN_TOOLS_DUNLIN_SCRAPE_ACCOUNT_H
#define DUNLIN_TOOLS_DUNLIN_SCRAPE_ACCOUNT_H

#include "tools/dunlin/query/profile.h"
#include "tools/dunlin/scrape/choice.h"

struct account;

// The bytes that are left, for all accounts together.
struct account_room {
  size_t piles;
  size_t segments;
};

// Copies what is asked.
struct account *account_create(struct choice choice, struct account_room *room);
void account_free(struct account *account);

bool account_is_for(const struct account *account, const struct scope *asked);

// Whether it has all that was written by then. If not, following will see to it.
bool account_reach(struct account *account, uint64_t time_ns);

// Works until the monotonic clock passes `deadline_ns`. True while there is more to do.
bool account_follow(struct account *account, const struct roster *roster, int64_t deadline_ns);

// Adds the amounts of the profile's event.
void account_copy(const struct account *account, struct profile *profile);

// Whether any of its runs has recorded the event.
bool account_has_event(const struct account *account, enum event_kind event);

#endif
