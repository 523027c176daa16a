#include "tools/dunlin/serve/follower.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct follower follower_create(const struct scope *served) {
  return (struct follower){served,
                           {.folder = served->path},
                           .metrics = metrics_create(served),
                           .scrapes = scrapes_create(served)};
}

void follower_release(struct follower *follower) {
  metrics_free(follower->metrics);
  scrapes_free(follower->scrapes);
  roster_release(&follower->roster);
  free(follower->fault.bytes);
}

static bool is_every_run_private(const struct roster *roster) {
  for (size_t i = 0; i < roster->count; i++) {
    const struct run_files *run = &roster->runs[i];
    if (access(last_file(run)->path, R_OK) == 0 || errno != EACCES) return false;
  }
  return roster->count > 0;
}

void follower_look(struct follower *follower) {
  struct roster *roster = &follower->roster;
  roster_refresh(roster);
  int error = roster->error == 0 && is_every_run_private(roster) ? EACCES : roster->error;
  if (error == ENOENT && !follower->was_missing) say("waiting for %s to appear", roster->folder);
  follower->was_missing = error == ENOENT;
  bool was_told = follower->fault.size > 0;
  follower->fault.size = 0;
  if (error == 0 || error == ENOENT) return;
  builder_format(&follower->fault, "cannot read %s: %s%s", roster->folder, strerror(error),
                 error == EACCES ? "; give the agent share=group, and run serve in its group" : "");
  const char *fault = builder_text(&follower->fault).bytes;
  if (!was_told) say("%s", fault);
}

bool follower_step(struct follower *follower) {
  if (follower->metrics_are_behind) {
    follower->metrics_are_behind = metrics_follow(follower->metrics, &follower->roster);
  }
  if (follower->scrapes_are_behind) {
    follower->scrapes_are_behind = scrapes_follow(follower->scrapes, &follower->roster);
  }
  return follower->metrics_are_behind || follower->scrapes_are_behind;
}
