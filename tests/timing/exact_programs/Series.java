import java.util.Arrays;

/** Runs programs in turn. Each argument is a main class with its arguments, and names a thread. */
public final class Series {
  private Series() {}

  public static void main(String[] programs) throws InterruptedException {
    for (String program : programs) Work.start(program, () -> run(program.split(" "))).join();
  }

  private static void run(String[] words) throws ReflectiveOperationException {
    Object arguments = Arrays.copyOfRange(words, 1, words.length);
    Class.forName(words[0]).getMethod("main", String[].class).invoke(null, arguments);
  }
}
