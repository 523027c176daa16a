package service;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/** The shop, beside short threads that each define a new class, run it and drop it. */
public final class ChurningShop {
  private static final long MILLIS_BETWEEN_JOBS = 40;
  private static final int JOBS_BETWEEN_COLLECTIONS = 250;
  private static final String TEMPLATE_NAME = "TemplateJob";

  private static final class JobLoader extends ClassLoader {
    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }
  }

  private ChurningShop() {}

  public static void main(String[] args) throws Exception {
    String template = readTemplate();
    Thread churn = new Thread(() -> failFast(() -> churn(template)), "churn");
    churn.setDaemon(true);
    churn.start();
    Server.serve();
  }

  private static String readTemplate() throws IOException {
    try (InputStream in = ChurningShop.class.getResourceAsStream(TEMPLATE_NAME + ".class")) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    }
  }

  private static void churn(String template) throws InterruptedException {
    for (int job = 1;; job++) {
      // As long as the template's name, so that the class file stays valid.
      String name = String.format(Locale.ROOT, "Job%08d", job);
      byte[] bytes = template.replace(TEMPLATE_NAME, name).getBytes(StandardCharsets.ISO_8859_1);
      new Thread(() -> failFast(() -> run(bytes)), name).start();
      Thread.sleep(MILLIS_BETWEEN_JOBS);
      if (job % JOBS_BETWEEN_COLLECTIONS == 0)
        System.gc(); // unloads them
    }
  }

  private static void run(byte[] job) throws ReflectiveOperationException {
    ((Runnable) new JobLoader().define(job).getConstructor().newInstance()).run();
  }

  private interface Task {
    void run() throws InterruptedException, ReflectiveOperationException;
  }

  // A soak whose churn had stopped would look flat.
  private static void failFast(Task task) {
    try {
      task.run();
    } catch (InterruptedException | ReflectiveOperationException | RuntimeException | Error e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }
}
