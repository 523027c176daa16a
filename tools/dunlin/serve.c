// `dunlin serve`
#include <stdlib.h>
#include <sys/stat.h>

#include "tools/dunlin/commands.h"
#include "tools/dunlin/serve/parameters.h"
#include "tools/dunlin/serve/server.h"

enum { LISTEN, TOKEN_FILE, ALLOW_ANONYMOUS, ALLOW_HOST };

static const struct flag flags[] = {
    [LISTEN] = {"listen", "HOST:PORT", "Where to listen; port 0 takes any free one",
                .initial = DEFAULT_ADDRESS},
    [TOKEN_FILE] = {"token-file", "FILE", "Holds the token that clients must show",
                    .initial = "$DUNLIN_TOKEN"},
    [ALLOW_ANONYMOUS] = {"allow-anonymous", .help = "Listen beyond loopback without a token"},
    [ALLOW_HOST] = {"allow-host", "NAME",
                    .help = "Also answer under this name, as a reverse proxy's; repeatable"},
    {.name = NULL},
};

struct arguments {
  struct server_settings settings;
  const char *token_file;
};

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  struct arguments *arguments = target;
  struct server_settings *settings = &arguments->settings;
  if (index == LISTEN) return address_parse(value, &settings->address, refusal);
  if (index == TOKEN_FILE) arguments->token_file = value;
  if (index == ALLOW_ANONYMOUS) settings->allows_anonymous = true;
  if (index != ALLOW_HOST) return true;
  const char *scheme_end = strstr(value, "://");
  const char *name = scheme_end != NULL ? scheme_end + 3 : value;
  struct address address;
  if (!address_parse(name, &address, refusal) || address.host[0] == '\0') {
    return refuse(refusal, "", "expected a name such as dunlin.example.com or *.example.com");
  }
  patterns_add(&settings->guard.hosts, name);
  return true;
}

static bool turn_down(void *flags_of_set, int index, const char *value, struct refusal *refusal) {
  (void)value;
  const struct flag *flag = (const struct flag *)flags_of_set + index;
  return refuse(refusal, "", "serve chooses only JVMs; put it in the viewer's URL, as /?%s%s",
                flag->name, flag->argument != NULL ? "=..." : "");
}

static struct flag_set refused(struct flag_set set) {
  return (struct flag_set){NULL, set.flags, turn_down, (void *)set.flags};
}

static enum status serve(struct arguments *arguments, const char *operand) {
  struct scope *served = &arguments->settings.served;
  enum status status = scope_set_path(served, operand);
  if (status != STATUS_DONE) return status;
  if (served->from.kind != MOMENT_UNSET || served->to.kind != MOMENT_UNSET) {
    return BAD_USAGE("serve takes no range; put it in the viewer's URL, as /?from=...&to=...");
  }
  struct stat file;
  if (*served->path == '\0' || (stat(served->path, &file) == 0 && !S_ISDIR(file.st_mode))) {
    return BAD_USAGE("serve follows a recording's folder, and '%s' is not a folder", served->path);
  }
  status = token_load(arguments->token_file, &arguments->settings.guard.token);
  return status == STATUS_DONE ? server_run(&arguments->settings) : status;
}

int command_serve(char **words) {
  struct arguments arguments = {.settings.address = {"127.0.0.1", DEFAULT_PORT}};
  const struct syntax syntax = {
      .command = "serve",
      .operands = "DIR [options]",
      .about =
          "Follows a recording's folder, and serves the live viewer at /, Prometheus metrics at\n"
          "/metrics and profiles at /debug/pprof/. An address other than loopback needs a token.",
      .examples =
          "  dunlin serve rec\n"
          "  dunlin serve /var/lib/dunlin --listen 0.0.0.0:3865 --token-file /etc/dunlin/token\n"
          "  dunlin serve rec --service shop --listen 9000\n",
      .sets = {{"Who can connect", flags, apply, &arguments},
               jvm_flags(&arguments.settings.served),
               refused(scope_flags(NULL)),
               refused(query_flags(NULL)),
               refused(span_flags(NULL))},
  };
  enum status status;
  char **operand = flags_parse(&syntax, words, &status);
  if (operand != NULL) status = serve(&arguments, *operand);
  scope_release(&arguments.settings.served);
  free(arguments.settings.guard.hosts.items);
  return status;
}
