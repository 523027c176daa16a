import java.net.URL;
import java.net.URLClassLoader;

/** Loads itself in 100 loaders, and in each runs two lambdas, one for three times as long. */
public final class Lambdas implements Runnable {
  public static void main(String[] args) throws Exception {
    URL[] jar = {Lambdas.class.getProtectionDomain().getCodeSource().getLocation()};
    for (int i = 0; i < 100; i++) {
      try (URLClassLoader loader = new URLClassLoader(jar, null)) {
        ((Runnable) loader.loadClass("Lambdas").getConstructor().newInstance()).run();
      }
    }
  }

  @Override
  public void run() {
    Runnable longer = () -> Work.burn(3 * Work.MILLISECOND);
    Runnable shorter = () -> Work.burn(Work.MILLISECOND);
    longer.run();
    shorter.run();
  }
}
