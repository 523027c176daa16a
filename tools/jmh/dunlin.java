import dunlin.jmh.DunlinProfiler;
import org.openjdk.jmh.profile.ProfilerException;

/** For {@code -prof dunlin}: JMH knows other people's profilers only by their class names. */
public final class dunlin extends DunlinProfiler {
  public dunlin(String options) throws ProfilerException {
    super(options);
  }
}
