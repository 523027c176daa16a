// The agent and the libraries that it needs, and a private copy of them for a JVM that cannot read
// ours.
#ifndef DUNLIN_TOOLS_DUNLIN_ATTACH_LIBRARIES_H
#define DUNLIN_TOOLS_DUNLIN_ATTACH_LIBRARIES_H

#include "tools/dunlin/live/process.h"
#include "tools/dunlin/support/messages.h"

enum { MAX_LIBRARIES = 16 };

// Start from zero.
struct libraries {
  struct library {
    const char *name;  // by which the loader looks for it
    void *handle;
    const char *path;
  } items[MAX_LIBRARIES];  // the agent first
  size_t count;

  char agent[PATH_MAX];  // for the JVM to load
  bool is_copied;
  int copy_parent;
  char copy_name[32];
};

// Fails unless the file is Dunlin's agent, and loads here.
enum status libraries_find(struct libraries *libraries, const char *agent);

// Sets `agent`, making the copy if need be.
enum status libraries_offer(struct libraries *libraries, const struct process *process);

// Removes the copy. What the JVM has loaded stays loaded.
void libraries_release(struct libraries *libraries, const struct process *process);

#endif
