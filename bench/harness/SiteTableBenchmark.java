package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** A hit in the RCU site table against one in a move-to-front table under a mutex. */
final class SiteTableBenchmark {
  private SiteTableBenchmark() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    Table.title("A site-table hit, with two threads");
    for (int frames : List.of(4, 32, 100)) {
      Rounds<String, Double> rounds = Rounds.interleave(
          setup.rounds(5), List.of("rcu", "mutex"), table -> secondsPerHit(setup, table, frames));
      String label = frames + " frames, ";
      Table.row(label + "Dunlin", rounds.series("rcu", time -> time), Unit.NANOSECONDS);
      Table.row(label + "mutex", rounds.series("mutex", time -> time), Unit.NANOSECONDS);
      Table.row(
          label + "Dunlin / mutex", rounds.ratio("rcu", "mutex", time -> time), Unit.RATIO, 0.25);
    }
  }

  private static double secondsPerHit(Setup setup, String table, int frames)
      throws IOException, InterruptedException {
    Child.Result result = Child.run(setup, setup.program("site_hit"), table,
        Integer.toString(frames), Long.toString(setup.scaled(2_000_000)));
    return Double.parseDouble(Files.readString(result.output())) / 1e9;
  }
}
