import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;

/**
 * Calls each `public static int NAME(int)` of the sample classes with -1 to 3. Lines that start
 * with
 * `>` tell how it behaved, and `log` what the probes saw. Arguments: CLASS or CLASS:VERSION.
 */
public final class Runner {
  private static final StringBuilder OUT = new StringBuilder();
  private static int calls, unbalanced;

  private static String describe(Throwable thrown) {
    StringBuilder text = new StringBuilder(thrown.getClass().getName());
    if (thrown instanceof StackOverflowError)
      return text.toString();
    // A cast's message names the loader by its address.
    text.append(": ").append(thrown instanceof ClassCastException ? "" : thrown.getMessage());
    for (StackTraceElement frame : thrown.getStackTrace()) {
      if (frame.getClassName().startsWith("sample."))
        text.append(" at ").append(frame.getMethodName()).append(':').append(frame.getLineNumber());
    }
    return text.toString();
  }

  private static void call(String name, Method method, int argument) throws IllegalAccessException {
    DunlinProbes.logged = 0;
    String result;
    try {
      result = method.invoke(null, argument).toString();
    } catch (InvocationTargetException wrapper) {
      result = describe(wrapper.getCause());
    }
    String call = name + "." + method.getName() + "(" + argument + ") ";
    OUT.append("> ").append(call).append(result).append("\nlog ").append(call);
    OUT.append(DunlinProbes.log, 0, DunlinProbes.logged).append('\n');
    calls++;
    if (DunlinProbes.depth != 0)
      unbalanced++;
  }

  public static void main(String[] arguments) throws ReflectiveOperationException {
    DunlinProbes.log = new char[100];
    DunlinProbes.failing = System.getProperty("failing", " ").charAt(0);
    DunlinProbes.watched = Thread.currentThread();
    for (String argument : arguments) {
      String[] parts = (argument + ":0").split(":");
      Samples loader = new Samples(Integer.parseInt(parts[1]));
      Method[] methods = Class.forName("sample." + parts[0], true, loader).getDeclaredMethods();
      Arrays.sort(methods, new Comparator<Method>() {
        @Override
        public int compare(Method a, Method b) {
          return a.getName().compareTo(b.getName());
        }
      });
      for (Method method : methods) {
        if (Modifier.isPublic(method.getModifiers()) && method.getParameterCount() == 1)
          for (int n = -1; n <= 3; n++) call(argument, method, n);
      }
    }
    System.out.println(OUT + "calls " + calls + "\nunbalanced " + unbalanced);
    System.out.println("entries " + DunlinProbes.entries + "\nexits " + DunlinProbes.exits);
    System.out.println("repairs " + DunlinProbes.repairs + "\nstrays " + DunlinProbes.strayTokens);
    System.out.println("last_id " + DunlinProbes.lastId);
  }
}
