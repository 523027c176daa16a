#include "tools/dunlin/scrape/scrape.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/os/clock.h"
#include "tools/dunlin/follow/sums.h"
#include "tools/dunlin/formats/pprof.h"
#include "tools/dunlin/scrape/account.h"
#include "tools/dunlin/scrape/recent.h"
#include "tools/dunlin/support/printable.h"

enum { MOST_ACCOUNTS = 1024, PILE_ROOM = 64 << 20, SEGMENT_ROOM = 112 << 20 };
static const int64_t TURN_NS = 5 * MILLISECOND;
static const int64_t UNUSED_NS = 3600 * SECOND;

struct scrape_kind {
  const struct event *event;
  bool is_about_use;
  bool is_empty;  // Go has it and a JVM does not, but scrapers ask for it by default
};

const char *const scrape_names[] = {"profile", "allocs",    "heap", "mutex",
                                    "block",   "goroutine", NULL};

static const struct scrape_kind kinds[] = {
    {.event = &events[EVENT_CPU]},
    {.event = &events[EVENT_ALLOC]},
    {.event = &events[EVENT_ALLOC], .is_about_use = true},
    {.event = &events[EVENT_LOCK]},
    {.event = &events[EVENT_LOCK], .is_empty = true},
    {.is_empty = true},
};

struct held_account {
  struct account *account;
  int64_t used_ns;
};

struct scrapes {
  const struct scope *served;
  const struct roster *roster;
  struct held_account held[MOST_ACCOUNTS];
  size_t count;
  size_t turn;
  struct account_room room;
};

const struct scrape_kind *scrape_kind_named(const char *name) {
  for (size_t i = 0; scrape_names[i] != NULL; i++) {
    if (strcmp(name, scrape_names[i]) == 0) return &kinds[i];
  }
  return NULL;
}

struct scrapes *scrapes_create(const struct scope *served) {
  struct scrapes *scrapes = allocate(1, sizeof *scrapes);
  scrapes->served = served;
  scrapes->room = (struct account_room){PILE_ROOM, SEGMENT_ROOM};
  return scrapes;
}

static void drop(struct scrapes *scrapes, size_t index) {
  account_free(scrapes->held[index].account);
  scrapes->held[index] = scrapes->held[--scrapes->count];
}

void scrapes_free(struct scrapes *scrapes) {
  while (scrapes->count > 0) drop(scrapes, 0);
  free(scrapes);
}

bool scrapes_follow(struct scrapes *scrapes, const struct roster *roster) {
  int64_t now_ns = clock_now();
  for (size_t i = scrapes->count; i-- > 0;) {
    if (now_ns - scrapes->held[i].used_ns > UNUSED_NS) drop(scrapes, i);
  }
  while (scrapes->turn < scrapes->count) {
    if (clock_now() > now_ns + TURN_NS) return true;
    if (!account_follow(scrapes->held[scrapes->turn].account, roster, now_ns + TURN_NS)) {
      scrapes->turn++;
    }
  }
  scrapes->turn = 0;
  return false;
}

static struct account *account_for(struct scrapes *scrapes, const struct scope *asked) {
  size_t stalest = 0;
  for (size_t i = 0; i < scrapes->count; i++) {
    struct held_account *held = &scrapes->held[i];
    if (account_is_for(held->account, asked)) {
      held->used_ns = clock_now();
      return held->account;
    }
    if (held->used_ns < scrapes->held[stalest].used_ns) stalest = i;
  }
  if (scrapes->count == MOST_ACCOUNTS) drop(scrapes, stalest);
  struct account *account = account_create((struct choice){scrapes->served, asked}, &scrapes->room);
  scrapes->held[scrapes->count++] = (struct held_account){account, clock_now()};
  return account;
}

static bool is_cumulative(const struct scrape *scrape) {
  return scrape->length_ns == 0 && scrape->kind->event != &events[EVENT_CPU];
}

bool scrapes_prepare(struct scrapes *scrapes, const struct scrape *scrape,
                     const struct roster *roster) {
  scrapes->roster = roster;
  if (scrape->kind->is_empty) return true;
  if (!is_cumulative(scrape))
    return recent_is_written(roster, scrape->asked_ns + scrape->length_ns);
  return account_reach(account_for(scrapes, &scrape->scope), scrape->asked_ns);
}

static enum status fill(struct profile *profile, struct scrapes *scrapes,
                        const struct scrape *scrape, bool *has_live, struct read_error *unread) {
  const struct roster *roster = scrapes->roster;
  struct choice choice = {scrapes->served, &scrape->scope};
  if (roster->error != 0 && roster->error != ENOENT) {
    return FAIL("cannot read %s: %s", roster->folder, strerror(roster->error));
  }
  *has_live = profile->query->adds_live;
  if (is_cumulative(scrape)) {
    const struct account *account = account_for(scrapes, &scrape->scope);
    account_copy(account, profile);
    *has_live &= account_has_event(account, EVENT_LIVE);
  } else if (recent_add_samples(profile, roster, choice, unread) != STATUS_DONE) {
    return STATUS_FAILED;
  }
  if (*has_live) *has_live = recent_add_live(profile, roster, choice);
  return STATUS_DONE;
}

// Scrapers match these types by name.
static struct legend legend_as_in_go(const struct profile *profile) {
  static const struct quantity_type goroutines = {"goroutine", "count"};
  struct legend legend = {1, .types = {goroutines}, goroutines, 1};
  if (profile->query->event != NULL) legend = legend_of(profile);
  if (profile->query->adds_live) {
    legend.values[legend.count] = FIRST_LEVEL_VALUE + LIVE_OBJECTS;
    legend.types[legend.count++] = (struct quantity_type){"inuse_objects", "count"};
    legend.values[legend.count] = FIRST_LEVEL_VALUE + LIVE_BYTES;
    legend.types[legend.count++] = (struct quantity_type){"inuse_space", "bytes"};
  }
  // Alloy tells stacks apart by nothing else.
  legend.has_addresses = true;
  return legend;
}

enum status scrapes_write(struct scrapes *scrapes, const struct scrape *scrape, FILE *out) {
  const struct scrape_kind *kind = scrape->kind;
  struct query query = {.event = kind->event, .adds_live = kind->event == &events[EVENT_ALLOC]};
  struct profile profile = profile_create(&query);
  profile.range = (struct range){scrape->asked_ns, scrape->asked_ns + scrape->length_ns};
  bool has_live = false;
  struct read_error unread = {""};
  enum status status =
      kind->is_empty ? STATUS_DONE : fill(&profile, scrapes, scrape, &has_live, &unread);
  sums_finish(&profile);

  struct legend legend = legend_as_in_go(&profile);
  if (query.adds_live && !(kind->is_about_use && has_live)) legend.shown_first = "alloc_space";
  if (kind->is_about_use && !has_live) {
    legend.comment = "What is in use is not known; the agent option live records it.";
  }
  char absence[128];
  if (!kind->is_empty && !profile.is_recorded) {
    snprintf(absence, sizeof absence, "No JVM here recorded %s; the agent option %s does.",
             kind->event->missing, kind->event->name);
    legend.comment = absence;
  }
  struct builder omission = {0};
  if (unread.message[0] != '\0') {
    builder_add_string(&omission, "A part is left out: ");
    printable_add(&omission, text_of(unread.message), "");
    legend.comment = builder_text(&omission).bytes;
  }
  if (status == STATUS_DONE) pprof_write(out, &profile, &legend);
  free(omission.bytes);
  profile_release(&profile);
  return status;
}
