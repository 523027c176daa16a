// What a recording holds, costs and has lost. The text is written from the JSON, so they agree.
#ifndef DUNLIN_TOOLS_DUNLIN_INFO_INFO_H
#define DUNLIN_TOOLS_DUNLIN_INFO_INFO_H

#include <stdio.h>

#include "tools/dunlin/query/recording.h"

// `*info` is the object that docs/commands.md describes. Release it whatever the result.
enum status info_collect(struct recording *recording, json_t **info);

void info_write_text(FILE *out, json_t *info);

#endif
