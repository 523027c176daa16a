// `dunlin push`
#include "tools/dunlin/commands.h"
#include "tools/dunlin/support/messages.h"

int command_push(char **words) {
  (void)words;
  return FAIL("push is not built yet");
}
