#include "tools/dunlin/leaks/sites.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { FEW_SITES = 20000 };

struct sites sites_create(enum event_kind event, struct range range) {
  return (struct sites){event, range, .purge_at = FEW_SITES, .known_to_ns = range.to_ns,
                        .by_hash = map_create()};
}

static void free_site(struct site *site) {
  series_release(&site->series);
  free(site);
}

// Such a site's lasting amount has been nothing so far, so little is lost.
static void forget_empty_sites(struct sites *sites) {
  size_t kept = 0;
  id_map_release(&sites->by_hash);
  for (size_t i = 0; i < sites->count; i++) {
    struct site *site = sites->items[i];
    if (site->levels == 0) {
      free_site(site);
      continue;
    }
    sites->items[kept++] = site;
    map_put(&sites->by_hash, site->hash, (uint32_t)kept);
  }
  sites->count = kept;
  sites->purge_at = MAX(FEW_SITES, 2 * kept);
}

static struct site *find(struct sites *sites, uint64_t hash, const struct place *place) {
  uint32_t id = id_map_get(&sites->by_hash, hash);
  if (id != 0) return sites->items[id - 1];
  struct site *site = allocate(1, sizeof *site);
  *site = (struct site){hash, .owner = place->owner, .is_mapping = place->is_mapping};
  sites->items = reserve(sites->items, &sites->capacity, sites->count + 1, sizeof(struct site *));
  sites->items[sites->count++] = site;
  map_put(&sites->by_hash, hash, (uint32_t)sites->count);
  return site;
}

struct site *sites_find(struct sites *sites, const struct place *place, uint32_t context) {
  if (sites->count >= sites->purge_at) forget_empty_sites(sites);
  struct site *site = find(sites, place->stack, place);
  if (site->origin == NULL) site->origin = find(sites, place->origin, place);
  site->context = context;
  return site;
}

void sites_note_allocation(struct sites *sites, const struct place *place, uint64_t bytes) {
  uint32_t stack = id_map_get(&sites->by_hash, place->stack);
  uint32_t origin = id_map_get(&sites->by_hash, place->origin);
  if (stack != 0) sites->items[stack - 1]->allocated += (double)bytes;
  if (origin != 0) sites->items[origin - 1]->allocated += (double)bytes;
}

// A sample that stands for `bytes` was taken with a chance of its own size in that.
static double variance_of_object(const uint64_t *values) {
  double bytes = (double)values[LIVE_SURVIVED_BYTES];
  return bytes * (bytes - bytes / (double)MAX(values[LIVE_OBJECTS], 1));
}

static int64_t change_in(const uint64_t *before, const uint64_t *after, int value) {
  return (int64_t)after[value] - (int64_t)before[value];
}

static void change_object(const struct sites *sites, struct site *site,
                          const struct holding *before, const uint64_t *after, uint64_t time_ns) {
  int64_t change = change_in(before->values, after, LIVE_SURVIVED_BYTES);
  bool survives_first = change > 0 && before->values[LIVE_SURVIVED_BYTES] == 0;
  bool dies = after[LIVE_BYTES] == 0, is_within = time_ns > sites->range.from_ns;
  if (survives_first) {
    series_add_since(&site->series, sites->range, before->born_ns, time_ns, change);
  } else {
    series_add(&site->series, sites->range, time_ns, change);
  }
  site->variance += variance_of_object(after) - variance_of_object(before->values);
  if (!is_within) return;

  if (survives_first) {
    site->survived += (double)change;
    site->collections += time_ns > site->collected_ns;
    site->collected_ns = MAX(site->collected_ns, time_ns);
  }
  if (dies) site->freed -= (double)change;
  if (dies && change == 0) site->died_young += (double)before->values[LIVE_BYTES];
}

static void change_blocks(const struct sites *sites, struct site *site, const uint64_t *before,
                          const uint64_t *after, uint64_t time_ns) {
  int64_t change =
      change_in(before, after, site->is_mapping ? NATIVE_RESIDENT_BYTES : NATIVE_LIVE_BYTES);
  series_add(&site->series, sites->range, time_ns, change);
  site->resident += change_in(before, after, NATIVE_RESIDENT_BYTES);
  if (change < 0 && time_ns > sites->range.from_ns) site->freed -= (double)change;
}

static void change(struct sites *sites, struct holding *holding, const uint64_t *after,
                   uint64_t time_ns) {
  for (struct site *site = holding->site; site != NULL; site = site->origin) {
    site->bytes += change_in(holding->values, after, LIVE_BYTES);
    site->count += change_in(holding->values, after, LIVE_OBJECTS);
    if (sites->event == EVENT_LIVE) {
      change_object(sites, site, holding, after, time_ns);
    } else {
      change_blocks(sites, site, holding->values, after, time_ns);
    }
  }
  memcpy(holding->values, after, sizeof holding->values);
}

_Static_assert((int)LIVE_BYTES == NATIVE_LIVE_BYTES && (int)LIVE_OBJECTS == NATIVE_LIVE_BLOCKS,
               "both kinds of level start alike");

void sites_update(struct sites *sites, struct holding *holding, struct site *site,
                  const uint64_t values[LEVEL_VALUES], uint64_t time_ns) {
  bool is_other_object =
      sites->event == EVENT_LIVE && holding->values[LIVE_GENERATION] != values[LIVE_GENERATION];
  if (site != holding->site || is_other_object) {
    change(sites, holding, (uint64_t[LEVEL_VALUES]){0}, time_ns);
    for (struct site *each = holding->site; each != NULL; each = each->origin) each->levels--;
    for (struct site *each = site; each != NULL; each = each->origin) each->levels++;
    *holding = (struct holding){site, time_ns, {0}};
  }
  if (site != NULL) change(sites, holding, values, time_ns);
}

double sites_sample_bytes(const struct sites *sites, const struct site *site) {
  if (site->series.amount <= 0) return 0;
  if (sites->event == EVENT_LIVE) return fmax(site->variance, 0) / (double)site->series.amount;
  if (sites->interval == 0 || site->is_mapping) return 0;
  double block_size = (double)site->bytes / (double)MAX(site->count, 1);
  return block_size / expm1(block_size / (double)sites->interval);
}

void sites_release(struct sites *sites) {
  for (size_t i = 0; i < sites->count; i++) free_site(sites->items[i]);
  free(sites->items);
  id_map_release(&sites->by_hash);
}
