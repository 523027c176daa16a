#include "tools/dunlin/query/latency.h"

#include <stdlib.h>

#include "lockfree/log_buckets.h"
#include "tools/dunlin/support/memory.h"

const struct quantile quantiles[QUANTILES] = {
    {"Min", "min_ns", 0},      {"p50", "p50_ns", 500},  {"p99", "p99_ns", 990},
    {"p99.9", "p999_ns", 999}, {"Max", "max_ns", 1000},
};

struct latency_bucket {
  uint64_t key;  // its latency's id times LOG_BUCKETS, plus its number
  uint64_t count;
};

struct latencies latencies_create(void) {
  return (struct latencies){.by_owner = map_create(), .bucket_ids = map_create()};
}

static uint64_t owner_key(uint32_t group, uint32_t method) {
  return (uint64_t)group << 32 | method;
}

static uint32_t find_owner(struct latencies *latencies, uint64_t key) {
  uint32_t id = id_map_get(&latencies->by_owner, key);
  if (id != 0) return id;
  id = (uint32_t)++latencies->count;
  latencies->items = reserve(latencies->items, &latencies->capacity, id, sizeof *latencies->items);
  latencies->items[id - 1] = (struct latency){0};
  map_put(&latencies->by_owner, key, id);
  return id;
}

static struct latency_bucket *find_bucket(struct latencies *latencies, uint64_t key) {
  uint32_t id = id_map_get(&latencies->bucket_ids, key);
  if (id == 0) {
    id = (uint32_t)++latencies->bucket_count;
    latencies->buckets =
        reserve(latencies->buckets, &latencies->bucket_capacity, id, sizeof *latencies->buckets);
    latencies->buckets[id - 1] = (struct latency_bucket){.key = key};
    map_put(&latencies->bucket_ids, key, id);
  }
  return &latencies->buckets[id - 1];
}

void latencies_add(struct latencies *latencies, uint32_t group, uint32_t method,
                   const struct histogram *histogram) {
  for (size_t i = 0; i < histogram->bucket_count; i++) {
    struct bucket_count added = histogram->buckets[i];
    if (added.count == 0) continue;
    uint64_t id = find_owner(latencies, owner_key(group, method));
    latencies->items[id - 1].count += added.count;
    find_bucket(latencies, id * LOG_BUCKETS + added.bucket)->count += added.count;
  }
}

static int by_key(const void *left, const void *right) {
  const struct latency_bucket *a = left, *b = right;
  return (a->key > b->key) - (a->key < b->key);
}

uint64_t quantile_rank(const struct quantile *quantile, uint64_t count) {
  uint64_t rank = (uint64_t)(((unsigned __int128)count * quantile->thousandths + 999) / 1000);
  return rank > 0 ? rank : 1;
}

void latencies_finish(struct latencies *latencies) {
  id_map_release(&latencies->bucket_ids);
  if (latencies->bucket_count == 0) return;
  qsort(latencies->buckets, latencies->bucket_count, sizeof *latencies->buckets, by_key);
  uint64_t id = 0, seen = 0;
  int next = 0;
  for (size_t i = 0; i < latencies->bucket_count; i++) {
    const struct latency_bucket *bucket = &latencies->buckets[i];
    if (bucket->key / LOG_BUCKETS != id) {
      seen = next = 0;
      latencies->items[bucket->key / LOG_BUCKETS - 1].first_bucket = i;
    }
    id = bucket->key / LOG_BUCKETS;
    seen += bucket->count;
    struct latency *latency = &latencies->items[id - 1];
    for (; next < QUANTILES && quantile_rank(&quantiles[next], latency->count) <= seen; next++) {
      latency->ns[next] = log_bucket_middle(bucket->key % LOG_BUCKETS);
    }
  }
}

const struct latency *latencies_find(const struct latencies *latencies, uint32_t group,
                                     uint32_t method) {
  uint32_t id = id_map_get(&latencies->by_owner, owner_key(group, method));
  return id != 0 ? &latencies->items[id - 1] : NULL;
}

uint64_t latencies_at(const struct latencies *latencies, uint32_t group, uint32_t method,
                      uint64_t rank) {
  const struct latency_bucket *bucket =
      &latencies->buckets[latencies_find(latencies, group, method)->first_bucket];
  for (; rank > bucket->count; bucket++) rank -= bucket->count;
  return log_bucket_middle(bucket->key % LOG_BUCKETS);
}

void latencies_release(struct latencies *latencies) {
  free(latencies->items);
  free(latencies->buckets);
  id_map_release(&latencies->by_owner);
  id_map_release(&latencies->bucket_ids);
}
