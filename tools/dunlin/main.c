#include <time.h>

#include "agent/options/version.h"
#include "agent/options/words.h"
#include "tools/dunlin/commands.h"
#include "tools/dunlin/support/json.h"
#include "tools/dunlin/support/output.h"

static const struct command {
  const char *name;
  const char *summary;
  int (*run)(char **words);
} commands[] = {
    {"run", "Profile the JVMs that a command starts", command_run},
    {"top", "Watch the hottest methods and allocation sites, live", command_top},
    {"list", "Show the running JVMs", command_list},
    {"attach", "Profile a running JVM", command_attach},
    {"status", "Show what the agent in a JVM is doing", command_status},
    {"set", "Change the agent's options while the JVM runs", command_set},
    {"stop", "End the recording of a JVM", command_stop},
    {"check", "Try whether the agent and its options work here", command_check},
    {"overhead", "Measure what profiling costs your program", command_overhead},
    {"info", "Show what was recorded, what it cost and what was lost", command_info},
    {"report", "Show where the CPU, the memory and the timed calls went", command_report},
    {"diff", "Show what grew and shrank between two recordings", command_diff},
    {"view", "Open a recording in the browser", command_view},
    {"leaks", "Show why the memory of a process grows", command_leaks},
    {"export", "Write a page for the browser, or a profile for other tools", command_export},
    {"save", "Copy part of a recording, to keep it", command_save},
    {"serve", "Serve the viewer, Prometheus metrics and pprof over HTTP", command_serve},
    {"push", "Send profiles to Pyroscope or OpenTelemetry", command_push},
    {.name = NULL},
};

static void write_help(FILE *out) {
  fputs("Dunlin is an always-on profiler for the JVM.\n\nUsage: dunlin COMMAND [options]\n\n", out);
  for (const struct command *command = commands; command->name != NULL; command++) {
    fprintf(out, "  %-10s%s\n", command->name, command->summary);
  }
  fputs(
      "\nTo start:\n"
      "  dunlin run --out rec -- java -jar app.jar\n"
      "  dunlin report rec\n"
      "or, for a JVM that is running:\n"
      "  dunlin attach PID --duration 30s\n"
      "\n'dunlin COMMAND --help' lists a command's options, and 'dunlin --version' the version.\n"
      "Exit status: 0 done, 1 failed, 2 bad usage.\n",
      out);
}

static void write_version(FILE *out) {
  fputs("dunlin " DUNLIN_VERSION "\n", out);
}

static int print(void (*write)(FILE *out)) {
  struct output output;
  output_open(&output, NULL);
  write(output.stream);
  return output_close(&output);
}

static int dispatch(const char *name, char **words) {
  struct nearest nearest = {.typed = text_of(name)};
  for (const struct command *command = commands; command->name != NULL; command++) {
    if (strcmp(name, command->name) == 0) return command->run(words);
    nearest_offer(&nearest, command->name);
  }
  return BAD_USAGE("unknown command '%s'; did you mean '%s'? See 'dunlin --help'", name,
                   nearest.word);
}

int main(int argc, char **argv) {
  if (argc < 2) {
    write_help(stderr);
    return STATUS_BAD_USAGE;
  }
  json_set_up();
  tzset();
  const char *first = argv[1];
  if (strcmp(first, "--version") == 0 || strcmp(first, "version") == 0) return print(write_version);
  if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0) {
    return argc > 2 ? dispatch(argv[2], (char *[]){"--help", NULL}) : print(write_help);
  }
  return dispatch(first, argv + 2);
}
