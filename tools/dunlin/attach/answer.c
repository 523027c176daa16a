#include "tools/dunlin/attach/answer.h"

#include <stdbool.h>
#include <string.h>

// The first line is the command's result. Then comes the agent's: `0` in JDK 8 and `return code: 0`
// later. From JDK 21 on, the first line is 0 even when the library did not load.
const char *answer_complaint(const char *answer) {
  const char *rest = answer + strcspn(answer, "\n");
  if (*rest == '\n') rest++;
  static const char heading[] = "return code: ";
  const char *code = strncmp(rest, heading, strlen(heading)) == 0 ? rest + strlen(heading) : rest;
  bool loaded = strncmp(answer, "0\n", 2) == 0 && code[0] == '0' && strchr("\n", code[1]) != NULL;
  return loaded ? NULL : rest;
}
