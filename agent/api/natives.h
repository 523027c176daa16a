// The native methods of the jar's class dunlin.api.Agent. They may be called from any Java thread
// at any time, with or without a run.
//
// Any jar meets any agent, so a released method keeps its name, signature and meaning. New ones
// come with a new version, and the jar calls them only if the agent has given it that version.
#ifndef DUNLIN_AGENT_API_NATIVES_H
#define DUNLIN_AGENT_API_NATIVES_H

#include <jni.h>

enum { API_VERSION = 1 };

struct api_native {
  jint since;  // the version that brought it; 0 ends the list
  JNINativeMethod method;
};

extern const struct api_native API_NATIVES[];

#endif
