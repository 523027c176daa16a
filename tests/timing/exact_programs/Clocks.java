/** One method sleeps and one computes. Their caller does both. */
public final class Clocks {
  /** Both clocks of one method. */
  static final class UntimedWatch {
    final Bracket wall, cpu;

    UntimedWatch(String name) {
      wall = Bracket.wall(name);
      cpu = new Bracket(name + ".cpu", Natives::threadCpuNanos);
    }

    void inside(long sleepMillis, long burnMillis) throws InterruptedException {
      long start = wall.now();
      long cpuStart = cpu.now();
      Thread.sleep(sleepMillis);
      Work.burn(burnMillis * Work.MILLISECOND);
      cpu.insideSince(cpuStart);
      wall.insideSince(start);
    }

    void around(Work.Task call) throws Exception {
      long start = wall.now();
      long cpuStart = cpu.now();
      call.run();
      cpu.outsideSince(cpuStart);
      wall.outsideSince(start);
    }

    void print() {
      wall.print();
      cpu.print();
    }
  }

  static final UntimedWatch SLEEPS = new UntimedWatch("sleeps");
  static final UntimedWatch SPINS = new UntimedWatch("spins");
  static final UntimedWatch CALLER = new UntimedWatch("caller");

  private Clocks() {}

  public static void main(String[] args) throws Exception {
    Work.burn(Work.MILLISECOND);
    Work.Task sleeps = Clocks::sleeps;
    Work.Task spins = Clocks::spins;
    Work.Task caller = () -> caller(sleeps, spins);
    for (int i = 0; i < 5; i++) CALLER.around(caller);
    SLEEPS.print();
    SPINS.print();
    CALLER.print();
  }

  static void caller(Work.Task sleeps, Work.Task spins) throws Exception {
    SLEEPS.around(sleeps);
    CALLER.inside(5, 5);
    SPINS.around(spins);
  }

  static void sleeps() throws InterruptedException {
    SLEEPS.inside(20, 0);
  }

  static void spins() throws InterruptedException {
    SPINS.inside(0, 15);
  }
}
