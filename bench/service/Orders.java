package service;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.h2.jdbcx.JdbcConnectionPool;

/** The shop's database, in memory. */
final class Orders {
  static final int COUNT = 20_000;
  static final int CUSTOMERS = 1000;

  private static final String SCHEMA =
      "CREATE TABLE products(id INT PRIMARY KEY, name VARCHAR, price DECIMAL(8, 2))"
      + " AS SELECT x, 'product ' || x, x * 1.25 FROM SYSTEM_RANGE(0, 96);"
      + "CREATE TABLE orders(id INT PRIMARY KEY, customer INT, product INT, items INT)"
      + " AS SELECT x, MOD(x, " + CUSTOMERS + "), MOD(x, 97), 1 FROM SYSTEM_RANGE(0, " + COUNT
      + ");"
      + "CREATE INDEX ON orders(customer)";
  private static final String SUMMARY =
      "SELECT name, SUM(items * price) AS total FROM orders JOIN products ON product = products.id"
      + " WHERE customer = ? GROUP BY name ORDER BY total DESC";
  private static final String ADD_ITEM = "UPDATE orders SET items = items + 1 WHERE id = ?";

  private final JdbcConnectionPool pool =
      JdbcConnectionPool.create("jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1", "shop", "");

  Orders() throws SQLException {
    pool.setMaxConnections(64);
    try (Connection connection = pool.getConnection();
         Statement statement = connection.createStatement()) {
      statement.execute(SCHEMA);
    }
  }

  void addItem(int order) throws SQLException {
    try (Connection connection = pool.getConnection();
         PreparedStatement update = connection.prepareStatement(ADD_ITEM)) {
      update.setInt(1, order);
      update.executeUpdate();
    }
  }

  List<String> summarize(int customer) throws SQLException {
    try (Connection connection = pool.getConnection();
         PreparedStatement query = connection.prepareStatement(SUMMARY)) {
      query.setInt(1, customer);
      ResultSet rows = query.executeQuery();
      List<String> lines = new ArrayList<>();
      while (rows.next()) lines.add(rows.getString("name") + "," + rows.getBigDecimal("total"));
      return lines;
    }
  }
}
