// Follows the folder and sends its windows, one at a time and the oldest first.
#ifndef DUNLIN_TOOLS_DUNLIN_PUSH_PUSHER_H
#define DUNLIN_TOOLS_DUNLIN_PUSH_PUSHER_H

#include "tools/dunlin/push/plan.h"

enum status pusher_run(struct push_plan *plan);

#endif
