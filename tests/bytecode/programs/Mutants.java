import java.util.Random;

/**
 * Changes sample classes at random. One that the JVM still accepts must be accepted with probes
 * too. None is run. Arguments: how many, then the classes.
 */
public final class Mutants {
  private static Throwable objection(String name, byte[] bytes) {
    try {
      new Samples(0).define(name, bytes).getDeclaredConstructors();
      return null;
    } catch (LinkageError | RuntimeException error) {
      return error;
    }
  }

  public static void main(String[] arguments) {
    Random random = new Random(1);
    int valid = 0, broken = 0;
    for (int i = 1; i < arguments.length; i++) {
      String name = "sample." + arguments[i];
      byte[] bytes = new Samples(0).bytesOf(name);
      for (int round = Integer.parseInt(arguments[0]); round > 0; round--) {
        // The first half is mostly constants. Valid changes add up, to stray far from the start.
        byte[] mutant = bytes.clone();
        int at = bytes.length / 2 + random.nextInt(bytes.length / 2);
        mutant[at] += (byte) (random.nextBoolean() ? random.nextInt(256) : random.nextInt(9) - 4);
        if (objection(null, mutant) != null)
          continue;
        valid++;
        Throwable error = objection(name, mutant);
        if (error == null)
          bytes = mutant;
        else if (++broken <= 5)
          System.out.println(name + ", round " + round + ": " + error);
      }
    }
    System.out.println("valid " + valid + "\nbroken " + broken);
  }
}
