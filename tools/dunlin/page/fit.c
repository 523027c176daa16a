#include "tools/dunlin/page/fit.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tools/dunlin/page/fold.h"

enum { FINE_STEPS = 100, COARSE_STEPS = 25, FEW_THREADS = 16 };

// Histograms and the stacks of requests may each have this part of the limits on top.
enum { MINOR_PART = 5 };

// An event's tree keeps this part of the limit on nodes for as long as anything else can give.
enum { TREE_PART = 3 };

static const double KEPT_IN_A_ROUND = 0.75;

// The same sheet of every layer.
struct pile {
  struct sheet *sheets[EVENT_KIND_COUNT];
  size_t nodes, cells;
  struct sheet *most_nodes, *most_cells;
};

static struct pile pile_of(struct web_page *page, size_t member) {
  struct pile pile = {0};
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    struct sheet *sheet = pile.sheets[kind] = (void *)((char *)&page->layers[kind] + member);
    pile.nodes += sheet->node_count - 1;
    pile.cells += sheet->cell_count;
    if (kind == 0 || sheet->node_count > pile.most_nodes->node_count) pile.most_nodes = sheet;
    if (kind == 0 || sheet->cell_count > pile.most_cells->cell_count) pile.most_cells = sheet;
  }
  return pile;
}

#define PILE(page, member) pile_of(page, offsetof(struct layer, member))

static uint32_t steps_in(const struct web_page *page, uint32_t step) {
  return (page->timeline.count + step - 1) / step;
}

static void double_step(struct sheet *sheet) {
  sheet->step *= 2;
  sheet_move_cells(sheet, NULL, NULL);
}

static void coarsen_time(struct web_page *page) {
  page->step *= 2;
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) double_step(&page->layers[kind].stacks);
}

// A thread weighs its shares of all events. Idle threads have the most wall time, so that is none.
static double *weigh_threads(const struct web_page *page) {
  double *weights = allocate(page->threads.symbols.count, sizeof *weights);
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    const struct sheet *sheet = &page->layers[kind].stacks;
    double whole = 1;
    for (size_t cell = 0; cell < sheet->cell_count; cell++) {
      whole += fabs((double)(int64_t)sheet_values(sheet, cell)[0]);
    }
    for (size_t cell = 0; kind != EVENT_WALL && cell < sheet->cell_count; cell++) {
      weights[sheet->keys[cell].thread] +=
          fabs((double)(int64_t)sheet_values(sheet, cell)[0]) / whole;
    }
  }
  return weights;
}

static void group_threads(struct web_page *page, size_t most) {
  double *weights = weigh_threads(page);
  size_t count = page->threads.symbols.count;
  uint32_t *moved = threads_group(&page->threads, weights, most);
  bool has_moved = false;
  for (size_t id = 0; id < count; id++) has_moved |= moved[id] != id;
  for (int kind = 0; has_moved && kind < EVENT_KIND_COUNT; kind++) {
    sheet_move_cells(&page->layers[kind].stacks, NULL, moved);
  }
  free(moved);
  free(weights);
}

// The sheet that is to give may have nothing left but its marks.
static bool fold_one(struct web_page *page, const struct pile *pile, struct sheet *first) {
  if (fold_lightest(first, page->folded, KEPT_IN_A_ROUND)) return true;
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    if (fold_lightest(pile->sheets[kind], page->folded, KEPT_IN_A_ROUND)) return true;
  }
  return false;
}

// Gives up the least useful detail that is left: first pools' threads, fine time and rare stacks,
// and then more of each.
static bool merge_cells(struct web_page *page, const struct pile *pile) {
  size_t thread_count = page->threads.symbols.count - 1,
         tree_nodes = page->limits.nodes / TREE_PART;
  bool has_each = page->threads.detail == THREADS_EACH, has_many = thread_count > FEW_THREADS;
  bool has_fine_time = steps_in(page, page->step) > FINE_STEPS;
  bool has_large_tree = (double)pile->most_nodes->node_count * KEPT_IN_A_ROUND > (double)tree_nodes;
  bool can_group = has_many || (has_each && thread_count > 1);
  if ((has_many && has_each) || (can_group && !has_fine_time && !has_large_tree)) {
    group_threads(page, FEW_THREADS);
    return true;
  }
  if (has_fine_time || (!has_large_tree && steps_in(page, page->step) > COARSE_STEPS)) {
    coarsen_time(page);
    return true;
  }
  return fold_one(page, pile, has_large_tree ? pile->most_nodes : pile->most_cells);
}

// Each of these takes one step, if one is needed and possible.
static bool reduce_stacks(struct web_page *page) {
  struct pile pile = PILE(page, stacks);
  if (page->threads.symbols.count - 1 > page->limits.threads) {
    group_threads(page, page->limits.threads);
    return true;
  }
  if (pile.nodes > page->limits.nodes && fold_one(page, &pile, pile.most_nodes)) return true;
  return pile.cells > page->limits.cells && merge_cells(page, &pile);
}

static bool reduce_lengths(struct web_page *page) {
  struct pile pile = PILE(page, lengths);
  if (pile.cells <= page->limits.cells / MINOR_PART) return false;
  if (steps_in(page, pile.most_cells->step) == 1) return fold_one(page, &pile, pile.most_cells);
  double_step(pile.most_cells);
  return true;
}

static bool reduce_requests(struct web_page *page) {
  struct pile pile = PILE(page, of_requests);
  bool is_large =
      pile.nodes > page->limits.nodes / MINOR_PART || pile.cells > page->limits.cells / MINOR_PART;
  return is_large && fold_one(page, &pile, pile.most_nodes);
}

static bool fit(struct web_page *page) {
  bool has_changed = false;
  while (reduce_stacks(page) || reduce_lengths(page) || reduce_requests(page)) has_changed = true;
  return has_changed;
}

void page_fit(struct web_page *page) {
  fit(page);
}

// On the scale of the limits, by the fullest pile.
static struct page_limits extent_of(struct web_page *page) {
  struct pile stacks = PILE(page, stacks), requests = PILE(page, of_requests);
  size_t minor_cells = MAX(PILE(page, lengths).cells, requests.cells);
  return (struct page_limits){page->limits.bytes, MAX(stacks.nodes, requests.nodes * MINOR_PART),
                              MAX(stacks.cells, minor_cells * MINOR_PART),
                              page->threads.symbols.count - 1};
}

void page_fit_if_large(struct web_page *page) {
  struct page_limits extent = extent_of(page);
  if (extent.nodes > 2 * page->limits.nodes || extent.cells > 2 * page->limits.cells ||
      extent.threads > page->limits.threads) {
    fit(page);
  }
}

// Cells take most of the bytes unless most nodes have none, so the nodes give only then.
bool page_shrink(struct web_page *page, double share) {
  struct page_limits extent = extent_of(page);
  if (extent.nodes > extent.cells) page->limits.nodes = (size_t)((double)extent.nodes * share);
  page->limits.cells = (size_t)((double)extent.cells * share);
  return fit(page);
}

static void tell(json_t *notes, struct builder *line) {
  page_add_note(notes, builder_text(line));
  line->size = 0;
}

static void tell_of_layer(const struct web_page *page, const struct layer *layer, json_t *notes) {
  struct builder line = {0};
  const char *title = layer->query.event->title;
  double percent =
      folded_percent(&layer->stacks, page->folded, page->is_comparison ? 0 : layer->query.value);
  if (percent >= 0) {
    builder_format(&line,
                   "%s: rare stacks, with %.3g%% of the total, end in [folded], so a frame may "
                   "have more than it shows",
                   title, percent);
    tell(notes, &line);
  }
  if (layer->lengths.step > 1) {
    builder_format(&line, "%s: percentiles follow the chosen time in steps of %s", title,
                   human_duration(layer->lengths.step * page->timeline.width_ns).text);
    tell(notes, &line);
  }
  if (folded_percent(&layer->lengths, page->folded, 0) >= 0) {
    builder_format(&line, "%s: the percentiles of rare names are missing or incomplete", title);
    tell(notes, &line);
  }
  if (folded_percent(&layer->of_requests, page->folded, 0) >= 0) {
    builder_format(&line, "%s: rare stacks of the slowest requests end in [folded]", title);
    tell(notes, &line);
  }
  free(line.bytes);
}

void page_tell_losses(const struct web_page *page, json_t *notes) {
  static const char *const groupings[] = {
      [THREADS_EACH] = "",
      [THREADS_BY_POOL] = "threads whose names differ only in numbers are grouped",
      [THREADS_ACROSS_JVMS] = "threads whose names differ only in numbers are grouped, across JVMs",
      [THREADS_BUSIEST] =
          "threads are grouped by name across JVMs, and all but the busiest are [other threads]",
  };
  size_t told = json_array_size(notes);
  struct builder line = {0};
  page_add_note(notes, text_of(groupings[page->threads.detail]));
  if (page->step > 1) {
    builder_format(&line, "time can be chosen in steps of %s",
                   human_duration(page->step * page->timeline.width_ns).text);
    tell(notes, &line);
  }
  free(line.bytes);
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    tell_of_layer(page, &page->layers[kind], notes);
  }
  if (json_array_size(notes) == told) return;
  page_add_note(
      notes,
      text_of(page->has_time
                  ? "the totals are exact. A page of a shorter range (--from, --to) has more detail"
                  : "the totals are exact"));
}
