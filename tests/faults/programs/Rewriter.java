import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;

/** A Java agent that changes a constant in a method, while that method is on the stack. */
public final class Rewriter {
  private static Instrumentation instrumentation;

  static final class Target {
    private Target() {}

    static void run(Work.Task task) throws Exception {
      task.run();
      Work.fact("version", Integer.parseInt("1001"));
    }
  }

  private Rewriter() {}

  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
    given.addTransformer(new ClassFileTransformer() {
      @Override
      public byte[] transform(
          ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (old == null)
          return null;
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        return text.replace("1001", "1002").getBytes(StandardCharsets.ISO_8859_1);
      }
    }, true);
  }

  static void rewriteWhileRunning(long nanos) throws Exception {
    Target.run(() -> {
      instrumentation.retransformClasses(Target.class);
      Work.repeat(nanos, () -> {
        Work.escaped = new byte[16384];
        Work.sink = Work.spin(20_000);
      });
    });
    Target.run(() -> {});
  }
}
