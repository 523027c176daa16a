package service;

/** Starts the server, whose classes then load below this main method and not below the launcher. */
public final class Shop {
  private Shop() {}

  public static void main(String[] args) throws Exception {
    Server.serve();
  }
}
