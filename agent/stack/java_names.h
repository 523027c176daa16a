// Turns the JVM's spelling of names into the profile's. A `java_name` is rewritten in place.
#ifndef DUNLIN_AGENT_STACK_JAVA_NAMES_H
#define DUNLIN_AGENT_STACK_JAVA_NAMES_H

#include <stddef.h>

#include "agent/profile/model.h"

// The longest name in a class file, with the brackets of the deepest array.
enum { JAVA_NAME_CAPACITY = 65535 + 2 * 255 + 2 };

struct java_name {
  size_t size;
  char bytes[JAVA_NAME_CAPACITY];
};

struct java_names {
  struct java_name holder, name, signature, file;
};

// Copies as much as fits.
void java_name_set(struct java_name *name, struct text text);

// Modified UTF-8 to UTF-8.
struct text java_name_as_text(struct java_name *name);

// The other way, into `out`, which needs half as much room again.
void java_spelling_of(const char *text, char *out);

// A class's name without the addresses and counters that differ from run to run.
struct text java_stable_class(struct text name);

// `int` for `I`. NULL for a letter that is no primitive type's.
const char *java_primitive(char letter);

// `java/util/Map$Entry` to `java.util.Map$Entry`, in its stable form.
struct text java_name_as_class(struct java_name *name);

// The same for a type signature: `[[I` to `int[][]`, `Ljava/lang/String;` to `java.lang.String`.
struct text java_name_as_type(struct java_name *name);

struct function java_names_as_function(struct java_names *names);

#endif
