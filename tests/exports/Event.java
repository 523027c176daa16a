import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What a reader made of one event. `detail` is its state, its class, or what else it names. */
record Event(String type, long startNs, long amount, long samples, String thread, long tid,
    String detail, boolean truncated, String frames) {
  private static final int MOST_FRAMES_SHOWN = 200;

  static String frame(String type, String method, String descriptor, int line, String kind) {
    String asInJmc = kind.replace("C++", "CPP").toUpperCase(Locale.ROOT);
    return type + "." + method + descriptor + ":" + line + " " + asInJmc;
  }

  static <F> String stack(List<? extends F> frames, Function<F, String> spelling) {
    if (frames.size() > MOST_FRAMES_SHOWN)
      return frames.size() + " frames";
    return frames.stream().map(spelling).collect(Collectors.joining("\t"));
  }

  /** Tabs lie between the fields, and between the frames, which start at the leaf. */
  String line() {
    return String.join("\t", type, Long.toString(startNs), Long.toString(amount),
        Long.toString(samples), thread, Long.toString(tid), detail, Boolean.toString(truncated),
        frames);
  }
}
