// The history of each heap site, or of each native site, of one run. Its memory follows the number
// of sites that hold something, and not the length of the run.
#ifndef DUNLIN_TOOLS_DUNLIN_LEAKS_SITES_H
#define DUNLIN_TOOLS_DUNLIN_LEAKS_SITES_H

#include "tools/dunlin/leaks/places.h"
#include "tools/dunlin/leaks/series.h"
#include "tools/dunlin/support/memory.h"

// A stack, or an origin: all stacks through one method, among which a leak may be thinly spread.
struct site {
  uint64_t hash;
  struct site *origin;  // NULL in an origin
  enum owner owner;
  bool is_mapping;
  uint32_t context;  // in the latest segment
  uint32_t levels;

  // On the heap, what has survived a collection, from its birth on. Of a mapping, what is resident.
  struct series series;
  int64_t bytes, count, resident;  // all that is live now
  double freed;

  // On the heap only.
  double survived, died_young, variance;
  double allocated;      // also what died too soon to be written as a level
  uint32_t collections;  // that some of its objects survived
  uint64_t collected_ns;
};

// What one level adds to its site.
struct holding {
  struct site *site;  // NULL: nothing
  uint64_t born_ns;
  uint64_t values[LEVEL_VALUES];
};

struct sites {
  enum event_kind event;
  struct range range;
  struct site **items;
  size_t count, capacity, purge_at;
  struct id_map by_hash;
  uint64_t interval;     // of native sampling; 0 when exact
  uint64_t known_to_ns;  // the birth of the oldest object that no collection has looked at
};

struct sites sites_create(enum event_kind event, struct range range);

// Finds or adds. Sites that hold nothing may be forgotten meanwhile.
struct site *sites_find(struct sites *sites, const struct place *place, uint32_t context);

// Counts only for a site, or an origin, that is there already.
void sites_note_allocation(struct sites *sites, const struct place *place, uint64_t bytes);

// The level now has these values, at this site. It ends when `site` is NULL.
void sites_update(struct sites *sites, struct holding *holding, struct site *site,
                  const uint64_t values[LEVEL_VALUES], uint64_t time_ns);

// The variance that sampling gives each byte of the site's series.
double sites_sample_bytes(const struct sites *sites, const struct site *site);

void sites_release(struct sites *sites);

#endif
