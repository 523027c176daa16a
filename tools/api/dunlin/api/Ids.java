package dunlin.api;

/**
 * Remembers the agent's ids of names and labels, which hold as long as the process. This class is
 * loaded only once there is an agent.
 *
 * <p>Threads share the tables without a lock. An entry never changes, and one that is lost in a
 * race is asked for again. Nothing is evicted, and nothing past the agent's limits is kept, so a
 * flood of names neither grows a table nor slows the names before it.
 */
final class Ids {
  private static final int LONGEST_KEPT = 128;
  private static final int MOST_PROBES = 16;

  // Twice the agent's limits.
  private static final Entry[] SPANS = new Entry[2048];
  private static final Entry[] COUNTERS = new Entry[2048];
  private static final Entry[] LABELS = new Entry[8192];

  private static final class Entry {
    final int hash;
    final String name;
    final String value; // empty but for a label
    final int id;

    Entry(int hash, String name, String value, int id) {
      this.hash = hash;
      this.name = name;
      this.value = value;
      this.id = id;
    }
  }

  private Ids() {}

  static int ofSpan(String name) {
    return find(SPANS, orDefault(name), "");
  }

  static int ofCounter(String name) {
    return find(COUNTERS, orDefault(name), "");
  }

  static int ofLabel(String key, String value) {
    return find(LABELS, key, value);
  }

  private static String orDefault(String name) {
    return name == null || name.isEmpty() ? "(no name)" : name;
  }

  private static int find(Entry[] table, String name, String value) {
    if (name.length() > LONGEST_KEPT || value.length() > LONGEST_KEPT)
      return ask(table, name, value);
    int hash = (value.isEmpty() ? name.hashCode() : 31 * name.hashCode() + value.hashCode());
    Entry first = table[place(table, hash, 0)];
    // Constants come this way, which must stay small enough for the JIT to inline.
    if (first != null && first.name == name && first.value == value)
      return first.id;
    return search(table, hash, name, value);
  }

  private static int place(Entry[] table, int hash, int probe) {
    return ((hash * 0x9E3779B9 >>> 16) + probe) & (table.length - 1);
  }

  private static int search(Entry[] table, int hash, String name, String value) {
    for (int probe = 0; probe < MOST_PROBES; probe++) {
      int place = place(table, hash, probe);
      Entry entry = table[place];
      if (entry == null) {
        int id = ask(table, name, value);
        if (id != Agent.OVERFLOW)
          table[place] = new Entry(hash, name, value, id);
        return id;
      }
      if (entry.hash == hash && entry.name.equals(name) && entry.value.equals(value))
        return entry.id;
    }
    return ask(table, name, value);
  }

  private static int ask(Entry[] table, String name, String value) {
    if (table == LABELS)
      return Agent.labelId(name, value);
    return table == SPANS ? Agent.spanId(name) : Agent.counterId(name);
  }
}
