package shop;

import java.util.function.IntUnaryOperator;

/** A sale makes one cart, and calls each `add` and `total` once and `Tax.rate` twice. */
public final class Cart {
  private int sum;

  public static int sell() {
    Cart cart = new Cart();
    cart.add(1);
    cart.add(new long[] {2}, "three");
    return cart.total();
  }

  public static int discount(int price) {
    IntUnaryOperator halve = amount -> amount / 2;
    return halve.applyAsInt(price);
  }

  /** The other agent changes this text. */
  public static String flavour() {
    return "vanilla";
  }

  public static void browse(Runnable pastime) {
    pastime.run();
  }

  public static native void neverBound();

  private void add(int price) {
    sum += price;
  }

  private void add(long[] prices, String note) {
    sum += (int) prices[0] + note.length();
  }

  private synchronized int total() {
    return Tax.rate(sum) + Tax.rate(1);
  }
}
