package service;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;

/** Lists a random customer's orders. One request in ten changes an order first. */
final class OrderServlet extends HttpServlet {
  private static final long serialVersionUID = 1;

  private final transient Orders orders;

  OrderServlet(Orders orders) {
    this.orders = orders;
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    try {
      if (random.nextInt(10) == 0)
        orders.addItem(random.nextInt(Orders.COUNT));
      response.setContentType("text/csv");
      for (String line : orders.summarize(random.nextInt(Orders.CUSTOMERS))) {
        response.getWriter().println(line);
      }
    } catch (SQLException e) {
      throw new ServletException(e);
    }
  }
}
