import java.io.IOException;
import java.util.Random;

/** "WALKS DEPTH": takes random ways down through four methods, and counts each method's calls. */
public final class Maze {
  private static final String[] NAMES = {"north", "east", "south", "west"};

  private final long[] calls = new long[NAMES.length];
  private final Random random = new Random(1);

  private Maze() {}

  public static void main(String[] args) throws IOException {
    Maze maze = new Maze();
    for (int i = Integer.parseInt(args[0]); i > 0; i--) maze.stepUntimed(Integer.parseInt(args[1]));
    for (int i = 0; i < NAMES.length; i++) Work.fact(NAMES[i], maze.calls[i]);
    Work.fact("resident", Work.residentBytes());
    later();
  }

  private void stepUntimed(int left) {
    if (left == 0)
      return;
    int way = random.nextInt(NAMES.length);
    calls[way]++;
    if (way == 0) {
      north(left - 1);
    } else if (way == 1) {
      east(left - 1);
    } else if (way == 2) {
      south(left - 1);
    } else {
      west(left - 1);
    }
  }

  void north(int left) {
    stepUntimed(left);
  }

  void east(int left) {
    stepUntimed(left);
  }

  void south(int left) {
    stepUntimed(left);
  }

  void west(int left) {
    stepUntimed(left);
  }

  static void later() {}
}
