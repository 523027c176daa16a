import java.lang.management.ManagementFactory;
import java.util.concurrent.Executor;

/** "run COUNT": defines, runs and drops classes. "define COUNT": many classes of 100 methods. */
public final class ClassChurn {
  private ClassChurn() {}

  public static void main(String[] args) throws Exception {
    int count = Integer.parseInt(args[1]);
    if (args[0].equals("run")) {
      for (int serial = 0; serial < count; serial++) {
        runOne(serial);
        if (serial % 10 == 9)
          System.gc();
      }
    } else {
      defineMany(count / 2);
      long halfway = Natives.mallocBytes();
      defineMany(count / 2);
      Work.fact("malloc.growth", Natives.mallocBytes() - halfway);
    }
    System.gc();
    Work.fact("unloaded", ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
  }

  // The caller tells whether the serial is even, so a frame that is given another's name shows.
  static void runOne(int serial) throws Exception {
    Executor victim = ClassMaker.executor("Victim" + serial, "work" + serial, 0);
    if (serial % 2 == 0) {
      even(victim);
    } else {
      odd(victim);
    }
  }

  private static void even(Executor victim) {
    for (int i = 0; i < 8000; i++) victim.execute(ClassChurn::step);
  }

  private static void odd(Executor victim) {
    for (int i = 0; i < 8000; i++) victim.execute(ClassChurn::step);
  }

  private static void step() {
    Work.sink = Work.spin(200);
    Work.escaped = new byte[100];
  }

  private static void defineMany(int count) throws Exception {
    for (int serial = 1; serial <= count; serial++) {
      ClassMaker.executor("Throwaway" + serial, "work", 97).execute(ClassChurn::step);
      if (serial % 1000 == 0)
        System.gc();
    }
    System.gc();
  }
}
