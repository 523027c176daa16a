// What the command can ask of the agent.
#ifndef DUNLIN_AGENT_CONTROL_REQUEST_H
#define DUNLIN_AGENT_CONTROL_REQUEST_H

#include <stdint.h>

enum request_verb {
  REQUEST_STATUS = 1,
  REQUEST_SET = 2,  // starts a recording if there is none
  REQUEST_STOP = 3,
  // For `dunlin overhead`: each takes a reading, and then lets sampling run, or pauses it. The
  // options are the patterns of the spans that count as progress. See agent/trial.h.
  REQUEST_TRIAL_ON = 4,
  REQUEST_TRIAL_OFF = 5,
  REQUEST_LAST = REQUEST_TRIAL_OFF,
};

enum { REQUEST_OPTIONS_SIZE = 1 << 15 };

struct request {
  enum request_verb verb;
  uint64_t duration_ns;                // for REQUEST_SET; 0: until further notice
  char options[REQUEST_OPTIONS_SIZE];  // ends with NUL
};

#endif
