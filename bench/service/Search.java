package service;

import workloads.Steps;

/** Starts Lucene, whose classes then load below this main method and not below the launcher. */
public final class Search {
  private Search() {}

  public static void main(String[] args) throws Exception {
    try (Catalogue catalogue = new Catalogue()) {
      Steps.repeat(args[0], catalogue::step);
    }
  }
}
