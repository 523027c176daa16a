import java.io.File;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import shop.Cart;

/** Another bytecode agent. It changes a text in Cart, whenever the JVM shows it that class. */
public final class Rival implements ClassFileTransformer {
  private static Instrumentation instrumentation;
  private static volatile byte[] original;
  private static volatile boolean sawProbes;

  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
    given.addTransformer(new Rival(), true);
  }

  public static void agentmain(String options, Instrumentation given) {
    premain(options, given);
  }

  /** For this JVM's own pid. */
  static void attachTo(int pid) throws Exception {
    URL toolsOfJdk8 = new File(System.getProperty("java.home"), "../lib/tools.jar").toURI().toURL();
    Class<?> machine = new URLClassLoader(new URL[] {toolsOfJdk8})
                           .loadClass("com.sun.tools.attach.VirtualMachine");
    Object self = machine.getMethod("attach", String.class).invoke(null, Integer.toString(pid));
    String jar = System.getProperty("java.class.path").split(":")[0];
    machine.getMethod("loadAgent", String.class).invoke(self, jar);
  }

  /** Tells whether the class came to this agent with probes in it. */
  static boolean retransform() throws Exception {
    instrumentation.retransformClasses(Cart.class);
    return sawProbes;
  }

  /** As a debugger does, with the first version that it saw. */
  static void redefine() throws Exception {
    instrumentation.redefineClasses(new ClassDefinition(Cart.class, original));
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (!"shop/Cart".equals(name))
      return null;
    if (original == null)
      original = bytes.clone();
    String file = new String(bytes, StandardCharsets.ISO_8859_1);
    sawProbes = file.contains("DunlinProbes");
    return file.replace("vanilla", "caramel").getBytes(StandardCharsets.ISO_8859_1);
  }
}
