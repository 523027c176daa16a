#include "tools/dunlin/requests/summing.h"

#include <stdlib.h>

struct summing summing_create(struct request_study *study) {
  return (struct summing){study, map_create(), map_create()};
}

static struct slow_name *find_name(struct summing *summing, uint32_t symbol) {
  struct request_study *study = summing->study;
  uint32_t place = id_map_get(&summing->names, symbol);
  if (place == 0) {
    place = (uint32_t)++study->name_count;
    study->names = reserve(study->names, &study->name_capacity, place, sizeof *study->names);
    study->names[place - 1] = (struct slow_name){.name = symbol};
    map_put(&summing->names, symbol, place);
  }
  return &study->names[place - 1];
}

static struct cause_sum *find_cause(struct summing *summing, struct slow_name *name,
                                    const struct cause *cause) {
  uint64_t key =
      ((uint64_t)(name - summing->study->names) * CAUSE_KINDS + cause->kind) << 32 | cause->spot;
  uint32_t place = id_map_get(&summing->causes, key);
  if (place == 0) {
    place = (uint32_t)++name->count;
    name->causes = reserve(name->causes, &name->capacity, place, sizeof *name->causes);
    name->causes[place - 1] = (struct cause_sum){.cause = {cause->kind, .spot = cause->spot}};
    map_put(&summing->causes, key, place);
  }
  return &name->causes[place - 1];
}

void summing_add(struct summing *summing, const struct slow_request *request,
                 uint64_t threshold_ns) {
  struct slow_name *name = find_name(summing, request->name);
  name->threshold_ns = threshold_ns;
  name->requests++;
  name->unsampled += request->samples == 0;
  name->ns += request->span.duration_ns;
  for (int i = 0; i < PARTS; i++) name->parts_ns[i] += request->split.parts_ns[i];
  for (size_t i = 0; i < request->split.count; i++) {
    const struct cause *cause = &request->split.causes[i];
    struct cause_sum *sum = find_cause(summing, name, cause);
    sum->cause.ns += cause->ns;
    sum->requests++;
    if (i > 0) continue;
    sum->main_requests++;
    sum->main_ns += cause->ns;
  }
}

static int by_time_of_name(const void *left, const void *right) {
  const struct slow_name *a = left, *b = right;
  return a->ns != b->ns ? (a->ns < b->ns) - (a->ns > b->ns)
                        : (a->name > b->name) - (a->name < b->name);
}

static int by_time_of_cause(const void *left, const void *right) {
  return cause_compare(&((const struct cause_sum *)left)->cause,
                       &((const struct cause_sum *)right)->cause);
}

void summing_finish(struct summing *summing) {
  struct request_study *study = summing->study;
  if (study->name_count > 1)
    qsort(study->names, study->name_count, sizeof *study->names, by_time_of_name);
  for (size_t i = 0; i < study->name_count; i++) {
    struct slow_name *name = &study->names[i];
    if (name->count > 1) qsort(name->causes, name->count, sizeof *name->causes, by_time_of_cause);
  }
  id_map_release(&summing->names);
  id_map_release(&summing->causes);
}
