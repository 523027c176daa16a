// What rewritten methods call. The class is in java.lang because every loader and every module can
// see that package. All its methods are public and static.
#ifndef DUNLIN_AGENT_BYTECODE_PROBE_CLASS_H
#define DUNLIN_AGENT_BYTECODE_PROBE_CLASS_H

#define PROBE_CLASS "java/lang/DunlinProbes"

// A method's id goes into its code as two `sipush`es, high part first. In the constant pool, which
// the JVM merges at each retransformation and never shrinks, ids would pile up.
enum { PROBE_ID_PART_BITS = 15, PROBE_ID_BITS = 2 * PROBE_ID_PART_BITS };

// First thing in a method, outside all handlers. The method keeps the result, its token, in a new
// local variable, and passes it to each other probe.
#define PROBE_ENTER "enter"
#define PROBE_ENTER_DESCRIPTOR "(II)J"
#define PROBE_TOKEN_DESCRIPTOR "(J)V"

// Before each return.
#define PROBE_EXIT "exit"

// In a handler of last resort, which then throws the exception again.
#define PROBE_THROWN "thrown"

// Just before a constructor's `super(…)` or `this(…)`, which no handler may cover. Not for
// Object's.
#define PROBE_DELEGATING "delegating"

// Just after such a call, and where one of the method's own handlers has caught an exception
// and does more than throw it again.
#define PROBE_RESUMED "resumed"

// The one probe of PROBES_OF_CONSTRUCTION, which is given the new object.
#define COUNTER_CLASS "java/lang/DunlinCounters"
#define COUNTER_CREATED "created"
#define COUNTER_CREATED_DESCRIPTOR "(Ljava/lang/Throwable;)V"

// The probes of PROBES_OF_WAITING. The first is given `this`, and the first parameter if that is a
// reference, or else null. The second is given the first's token. If it cannot be called, the token
// is left in the static field instead.
#define LOCK_CLASS "java/lang/DunlinLocks"
#define LOCK_BEGIN "begin"
#define LOCK_BEGIN_DESCRIPTOR "(Ljava/lang/Object;Ljava/lang/Object;)J"
#define LOCK_END "end"
#define LOCK_ABANDONED "abandoned"

#endif
