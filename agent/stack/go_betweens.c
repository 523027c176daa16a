#include "agent/stack/go_betweens.h"

bool is_go_between(struct text holder, struct text name) {
  static const char *const methods[][2] = {
      {"java.lang.Object", "clone"},
      {"java.lang.Class", "newInstance"},
      {"java.lang.reflect.Array", ""},
      {"java.lang.reflect.Constructor", "newInstance"},
      {"java.lang.reflect.ReflectAccess", "newInstance"},
      {"java.lang.invoke.DirectMethodHandle", ""},
      {"java.lang.invoke.DelegatingMethodHandle", ""},
      {"java.lang.invoke.Invokers", ""},
      {"java.lang.invoke.LambdaForm$", ""},
      {"jdk.internal.reflect.", "newInstance"},
      {"jdk.internal.reflect.", "invokeImpl"},
      {"jdk.internal.misc.Unsafe", "allocateInstance"},
      {"sun.reflect.", "newInstance"},
      {"sun.misc.Unsafe", "allocateInstance"},
      {"", "get$Lambda"},
  };
  for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
    if (text_starts_with(holder, methods[i][0]) && text_starts_with(name, methods[i][1])) {
      return true;
    }
  }
  return false;
}
