import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/** Also a Java agent. Retransforms a class every 20 ms while a thread runs its methods. */
public final class Retransform {
  private static Instrumentation instrumentation;

  static final class Target {
    private Target() {}

    static void outer() {
      for (int i = 0; i < 100; i++) inner();
    }

    static void inner() {
      Work.sink = Work.spin(500);
    }
  }

  private Retransform() {}

  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
    given.addTransformer(new ClassFileTransformer() {
      @Override
      public byte[] transform(
          ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        return old == null ? null : bytes.clone();
      }
    }, true);
  }

  public static void main(String[] args) throws Exception {
    long nanos = Long.parseLong(args[0]) * Work.MILLISECOND;
    Target.outer(); // so that linking the class does not race with retransforming it
    Thread worker = Work.startClocked("worker", () -> Work.repeat(nanos, Target::outer));
    int rounds = 0;
    for (; worker.isAlive(); rounds++) {
      instrumentation.retransformClasses(Target.class);
      Thread.sleep(20);
    }
    Work.fact("retransformed", rounds);
  }
}
