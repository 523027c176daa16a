package workloads;

/** Starts and exits. */
public final class Empty {
  private Empty() {}

  public static void main(String[] args) {}
}
