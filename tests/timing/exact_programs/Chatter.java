/** Calls an empty method as often as its argument says, so that most of the time is the probes'. */
public final class Chatter {
  static final Bracket CHATTERS = Bracket.wall("chatters");

  private Chatter() {}

  public static void main(String[] args) {
    int calls = Integer.parseInt(args[0]);
    long start = CHATTERS.now();
    chatters(calls);
    CHATTERS.outsideSince(start);
    CHATTERS.print();
  }

  static void chatters(int calls) {
    long start = CHATTERS.now();
    for (int i = 0; i < calls; i++) word();
    CHATTERS.insideSince(start);
  }

  static void word() {}
}
