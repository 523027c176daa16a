// Takes what the threads have captured, and retires the records of those that have ended.
// For the background thread, also between runs.
#ifndef DUNLIN_AGENT_COLLECTOR_H
#define DUNLIN_AGENT_COLLECTOR_H

void collector_attend_flagged(void);
void collector_attend_all(void);

#endif
