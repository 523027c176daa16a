/** "CLASS FAULT ROUNDS": builds objects, and fails where no handler may stand. */
public final class Constructors {
  enum UntimedFault { NOTHING, ARGUMENT, PARENT, BODY }

  static final RuntimeException FAILURE = new IllegalStateException();

  static class Parent {
    Parent(UntimedFault fault) {
      failUntimed(fault == UntimedFault.PARENT);
    }
  }

  static class Child extends Parent {
    Child(UntimedFault fault) {
      super(argument(fault));
      failUntimed(fault == UntimedFault.BODY);
      body();
    }
  }

  static final class Chain extends Child {
    Chain(UntimedFault fault, int links) {
      this(fault, links > 0 ? "some" : "none");
    }

    Chain(UntimedFault fault, String links) {
      super(fault);
    }
  }

  abstract static class UntimedParent {
    UntimedParent(UntimedFault fault) {
      hook();
      failUntimed(fault == UntimedFault.PARENT);
      hook();
    }

    abstract void hook();
  }

  static final class Orphan extends UntimedParent {
    Orphan(UntimedFault fault) {
      super(fault);
      body();
    }

    @Override
    void hook() {}
  }

  private Constructors() {}

  public static void main(String[] args) {
    UntimedFault fault = UntimedFault.valueOf(args[1]);
    for (int round = Integer.parseInt(args[2]); round > 0; round--) {
      catches(args[0], fault);
      catchesUntimed(args[0], fault);
      returnsAtOnce(args[0], fault);
      later();
    }
  }

  static void catches(String type, UntimedFault fault) {
    try {
      buildUntimed(type, fault);
    } catch (IllegalStateException expected) {
      later();
    }
  }

  static void returnsAtOnce(String type, UntimedFault fault) {
    catchesUntimed(type, fault);
  }

  static void catchesUntimed(String type, UntimedFault fault) {
    try {
      buildUntimed(type, fault);
    } catch (IllegalStateException expected) {
      Work.escaped = expected;
    }
  }

  static void buildUntimed(String type, UntimedFault fault) {
    Work.escaped = type.equals("Chain") ? new Chain(fault, 1) : new Orphan(fault);
  }

  static void failUntimed(boolean fails) {
    if (fails)
      throw FAILURE;
  }

  static UntimedFault argument(UntimedFault fault) {
    failUntimed(fault == UntimedFault.ARGUMENT);
    return fault;
  }

  static void body() {}

  static void later() {}
}
