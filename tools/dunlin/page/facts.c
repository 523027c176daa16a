#include "tools/dunlin/page/facts.h"

#include <stdlib.h>

#include "tools/dunlin/info/info.h"
#include "tools/dunlin/leaks/study.h"
#include "tools/dunlin/query/selection.h"

enum { MOST_SERVICES_NAMED = 3, MOST_RUNS = 1000, MOST_RUN_NOTES = 200 };
enum { MOST_LEAK_RUNS = 50, MOST_LEAK_SITES = 100 };

static void add_flag(struct builder *line, const char *flag, const char *value) {
  builder_format(line, "%s--%s%s%s", line->size > 0 ? " " : "", flag, *value != '\0' ? " " : "",
                 value);
}

json_t *facts_of_selectors(const struct query *query, const struct scope *scope) {
  const struct {
    const char *flag;
    const struct patterns *patterns;
  } lists[] = {
      {"thread", &scope->threads},          {"jvm", &scope->jvms},
      {"service", &scope->services},        {"label", &scope->labels},
      {"include", &query->includes},        {"exclude", &query->excludes},
      {"span", &query->spans.names},        {"trace", &query->spans.traces},
      {"span-label", &query->spans.labels},
  };
  struct builder line = {0};
  for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
    for (size_t each = 0; each < lists[i].patterns->count; each++) {
      add_flag(&line, lists[i].flag, lists[i].patterns->items[each]);
    }
  }
  if (query->spans.has_threshold)
    add_flag(&line, "slower-than", selection_threshold(&query->spans).text);
  if (query->grouping != BY_NOTHING) add_flag(&line, "by", grouping_names[query->grouping]);
  if (query->frames != 0) add_flag(&line, "frames", human_count(query->frames).text);
  if (query->cutoff_percent > 0) {
    add_flag(&line, "cutoff", "");
    builder_format(&line, " %g%%", query->cutoff_percent);
  }
  json_t *selectors = json_from_text(builder_text(&line));
  free(line.bytes);
  return selectors;
}

// Gives whether anything went.
static bool keep_part(json_t *array, size_t most, bool keeps_last) {
  size_t count = json_array_size(array);
  for (size_t i = 0; keeps_last && count > most && i < most; i++) {
    json_array_set(array, i, json_array_get(array, count - most + i));
  }
  for (size_t size = count; size > most; size--) json_array_remove(array, size - 1);
  return count > most;
}

static void set_title(struct web_page *page, json_t *runs) {
  json_t *seen = json_object();
  struct builder title = {0};
  for (size_t i = 0; i < json_array_size(runs); i++) {
    struct text service = text_at(json_array_get(runs, i), "service");
    if (service.size == 0 || json_object_get(seen, service.bytes) != NULL) continue;
    json_object_set_new(seen, service.bytes, json_true());
    if (json_object_size(seen) > MOST_SERVICES_NAMED) continue;
    builder_add_string(&title, title.size > 0 ? ", " : "");
    builder_add(&title, service);
  }
  if (json_object_size(seen) > MOST_SERVICES_NAMED) {
    builder_format(&title, " and %zu more", json_object_size(seen) - MOST_SERVICES_NAMED);
  }
  if (title.size > 0)
    json_object_set_new(page->head, "title", json_from_text(builder_text(&title)));
  free(title.bytes);
  json_decref(seen);
}

static json_t *text_of_info(json_t *info) {
  char *bytes = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&bytes, &size);
  if (stream == NULL) out_of_memory();
  info_write_text(stream, info, false);
  if (fclose(stream) != 0) out_of_memory();
  json_t *text = json_from_text((struct text){bytes, size});
  free(bytes);
  return text;
}

void facts_take_info(struct web_page *page, json_t *info) {
  static const char *const unused[] = {"properties", "counters", "events", "timing"};
  json_t *runs = json_object_get(info, "jvms");
  set_title(page, runs);
  json_object_set_new(info, "text", text_of_info(info));
  bool is_cut = keep_part(runs, MOST_RUNS, true);
  is_cut |= keep_part(json_object_get(info, "damage"), MOST_RUNS, true);
  for (size_t i = 0; i < json_array_size(runs); i++) {
    json_t *run = json_array_get(runs, i);
    is_cut |= keep_part(json_object_get(run, "timeline"), MOST_RUN_NOTES, true);
    for (size_t key = 0; key < sizeof unused / sizeof *unused; key++)
      json_object_del(run, unused[key]);
  }
  if (is_cut) {
    page_add_note(
        page->notes,
        text_of("only the latest runs and notes are listed; 'dunlin info --all' has them all"));
  }
  json_object_set_new(page->head, "info", info);
}

enum status facts_add_leaks(struct web_page *page, struct recording *recording) {
  struct query query = page->layers[EVENT_LIVE].query;
  query.event = NULL;
  json_t *runs;
  enum status status = study_recording(recording, &query, &runs);
  bool is_cut = keep_part(runs, MOST_LEAK_RUNS, true);
  for (size_t i = 0; i < json_array_size(runs); i++) {
    json_t *run = json_array_get(runs, i);
    is_cut |= keep_part(json_object_get(run, "sites"), MOST_LEAK_SITES, false);
    is_cut |= keep_part(json_object_get(run, "unconfirmed_sites"), MOST_LEAK_SITES, false);
  }
  if (is_cut) {
    page_add_note(page->notes, text_of("only the largest leaks of the latest runs are listed; "
                                       "'dunlin leaks --all' has them all"));
  }
  json_object_set_new(page->head, "leaks", runs);
  return status;
}
