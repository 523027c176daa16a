// Starts a new generation of the dictionary, which keeps what is still in use.
#ifndef DUNLIN_AGENT_RECORDING_DICTIONARY_RENEWAL_H
#define DUNLIN_AGENT_RECORDING_DICTIONARY_RENEWAL_H

#include "agent/recording/dictionary.h"

// Forgets all but `kept`, whose ids it changes. They may fill a third of the memory, and the rest
// become ID_OVERFLOW. Gives how many contexts did.
size_t dictionary_renew(struct dictionary *dictionary, struct dictionary_ids *kept, size_t count);

#endif
