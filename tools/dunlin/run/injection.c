#include "tools/dunlin/run/injection.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/dunlin/query/pattern.h"
#include "tools/dunlin/support/memory.h"

enum { LONGEST_FOR_JDK_8 = 1023 };

static const char variable[] = "JAVA_TOOL_OPTIONS";

// Bazel's runfiles are links into its output tree, so the real executable lies there too.
enum status find_agent(char agent[PATH_MAX]) {
  char executable[PATH_MAX];
  if (realpath("/proc/self/exe", executable) == NULL) {
    return FAIL("cannot find the agent, because /proc/self/exe is unreadable: %s", strerror(errno));
  }
  bool built_here = pattern_matches("*/bin/tools/dunlin/dunlin", text_of(executable));
  *strrchr(executable, '/') = '\0';
  struct builder place = {0};
  builder_format(&place, "%s/%s/libdunlin.so", executable, built_here ? "../../agent" : "../lib");
  enum status status = STATUS_DONE;
  if (realpath(builder_text(&place).bytes, agent) == NULL || access(agent, R_OK) != 0) {
    status = FAIL("cannot read the agent at %s: %s%s", place.bytes, strerror(errno),
                  built_here ? "; build //agent:libdunlin.so" : "");
  } else if (strchr(agent, '=') != NULL) {
    status = FAIL("the JVM cannot load %s, whose path holds '='; install Dunlin elsewhere", agent);
  }
  free(place.bytes);
  return status;
}

// The JVM splits the variable at spaces. It joins quoted pieces as a shell does, but has no
// escapes.
static void add_quoted(struct builder *list, const char *word) {
  if (strpbrk(word, " \t\n\v\f\r'\"") == NULL) {
    builder_add_string(list, word);
    return;
  }
  builder_add_string(list, "\"");
  for (const char *at = word; *at != '\0'; at++) {
    builder_add(list, *at == '"' ? text_of("\"'\"'\"") : (struct text){at, 1});
  }
  builder_add_string(list, "\"");
}

enum status add_agent_flag(struct builder *flags, const char *option_list) {
  char agent[PATH_MAX];
  if (find_agent(agent) != STATUS_DONE) return STATUS_FAILED;
  struct builder argument = {0};
  builder_format(&argument, "-agentpath:%s=%s", agent, option_list);
  add_quoted(flags, builder_text(&argument).bytes);
  free(argument.bytes);
  return STATUS_DONE;
}

void inject_flags(const char *flags) {
  struct builder list = {0};
  const char *existing = getenv(variable);
  if (existing != NULL && *existing != '\0') builder_format(&list, "%s ", existing);
  builder_add_string(&list, flags);
  if (setenv(variable, builder_text(&list).bytes, 1) != 0) out_of_memory();
  if (list.size > LONGEST_FOR_JDK_8) {
    say("%s now has %zu bytes; JDK 8 ignores all of it when it has more than %d", variable,
        list.size, LONGEST_FOR_JDK_8);
  }
  free(list.bytes);
}

enum status inject_agent(const char *option_list) {
  struct builder flag = {0};
  enum status status = add_agent_flag(&flag, option_list);
  if (status == STATUS_DONE) inject_flags(builder_text(&flag).bytes);
  free(flag.bytes);
  return status;
}
