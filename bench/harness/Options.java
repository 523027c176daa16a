package harness;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;

/** The command line. */
record Options(List<String> names, OptionalInt rounds, double scale, int jdk, String agent,
    boolean keep, boolean help) {
  private static final int USUAL_JDK = 25;
  static final String USAGE = String.join("\n", "Usage: tools/dev bench [OPTION...] [NAME...]", "",
      "  --rounds N       rounds of each benchmark, in place of its own number",
      "  --scale FACTOR   multiplies durations and amounts of work; 0.1 is a quick try",
      "  --jdk 21|25      the JDK that runs the workloads; 25 by default",
      "  --agent OPTIONS  more options for Dunlin, such as engine=timer",
      "  --keep           keeps each run's recording and output", "");

  /** Throws IllegalArgumentException, with a message for the user. */
  static Options parse(List<String> args, Collection<String> known, Collection<String> onlyByName) {
    List<String> names = new ArrayList<>();
    OptionalInt rounds = OptionalInt.empty();
    double scale = 1;
    int jdk = USUAL_JDK;
    String agent = "";
    boolean keep = false;
    boolean help = false;
    for (Iterator<String> rest = args.iterator(); rest.hasNext();) {
      String arg = rest.next();
      if (known.contains(arg)) {
        names.add(arg);
      } else if (arg.equals("--rounds")) {
        rounds = OptionalInt.of(Integer.parseInt(value(arg, rest, "[1-9]\\d{0,5}", "a count")));
      } else if (arg.equals("--scale")) {
        scale = Double.parseDouble(value(arg, rest, "(?=.*[1-9])\\d*\\.?\\d+", "a number above 0"));
      } else if (arg.equals("--jdk")) {
        jdk = Integer.parseInt(value(arg, rest, "21|25", "21 or 25"));
      } else if (arg.equals("--agent")) {
        agent = value(arg, rest, ".+", "agent options");
      } else if (arg.equals("--keep")) {
        keep = true;
      } else if (arg.equals("--help") || arg.equals("-h")) {
        help = true;
      } else {
        throw new IllegalArgumentException("unknown benchmark or option '" + arg + "'");
      }
    }
    if (names.isEmpty())
      known.stream().filter(name -> !onlyByName.contains(name)).forEach(names::add);
    return new Options(names, rounds, scale, jdk, agent, keep, help);
  }

  /** Whether the figures are those that the docs describe. */
  boolean areUsual() {
    return rounds.isEmpty() && scale == 1 && jdk == USUAL_JDK && agent.isEmpty();
  }

  private static String value(String option, Iterator<String> rest, String pattern, String what) {
    String value = rest.hasNext() ? rest.next() : "";
    if (!value.matches(pattern))
      throw new IllegalArgumentException(option + " takes " + what);
    return value;
  }
}
