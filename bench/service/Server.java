package service;

import java.io.IOException;
import java.sql.SQLException;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** Serves orders on a free loopback port, which it prints, until its standard input ends. */
final class Server {
  private Server() {}

  static void serve() throws IOException, LifecycleException, SQLException {
    Connector connector = new Connector();
    connector.setProperty("address", "127.0.0.1");
    connector.setPort(0);
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir("tomcat");
    tomcat.setConnector(connector);
    Context context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "orders", new OrderServlet(new Orders()));
    context.addServletMappingDecoded("/orders", "orders");
    tomcat.start();

    System.out.println(connector.getLocalPort());
    System.in.readAllBytes();
    tomcat.stop();
    tomcat.destroy();
  }
}
