package harness;

import harness.Table.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.DoubleStream;

/** `dunlin report` over a made-up hour of a busy service, and over ten times as much. */
final class ReportBenchmark {
  private ReportBenchmark() {}

  static void run(Setup setup) throws IOException, InterruptedException {
    long seconds = setup.scaled(3600);
    Table.title("dunlin report over " + seconds + " s of a busy service, and over ten times that");
    Path once = record(setup, seconds);
    Path tenfold = record(setup, 10 * seconds);
    Rounds<Path, Child.Result> rounds = Rounds.interleave(setup.rounds(3), List.of(once, tenfold),
        recording -> Child.run(setup, setup.program("dunlin"), "report", recording.toString()));

    Table.row("time", rounds.series(once, Child.Result::seconds), Unit.SECONDS, seconds / 3600.0);
    Table.row("time, tenfold / once", rounds.ratio(tenfold, once, Child.Result::seconds),
        Unit.RATIO, 11); // linear, with a tenth to spare
    Table.row("peak memory", rounds.series(once, Child.Result::peakBytes), Unit.MEGABYTES);
    Table.row("peak memory, tenfold / once", rounds.ratio(tenfold, once, Child.Result::peakBytes),
        Unit.RATIO, 1.1); // flat, likewise
    double bytesPerHour = Folders.size(tenfold) * 360.0 / seconds;
    Table.row("disk an hour", new Series(DoubleStream.of(bytesPerHour)), Unit.MEGABYTES, 20e6);
  }

  static Path record(Setup setup, long seconds) throws IOException, InterruptedException {
    Path folder = setup.newFolder("recording-" + seconds + "s");
    Child.run(setup, setup.program("busy_service"), folder.toString(), Long.toString(seconds));
    return folder;
  }
}
