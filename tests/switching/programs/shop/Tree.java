package shop;

/** Each root calls two branches, and each branch a leaf. The second leaf throws. */
public final class Tree {
  private static final RuntimeException FALL = new RuntimeException();

  private Tree() {}

  public static void root(Runnable inLeaf) {
    branch(inLeaf, false);
    try {
      branch(inLeaf, true);
    } catch (RuntimeException expected) {
      if (expected != FALL)
        throw expected;
    }
  }

  private static void branch(Runnable inLeaf, boolean falls) {
    leaf(inLeaf, falls);
  }

  private static void leaf(Runnable inLeaf, boolean falls) {
    inLeaf.run();
    if (falls)
      throw FALL;
  }
}
