#include "tools/dunlin/query/pause_list.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/query/merge.h"

// An allocation may be written this long after the pause that followed it.
static const uint64_t SETTLING_NS = 10 * NS_PER_SECOND;

// Whether the segment has a pause before the range, or else must be preceded by another.
static bool look_back_in(const struct recording *recording, size_t entry,
                         struct exactness *exactness) {
  struct segment *segment;
  struct read_error error;
  if (segment_read(recording->list.entries[entry].path, &segment, &error) != READ_OK) return false;
  struct range before = {0, recording->wanted.from_ns};
  for (struct sample sample; segment_next_sample(segment, &sample);) {
    if (sample.event != EVENT_GC || sample.time_ns >= before.to_ns) continue;
    before.from_ns = MAX(before.from_ns, sample.time_ns);
  }
  exactness_add(exactness, segment, &events[EVENT_ALLOC], recording->scope, before);
  segment_free(segment);
  return before.from_ns != 0;
}

bool *pause_list_plan(const struct recording *recording, struct exactness *exactness) {
  const struct segment_entry *entries = recording->list.entries;
  bool *plan = allocate(recording->list.count, sizeof *plan);
  for (size_t first = 0, end = 0; first < recording->list.count; first = end) {
    end = recording_run_end(recording, first);
    size_t start = first;
    while (start < end && !recording_wants_entry(recording, start)) start++;
    if (start == end) continue;
    for (size_t i = start; i < end; i++) {
      uint64_t start_ns = entries[i].identity.start_ns;
      plan[i] = start_ns - MIN(start_ns, SETTLING_NS) < recording->wanted.to_ns;
    }
    if (entries[first].identity.start_ns >= recording->wanted.from_ns) continue;
    for (size_t i = start + 1; i-- > first;) {
      plan[i] = true;
      if (look_back_in(recording, i, exactness)) break;
    }
  }
  return plan;
}

// What one site allocated before one pause.
struct share {
  uint64_t pause;
  uint32_t allocated_class, creator;
  uint64_t bytes, objects;
};

struct lister {
  const struct recording *recording;
  struct query allocations;
  pause_visitor *visit;
  void *state;
  struct symbols symbols;

  // Of the run being read.
  struct segment_identity latest;
  uint64_t previous_number;  // UINT64_MAX: not known
  struct share *shares;
  size_t share_count, share_capacity;
  struct gc_pause *pauses;
  size_t pause_count, pause_capacity;
};

static int ascending(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

static int by_pause_and_site(const void *left, const void *right) {
  const struct share *a = left, *b = right;
  int order = ascending(a->pause, b->pause);
  if (order == 0) order = ascending(a->allocated_class, b->allocated_class);
  return order != 0 ? order : ascending(a->creator, b->creator);
}

static int by_number(const void *left, const void *right) {
  return ascending(((const struct gc_pause *)left)->number,
                   ((const struct gc_pause *)right)->number);
}

// Sorts them, joins those that are alike, and gives how many are left.
static size_t join_shares(struct share *shares, size_t count) {
  if (count == 0) return 0;
  qsort(shares, count, sizeof *shares, by_pause_and_site);
  size_t last = 0;
  for (size_t i = 1; i < count; i++) {
    if (by_pause_and_site(&shares[last], &shares[i]) != 0) {
      shares[++last] = shares[i];
    } else {
      shares[last].bytes += shares[i].bytes;
      shares[last].objects += shares[i].objects;
    }
  }
  return last + 1;
}

static void add_allocations(struct lister *lister, struct segment *segment) {
  const struct recording always = {.scope = lister->recording->scope, .wanted = {0, UINT64_MAX}};
  struct tree stacks = tree_create();
  struct cohorts cohorts = {0};
  merge_segment(segment, &always, &lister->allocations,
                (struct merge_target){&lister->symbols, &stacks, .cohorts = &cohorts});
  lister->shares = reserve(lister->shares, &lister->share_capacity,
                           lister->share_count + cohorts.count + 1, sizeof *lister->shares);
  for (size_t i = 0; i < cohorts.count; i++) {
    const struct cohort *cohort = &cohorts.items[i];
    const struct node *leaf = &stacks.nodes[cohort->node];
    lister->shares[lister->share_count++] =
        (struct share){cohort->number, leaf->symbol, stacks.nodes[leaf->parent].symbol,
                       cohort->bytes, cohort->objects};
  }
  lister->share_count = join_shares(lister->shares, lister->share_count);
  free(cohorts.items);
  tree_release(&stacks);
}

static void add_site(struct pause_row *row, struct pause_site site) {
  row->bytes += site.bytes;
  row->objects += site.objects;
  size_t place = row->site_count;
  while (place > 0 && row->sites[place - 1].bytes < site.bytes) place--;
  if (place == TOP_SITES) return;
  row->site_count = MIN(row->site_count + 1, TOP_SITES);
  memmove(&row->sites[place + 1], &row->sites[place], (row->site_count - 1 - place) * sizeof site);
  row->sites[place] = site;
}

// Takes the shares from `*next` on that were allocated after the pause `previous` and before this.
static void give_row(struct lister *lister, struct gc_pause pause, uint64_t previous,
                     size_t *next) {
  struct share *shares = lister->shares;
  while (*next < lister->share_count && shares[*next].pause <= previous) ++*next;
  size_t first = *next;
  while (*next < lister->share_count && shares[*next].pause <= pause.number) {
    shares[(*next)++].pause = pause.number;
  }
  struct pause_row row = {pause, .is_partial = lister->previous_number != previous};
  lister->previous_number = pause.number;
  if (!recording_wants(lister->recording, &(struct sample){.time_ns = pause.time_ns})) return;
  size_t end = first + join_shares(shares + first, *next - first);
  const struct symbol *symbols = lister->symbols.items;
  for (size_t i = first; i < end; i++) {
    add_site(&row, (struct pause_site){symbols[shares[i].allocated_class].name,
                                       symbols[shares[i].creator].name, shares[i].bytes,
                                       shares[i].objects});
  }
  lister->visit(lister->state, &row);
}

static void give_pauses_before(struct lister *lister, uint64_t time_ns) {
  if (lister->pause_count == 0) return;
  qsort(lister->pauses, lister->pause_count, sizeof *lister->pauses, by_number);
  size_t given = 0, next = 0;
  for (; given < lister->pause_count && lister->pauses[given].time_ns < time_ns; given++) {
    struct gc_pause pause = lister->pauses[given];
    give_row(lister, pause, pause.number - MIN(pause.number, pause.count), &next);
  }
  lister->pause_count -= given;
  lister->share_count -= next;
  memmove(lister->pauses, lister->pauses + given, lister->pause_count * sizeof *lister->pauses);
  memmove(lister->shares, lister->shares + next, lister->share_count * sizeof *lister->shares);
}

static void finish_run(struct lister *lister) {
  give_pauses_before(lister, UINT64_MAX);
  if (lister->share_count > 0) {
    struct gc_pause end = {lister->latest.run_id, UINT64_MAX, .time_ns = lister->latest.end_ns};
    uint64_t previous = lister->previous_number != UINT64_MAX ? lister->previous_number : 0;
    give_row(lister, end, previous, &(size_t){0});
  }
  lister->share_count = 0;
}

static void add_segment(void *state, const struct segment_entry *entry, struct segment *segment) {
  (void)entry;
  struct lister *lister = state;
  const struct segment_identity *identity = &segment->identity;
  if (identity->run_id != lister->latest.run_id || lister->latest.sequence == 0) {
    finish_run(lister);
    lister->previous_number = identity->start_ns <= segment->run_start_ns ? 0 : UINT64_MAX;
  }
  lister->latest = *identity;
  add_allocations(lister, segment);
  segment_rewind(segment);
  for (struct sample sample; segment_next_sample(segment, &sample);) {
    if (sample.event != EVENT_GC || sample.values[GC_PAUSES] == 0) continue;
    lister->pauses = reserve(lister->pauses, &lister->pause_capacity, lister->pause_count + 1,
                             sizeof *lister->pauses);
    lister->pauses[lister->pause_count++] = gc_pause_of(segment, &sample);
  }
  give_pauses_before(lister, identity->end_ns - MIN(identity->end_ns, SETTLING_NS));
}

enum status pause_list_visit(struct recording *recording, const bool *plan,
                             const struct query *query, pause_visitor *visit, void *state) {
  struct lister lister = {recording, *query, visit, state, .symbols = symbols_create()};
  lister.allocations.event = &events[EVENT_ALLOC];
  lister.allocations.grouping = BY_NOTHING;
  enum status status = recording_visit_some(recording, plan, add_segment, &lister);
  finish_run(&lister);
  symbols_release(&lister.symbols);
  free(lister.shares);
  free(lister.pauses);
  return status;
}
