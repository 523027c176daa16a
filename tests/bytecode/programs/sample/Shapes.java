package sample;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.ArrayList;
import java.util.List;

/** Every kind of stack map frame, in code that is valid in every version of the format. */
public final class Shapes {
  @Target(ElementType.TYPE_USE)
  @Retention(RetentionPolicy.RUNTIME)
  @interface Noted {
    String[] value() default {};
  }

  private static final int[] SQUARES = {0, 1, 4};

  public static int loopAtStart(int n) {
    do {
      n -= 2;
    } while (n > 0);
    return 10 / n;
  }

  public static int scopes(int n) {
    long total = 0;
    for (int i = 0; i < n; i++) {
      double half = i / 2.0;
      for (long j = 0; j < i; j++) {
        float part = (float) half;
        total += part > 0.5 ? j : 1;
      }
    }
    int late;
    if (total > 1) {
      String a = "a", b = "b", c = "c", d = "d";
      late = n > 2 ? a.length() + b.length() : c.length() + d.length();
    } else {
      late = SQUARES[n];
    }
    return late;
  }

  public static int switches(int n) {
    switch (n) {
      case 0:
        return 5;
      case 1:
      case 2:
        n *= 1000;
        break;
      default:
    }
    switch (n) {
      case -1:
        throw new IllegalStateException();
      case 1000:
        return 6;
      default:
        return 7;
    }
  }

  public static int conditionalArgument(int n) {
    return new StringBuilder(n > 1 ? new String(n > 2 ? "three" : "two") : null).length();
  }

  private double parameters(boolean z, long j, String[][] a, float f, Runnable r, double d) {
    return z ? j + a.length : r == null ? f : d;
  }

  public static int manyParameters(int n) {
    return (int) new Shapes().parameters(n > 0, n, new String[n][], 2, null, 3);
  }

  public static int annotated(int n) {
    @Noted({"a", "b"}) List<@Noted Object> list = new @Noted ArrayList<>();
    try {
      list.add(n > 0 ? "text" : list);
      return ((@Noted String) list.get(0)).length();
    } catch (@Noted ClassCastException expected) {
      return list instanceof @Noted ArrayList ? 1 : 2;
    }
  }
}
