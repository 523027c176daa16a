// Finds the jar's class dunlin.api.Agent, in any number of class loaders, and binds its native
// methods. It keeps no reference to a class, so each can still be unloaded.
//
// A class that starts after the agent calls its method `connect`, which the JVM finds in the
// agent's library by name. One that started before the agent was attached has to be searched for.
#ifndef DUNLIN_AGENT_API_BINDING_H
#define DUNLIN_AGENT_API_BINDING_H

#include "agent/source/source.h"

// Does the searching, once an agent that was attached begins to record.
extern const struct source api_source;

// For Agent_OnAttach, before any run.
void binding_note_attach(bool starts_a_run);

// On any Java thread, at any time. Gives the version of the binding.
jint binding_connect(JNIEnv *jni, jclass agent);

#endif
