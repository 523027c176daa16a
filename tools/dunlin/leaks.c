// `dunlin leaks`
#include "tools/dunlin/commands.h"
#include "tools/dunlin/leaks/study.h"
#include "tools/dunlin/leaks/text.h"
#include "tools/dunlin/query/inquiry.h"
#include "tools/dunlin/support/output.h"

enum { JSON, ALL, SWITCHES };
enum { MOST_FLAGS = 32 };

static const struct flag flags[] = {
    [JSON] = {"json", .help = "Write JSON, which has every site and frame"},
    [ALL] = {"all", .help = "Show every site and frame, however many there are"},
    {.name = NULL},
};

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  (void)value, (void)refusal;
  return ((bool *)target)[index] = true;
}

// The profile's flags that mean something here, as the help lists them.
struct site_flags {
  struct flag_set all;
  struct flag shown[MOST_FLAGS];
  int places[MOST_FLAGS];  // among all
};

static bool apply_to_query(void *target, int index, const char *value, struct refusal *refusal) {
  const struct site_flags *site = target;
  return site->all.apply(site->all.target, site->places[index], value, refusal);
}

static struct flag_set choose_site_flags(struct site_flags *site) {
  for (int place = 0, count = 0; site->all.flags[place].name != NULL && count < MOST_FLAGS - 1;
       place++) {
    struct flag flag = site->all.flags[place];
    if (strcmp(flag.name, "value") == 0 || strcmp(flag.name, "by") == 0) continue;
    if (strcmp(flag.name, "event") == 0) {
      flag = (struct flag){flag.name, "live|nativemem",
                           .help = "Only heap sites, or only native ones"};
    }
    site->places[count] = place;
    site->shown[count++] = flag;
  }
  return (struct flag_set){"Which sites", site->shown, apply_to_query, site};
}

static enum status check_selectors(const struct query *query) {
  const char *event = query->event_name;
  if (event != NULL && query->event != &events[EVENT_LIVE] &&
      query->event != &events[EVENT_NATIVE]) {
    return BAD_USAGE("%s events do not leak; --event live or --event nativemem picks the sites",
                     event);
  }
  if (query->value_name != NULL) say("--value changes nothing here: leaks are ranked by bytes");
  if (query->grouping != BY_NOTHING && query->grouping != BY_JVM) {
    say("--by changes nothing here: each run is judged by itself, over all of its threads");
  }
  return STATUS_DONE;
}

static enum status write_leaks(struct inquiry *inquiry, const bool given[SWITCHES]) {
  json_t *runs;
  enum status status = study_recording(&inquiry->recording, &inquiry->query, &runs);
  struct output output;
  output_open(&output, NULL);
  if (given[JSON] && status == STATUS_DONE) {
    json_write(output.stream, json_pack("{sO}", "jvms", runs), JSON_INDENT(2));
    fputc('\n', output.stream);
  } else {
    leaks_write_text(output.stream, runs, given[ALL]);
  }
  json_decref(runs);
  return output_close(&output) == STATUS_DONE ? status : STATUS_FAILED;
}

int command_leaks(char **words) {
  struct inquiry inquiry = {0};
  bool given[SWITCHES] = {false};
  struct site_flags site_flags = {.all = query_flags(&inquiry.query)};
  // So that a script can give every command the same selectors.
  site_flags.all.title = NULL;
  const struct syntax syntax = {
      .command = "leaks",
      .operands = "DIR [options]",
      .about =
          "Shows why a process grows: the heap and native sites that keep growing, and each part's "
          "share.\nThe sites need the agent's options live and nativemem.",
      .examples =
          "  dunlin run --out rec --live --nativemem -- java -jar app.jar\n"
          "  dunlin leaks rec\n"
          "  dunlin leaks rec --last 6h --event nativemem --lines\n",
      .sets = {{"Output", flags, apply, given},
               choose_site_flags(&site_flags),
               scope_flags(&inquiry.scope),
               site_flags.all,
               span_flags_refused("live memory belongs to no request")},
  };
  enum status status;
  char **operand = flags_parse(&syntax, words, &status);
  if (operand != NULL) {
    status = check_selectors(&inquiry.query);
    inquiry.query.value_name = NULL;
    if (status == STATUS_DONE && is_stack_file(*operand)) {
      status = FAIL("%s is not a recording; only one shows how memory grew over time", *operand);
    }
    if (status == STATUS_DONE) status = inquiry_open(&inquiry, *operand, NULL);
    if (status == STATUS_DONE) status = write_leaks(&inquiry, given);
  }
  inquiry_release(&inquiry);
  return status;
}
