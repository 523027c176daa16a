#include "tools/dunlin/formats/legend.h"

#include "tools/dunlin/support/printable.h"

// By pprof's custom the count comes first and the measure last.
static void choose_values(struct legend *legend, const struct profile *profile) {
  const struct query *query = profile->query;
  if (query->event == &events[EVENT_WALL] && !query->is_of_file) {
    // The states would only repeat the time, so one is there only when it is asked for.
    legend->values[legend->count++] = WALL_SAMPLES;
    if (query->value > WALL_NS) legend->values[legend->count++] = query->value;
    legend->values[legend->count++] = WALL_NS;
    return;
  }
  for (int place = 0; place < values_of(query->event); place++) {
    int value = (query->event->measure + 1 + place) % values_of(query->event);
    bool is_unread = query_is_exact_time(query) && value == TIME_CPU_NS &&
                     !(profile->timing.clocks & CLOCKS_BOTH);
    if (!is_unread && query_has_value(query, value)) legend->values[legend->count++] = value;
  }
}

struct legend legend_of(const struct profile *profile) {
  const struct query *query = profile->query;
  const struct event *event = query->event;
  // Each wait, request or pause is counted.
  bool counts_each = event == &events[EVENT_LOCK] || event == &events[EVENT_SPAN] ||
                     event_is_of_process(kind_of(event));
  struct legend legend = {
      .period_type = {event->pprof_period_type,
                      counts_each ? "count" : event->values[event->measure].pprof_unit},
      .period = counts_each ? 1 : (int64_t)profile->coverage.shortest_interval,
  };
  choose_values(&legend, profile);
  for (int place = 0; place < legend.count; place++) {
    const struct value_type *type = query_value_type(query, legend.values[place]);
    bool is_estimate = query->is_estimate && legend.values[place] == event->measure;
    legend.types[place] =
        (struct quantity_type){is_estimate ? "estimated_time" : type->pprof_type, type->pprof_unit};
    if (query->value_name != NULL && legend.values[place] == query->value) {
      legend.shown_first = legend.types[place].name;
    }
  }
  if (event == &events[EVENT_NATIVE] && query_has_value(query, NATIVE_ROW_PEAK_BYTES)) {
    legend.comment = "peak_space adds up each site's own peak: an upper bound.";
  }
  if (query->is_estimate) legend.comment = "An estimate from CPU samples: nothing here was timed.";
  return legend;
}

struct symbol legend_symbol(const struct profile *profile, uint32_t id) {
  if (id == profile->symbols.count) {
    return (struct symbol){.name = text_of("[truncated]"), .kind = FRAME_MARK};
  }
  struct symbol symbol = profile->symbols.items[id];
  if (!profile->query->kinds) symbol.name.size = symbol.function_size;
  // Pauses and stalls have only the mark of a missing stack.
  const struct event *event = profile->query->event;
  if (event_is_of_process(kind_of(event)) && symbol.kind == FRAME_MARK) {
    symbol.name = text_of(event->title);
  }
  return symbol;
}

static bool is_continuation(char byte) {
  return (byte & 0xc0) == 0x80;
}

char *legend_spell(struct builder *scratch, struct text text, size_t longest) {
  static const char ELLIPSIS[] = "…";
  if (text.size > longest) text.size = longest + 1;
  size_t plain = 0;
  while (plain < text.size && text.bytes[plain] >= ' ' && text.bytes[plain] <= '~') plain++;
  scratch->size = 0;
  builder_add(scratch, (struct text){text.bytes, plain});
  if (plain < text.size) {
    printable_add(scratch, (struct text){text.bytes + plain, text.size - plain}, "");
  }
  if (scratch->size > longest) {
    scratch->size = longest - strlen(ELLIPSIS);
    while (is_continuation(scratch->bytes[scratch->size])) scratch->size--;
    builder_add_string(scratch, ELLIPSIS);
  }
  builder_text(scratch);
  return scratch->bytes;
}
