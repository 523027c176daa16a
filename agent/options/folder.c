// Turns the `out` option into a path.
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "agent/options/options.h"

static bool append(char folder[PATH_MAX], const char *piece) {
  size_t used = strlen(folder);
  return used + (size_t)snprintf(folder + used, PATH_MAX - used, "%s", piece) < PATH_MAX;
}

// A slash in a host's name must not add a folder.
static const char *host_name(struct utsname *system) {
  if (uname(system) != 0) return "unknown";
  for (char *slash; (slash = strchr(system->nodename, '/')) != NULL;) *slash = '_';
  return system->nodename;
}

bool options_folder(const struct options *options, char folder[PATH_MAX]) {
  const char *at = options->out;
  folder[0] = '\0';
  if (*at != '/') {
    if (getcwd(folder, PATH_MAX) == NULL) return false;
    if (strcmp(folder, "/") != 0 && !append(folder, "/")) return false;
    if (strncmp(at, "./", 2) == 0) at += 2;
  }
  struct utsname system;
  char pid[sizeof "-2147483648"];
  (void)snprintf(pid, sizeof pid, "%d", (int)getpid());
  for (; *at != '\0'; at++) {
    const char literal[] = {*at, '\0'};
    const char *piece = literal;
    if (at[0] == '%' && (at[1] == 'p' || at[1] == 'h' || at[1] == '%')) {
      at++;
      if (*at == 'p') piece = pid;
      if (*at == 'h') piece = host_name(&system);
    }
    if (!append(folder, piece)) return false;
  }
  return true;
}
