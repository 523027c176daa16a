// Lists the chosen methods that threads are in when timing begins. Those calls go on in their old
// code, and are not counted.
#ifndef DUNLIN_AGENT_TIMING_IN_FLIGHT_H
#define DUNLIN_AGENT_TIMING_IN_FLIGHT_H

#include <jni.h>

// For the switcher's thread. Stops the JVM briefly for each few threads, up to a limit.
void in_flight_list(JNIEnv *jni);

#endif
