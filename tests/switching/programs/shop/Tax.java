package shop;

final class Tax {
  private Tax() {}

  static int rate(int amount) {
    return amount * 2;
  }
}
