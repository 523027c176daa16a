#include "tools/dunlin/leaks/suspects.h"

#include <math.h>
#include <stdlib.h>

#include "tools/dunlin/support/human.h"

enum { KIB = 1 << 10, MIB = 1 << 20 };

// The JVM's own memory grows for minutes while it warms up.
static const double least_growth[OWNERS] = {
    [OWNER_APPLICATION] = 256 * KIB, [OWNER_METASPACE] = 8 * MIB,   [OWNER_CODE] = 32 * MIB,
    [OWNER_STACKS] = 2 * MIB,        [OWNER_COMPILER] = 32 * MIB,   [OWNER_GC] = 32 * MIB,
    [OWNER_JVM] = 8 * MIB,           [OWNER_JVM_MAPPING] = 32 * MIB};

// On the heap, what no collection has looked at yet.
static double unknown_of(const struct sites *sites, const struct site *site) {
  return sites->event == EVENT_LIVE ? (double)(site->bytes - site->series.amount) : 0;
}

static struct suspect examine(const struct sites *sites, const struct site *site) {
  bool is_heap = sites->event == EVENT_LIVE;
  struct evidence evidence = {
      .series = &site->series,
      .range = sites->range,
      .least_growth = least_growth[site->owner],
      .sample_bytes = sites_sample_bytes(sites, site),
      .freed = site->freed,
      .known_to_ns = sites->known_to_ns,
      .unknown = unknown_of(sites, site),
      .looks =
          is_heap ? site->collections : (sites->range.to_ns - sites->range.from_ns) / NS_PER_SECOND,
  };
  struct suspect suspect = {sites, site, trend_of(&evidence), .stacks = 1, .example = site};
  // As much of it will survive as has so far.
  double likely = evidence.unknown * site->survived / fmax(site->survived + site->died_young, 1);
  if (suspect.trend.course == COURSE_GROWING) suspect.trend.growth += likely;
  suspect.live = (double)site->series.amount + likely;
  suspect.error = 2 * sqrt(evidence.sample_bytes * fmax(suspect.trend.growth, 0));
  return suspect;
}

// A cache that one caller filled may be taken over by another.
static bool only_replaces_others(const struct suspect *suspect) {
  int zoom = suspect->trend.zoom;
  return trend_span(&suspect->site->origin->series, zoom) <
         trend_span(&suspect->site->series, zoom) / 2;
}

static void keep(struct suspects *suspects, struct suspect suspect) {
  suspects->items =
      reserve(suspects->items, &suspects->capacity, suspects->count + 1, sizeof suspect);
  suspects->items[suspects->count++] = suspect;
}

static void take_out_of_origin(const struct site *site, struct range range) {
  struct site *origin = site->origin;
  series_subtract(&origin->series, &site->series, range);
  origin->bytes -= site->bytes;
  origin->count -= site->count;
  origin->resident -= site->resident;
  origin->freed -= site->freed;
  origin->allocated -= site->allocated;
  origin->survived -= site->survived;
  origin->died_young -= site->died_young;
  origin->variance -= site->variance;
}

static struct suspect *suspect_for(const struct suspects *suspects, const struct id_map *ids,
                                   const struct site *site) {
  uint32_t id = id_map_get(ids, site->hash);
  return id != 0 ? &suspects->items[id - 1] : NULL;
}

// Gives each stack that is no suspect itself to its origin, or to those that have levelled off.
static void share_out_others(struct suspects *suspects, const struct sites *sites,
                             const struct id_map *ids) {
  for (size_t i = 0; i < sites->count; i++) {
    const struct site *site = sites->items[i];
    if (site->origin == NULL || site->series.amount == 0 || suspect_for(suspects, ids, site)) {
      continue;
    }
    struct suspect *group = suspect_for(suspects, ids, site->origin);
    if (group != NULL) {
      if (group->stacks++ == 0 || site->bytes > group->example->bytes) group->example = site;
      continue;
    }
    struct trend trend = examine(sites, site).trend;
    if (trend.course == COURSE_FLAT) continue;
    suspects->levelled++;
    suspects->levelled_bytes += trend.growth;
  }
}

void suspects_add(struct suspects *suspects, struct sites *sites) {
  struct id_map ids = map_create();
  size_t first = suspects->count;
  for (size_t i = 0; i < sites->count; i++) series_finish(&sites->items[i]->series, sites->range);
  for (size_t i = 0; i < sites->count; i++) {
    if (sites->items[i]->origin == NULL) continue;
    struct suspect suspect = examine(sites, sites->items[i]);
    if (suspect.trend.course != COURSE_GROWING || only_replaces_others(&suspect)) continue;
    keep(suspects, suspect);
    map_put(&ids, suspect.site->hash, (uint32_t)suspects->count);
  }
  for (size_t i = first; i < suspects->count; i++) {
    take_out_of_origin(suspects->items[i].site, sites->range);
  }
  for (size_t i = 0; i < sites->count; i++) {
    if (sites->items[i]->origin != NULL || sites->items[i]->series.amount <= 0) continue;
    struct suspect suspect = examine(sites, sites->items[i]);
    if (suspect.trend.course != COURSE_GROWING) continue;
    suspect.stacks = 0;
    keep(suspects, suspect);
    map_put(&ids, suspect.site->hash, (uint32_t)suspects->count);
  }
  share_out_others(suspects, sites, &ids);
  id_map_release(&ids);
}

void suspects_move_mortal(struct suspects *suspects, struct suspects *into) {
  size_t count = suspects->count;
  suspects->count = 0;
  for (size_t i = 0; i < count; i++) {
    struct suspect suspect = suspects->items[i];
    const struct site *site = suspect.site;
    bool is_mortal =
        suspect.sites->event == EVENT_LIVE &&
        fmax(site->died_young + site->freed, site->allocated - suspect.live) > suspect.trend.growth;
    keep(is_mortal ? into : suspects, suspect);
  }
}

double suspects_growth(const struct suspects *suspects) {
  double total = 0;
  for (size_t i = 0; i < suspects->count; i++) total += suspects->items[i].trend.growth;
  return total;
}

static int by_growth(const void *left, const void *right) {
  const struct suspect *a = left, *b = right;
  if (a->trend.growth != b->trend.growth) return a->trend.growth < b->trend.growth ? 1 : -1;
  return (a->site->hash > b->site->hash) - (a->site->hash < b->site->hash);
}

void suspects_rank(struct suspects *suspects) {
  if (suspects->count > 0) {
    qsort(suspects->items, suspects->count, sizeof *suspects->items, by_growth);
  }
}
