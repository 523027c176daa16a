// `dunlin serve`
#include "tools/dunlin/commands.h"
#include "tools/dunlin/support/messages.h"

int command_serve(char **words) {
  (void)words;
  return FAIL("serve is not built yet");
}
