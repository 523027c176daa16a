#include "tools/dunlin/scrape/account.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "agent/os/clock.h"
#include "tools/dunlin/follow/sums.h"
#include "tools/dunlin/scrape/piles.h"

enum { TABS = 2, LISTS = 3, HISTORY_BYTES = 8 << 20 };
static const enum event_kind KEPT_EVENTS[TABS] = {EVENT_ALLOC, EVENT_LOCK};
static const int64_t AWAITED_NS = 3600 * SECOND;

struct member {
  uint64_t run_id;
  enum belonging belonging;
  struct trail trail;
  size_t open_bytes;
  int64_t listed_ns;  // when the folder last had it, on the monotonic clock
  uint64_t counted[TABS][PILE_VALUES];
};

struct tab {
  struct piles piles;
  uint64_t interval;
};

struct account {
  const struct scope *served;
  struct scope asked;
  struct account_room *room;
  struct tab tabs[TABS];
  bool has_event[EVENT_KIND_COUNT];

  struct member *members;  // the roster's, and then those that may come back
  size_t count;
  bool has_enrolled;
  size_t next;  // in a round over the members, or `count` between two
  bool round_is_whole;
  uint64_t round_ns;
  uint64_t wanted_ns, covered_ns, reached_ns;  // by the requests, this round and the last whole one
};

static struct patterns *list_of(const struct scope *scope, int list) {
  const struct patterns *lists[LISTS] = {&scope->jvms, &scope->services, &scope->labels};
  return (struct patterns *)lists[list];
}

struct account *account_create(struct choice choice, struct account_room *room) {
  struct account *account = allocate(1, sizeof *account);
  account->served = choice.served;
  account->room = room;
  for (int list = 0; list < LISTS; list++) {
    const struct patterns *given = list_of(choice.asked, list);
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): patterns_add keeps the copy, though it is const
    for (size_t i = 0; i < given->count; i++) {
      char *copy = strdup(given->items[i]);
      if (copy == NULL) out_of_memory();
      patterns_add(list_of(&account->asked, list), copy);
    }
  }
  for (int tab = 0; tab < TABS; tab++) account->tabs[tab].piles = piles_create(&room->piles);
  return account;
}

// Decoding a segment's dictionary anew would be most of a scrape's work.
static void keep_open_or_close(struct account *account, struct member *member, bool is_wanted) {
  size_t room = account->room->segments + member->open_bytes;
  member->open_bytes = member->trail.segment != NULL ? segment_memory(member->trail.segment) : 0;
  if (!is_wanted || member->open_bytes > room) {
    trail_release(&member->trail);
    member->open_bytes = 0;
  }
  account->room->segments = room - member->open_bytes;
}

void account_free(struct account *account) {
  for (size_t i = 0; i < account->count; i++) {
    keep_open_or_close(account, &account->members[i], false);
  }
  for (int list = 0; list < LISTS; list++) {
    const struct patterns *own = list_of(&account->asked, list);
    for (size_t i = 0; i < own->count; i++) free((char *)own->items[i]);
  }
  scope_release(&account->asked);
  for (int tab = 0; tab < TABS; tab++) piles_release(&account->tabs[tab].piles);
  free(account->members);
  free(account);
}

bool account_is_for(const struct account *account, const struct scope *asked) {
  for (int list = 0; list < LISTS; list++) {
    const struct patterns *own = list_of(&account->asked, list), *other = list_of(asked, list);
    if (own->count != other->count) return false;
    for (size_t i = 0; i < own->count; i++) {
      if (strcmp(own->items[i], other->items[i]) != 0) return false;
    }
  }
  return true;
}

bool account_reach(struct account *account, uint64_t time_ns) {
  bool was_clock_set_back = account->reached_ns > (uint64_t)clock_read(CLOCK_REALTIME);
  if (was_clock_set_back && account->reached_ns > time_ns) {
    account->wanted_ns = account->reached_ns = 0;
  }
  account->wanted_ns = MAX(account->wanted_ns, time_ns);
  return account->reached_ns >= time_ns;
}

// A segment's totals are from the start of the run, so they tell how much was not read.
static void enter_stretch(struct tab *tab, enum event_kind event, const struct trail *trail,
                          uint64_t counted[PILE_VALUES]) {
  struct query query = {.event = &events[event]};
  struct profile stretch = profile_create(&query);
  sums_add_stretch(&stretch, trail, &(struct scope){0});
  piles_add(&tab->piles, &stretch, counted);
  if (stretch.coverage.shortest_interval != 0) tab->interval = stretch.coverage.shortest_interval;
  profile_release(&stretch);

  uint64_t missing[PILE_VALUES];
  for (int i = 0; i < PILE_VALUES; i++) {
    missing[i] = MAX(trail->segment->totals[event].values[i], counted[i]) - counted[i];
    counted[i] += missing[i];
  }
  if (missing[0] | missing[1]) piles_add_mark(&tab->piles, "[unknown: not read]", missing);
}

// So that the first scrape of an old recording takes no longer than that of a young one.
static uint32_t first_within(const struct run_files *run, size_t bytes) {
  size_t first = run->count - 1;
  struct stat file;
  for (; first > 0 && stat(run->files[first - 1].path, &file) == 0; first--) {
    if ((size_t)file.st_size > bytes) break;
    bytes -= file.st_size;
  }
  return run->files[first].sequence;
}

// Takes one segment, or the part of it that is new. True if the run may have more.
static bool follow_member(struct account *account, struct member *member,
                          const struct run_files *run) {
  struct trail *trail = &member->trail;
  if (run == NULL) return false;
  if (!account->round_is_whole && last_file(run)->sequence <= MAX(trail->place.sequence, 1)) {
    return false;
  }
  if (member->belonging == RUN_UNTOLD) {
    member->belonging = choice_judge((struct choice){account->served, &account->asked}, run);
  }
  if (member->belonging != RUN_CHOSEN) return false;
  struct read_error error;
  enum trail_status status = trail_advance(trail, run, UINT64_MAX, &error);
  if (trail_has_stretch(trail)) {
    for (int tab = 0; tab < TABS; tab++) {
      enum event_kind event = KEPT_EVENTS[tab];
      enter_stretch(&account->tabs[tab], event, trail, member->counted[tab]);
      account->has_event[event] |= segment_records(trail->segment, &events[event]);
    }
    account->has_event[EVENT_LIVE] |= segment_records(trail->segment, &events[EVENT_LIVE]);
  }
  trail_accept(trail);
  keep_open_or_close(account, member, true);
  return status == TRAIL_FULL;
}

// An agent whose segments were all deleted starts another, with totals that were counted already.
static bool may_come_back(const struct member *member, int64_t now_ns) {
  bool has_said_end = member->trail.has_ended && member->trail.ended_bytes == UINT64_MAX;
  return member->belonging == RUN_CHOSEN && !has_said_end &&
         now_ns - member->listed_ns < AWAITED_NS;
}

static void enrol(struct account *account, const struct roster *roster) {
  int64_t now_ns = clock_now();
  size_t count = roster->count, capacity = count + 1;
  struct member *members = allocate(capacity, sizeof *members);
  for (size_t i = 0; i < roster->count; i++) {
    members[i] = (struct member){.run_id = roster->runs[i].id, .listed_ns = now_ns};
    if (account->has_enrolled) continue;
    members[i].trail.place.sequence = first_within(&roster->runs[i], HISTORY_BYTES / roster->count);
  }
  for (size_t i = 0; i < account->count; i++) {
    struct member *old = &account->members[i];
    const struct run_files *run = roster_find(roster, old->run_id);
    if (run != NULL) {
      old->listed_ns = now_ns;
      members[run - roster->runs] = *old;
      continue;
    }
    keep_open_or_close(account, old, false);
    if (!may_come_back(old, now_ns)) continue;
    members = reserve(members, &capacity, count + 1, sizeof *members);
    members[count++] = *old;
  }
  free(account->members);
  account->members = members;
  account->count = count;
  account->has_enrolled = true;
}

static bool start_round(struct account *account, const struct roster *roster) {
  uint64_t now_ns = clock_read(CLOCK_REALTIME);
  bool is_wanted = account->wanted_ns > account->reached_ns;
  if (!is_wanted && now_ns - account->round_ns < SECOND / 2) return false;
  // A folder that is away for a moment must not make its runs count twice.
  if (roster->error == 0) enrol(account, roster);
  account->next = 0;
  account->round_is_whole = is_wanted;
  account->round_ns = now_ns;
  account->covered_ns = account->wanted_ns;
  return true;
}

bool account_follow(struct account *account, const struct roster *roster, int64_t deadline_ns) {
  if (account->next == account->count && !start_round(account, roster)) return false;
  while (account->next < account->count) {
    struct member *member = &account->members[account->next];
    account->next += !follow_member(account, member, roster_find(roster, member->run_id));
    if (account->next < account->count && clock_now() > deadline_ns) return true;
  }
  if (account->round_is_whole) account->reached_ns = account->covered_ns;
  return account->wanted_ns > account->reached_ns;
}

void account_copy(const struct account *account, struct profile *profile) {
  for (int tab = 0; tab < TABS; tab++) {
    if (profile->query->event != &events[KEPT_EVENTS[tab]]) continue;
    piles_copy(&account->tabs[tab].piles, profile);
    profile->coverage.shortest_interval = account->tabs[tab].interval;
    profile->is_recorded = account->has_event[KEPT_EVENTS[tab]];
  }
}

bool account_has_event(const struct account *account, enum event_kind event) {
  return account->has_event[event];
}
