#include "tools/dunlin/serve/server.h"

#include <errno.h>
#include <event2/listener.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <signal.h>

#include "tools/dunlin/serve/routes.h"
#include "tools/dunlin/support/printable.h"

struct spelled {
  char text[NI_MAXHOST + NI_MAXSERV + sizeof "[]:"];
};

static struct spelled spell(const struct sockaddr *address, socklen_t size) {
  char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
  getnameinfo(address, size, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
  struct spelled spelled;
  snprintf(spelled.text, sizeof spelled.text, address->sa_family == AF_INET6 ? "[%s]:%s" : "%s:%s",
           host, port);
  return spelled;
}

static enum status resolve(const struct address *address, struct addrinfo **found) {
  const char *host = address->host;
  if (*host == '\0' || strcasecmp(host, "localhost") == 0) host = "127.0.0.1";
  char port[NI_MAXSERV];
  snprintf(port, sizeof port, "%d", address->port);
  const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  int error = getaddrinfo(host, port, &hints, found);
  return error == 0 ? STATUS_DONE : FAIL("cannot listen on %s: %s", host, gai_strerror(error));
}

static void resume_accepting(int unused, short what, void *listener) {
  (void)unused, (void)what;
  evconnlistener_enable(listener);
}

// The connection still waits, so trying again at once would spin.
static void pause_accepting(struct evconnlistener *listener, void *unused) {
  (void)unused;
  say("cannot accept a connection: %s", strerror(errno));
  evconnlistener_disable(listener);
  event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, resume_accepting, listener,
                  &(struct timeval){.tv_sec = 1});
}

static enum status listen_on(struct event_base *base, struct server_settings *settings,
                             const struct addrinfo *found, struct evconnlistener **listener) {
  struct spelled wanted = spell(found->ai_addr, found->ai_addrlen);
  struct guard *guard = &settings->guard;
  bool is_loopback = socket_address_is_loopback(found->ai_addr);
  if (!is_loopback && guard->token.size == 0 && !settings->allows_anonymous) {
    return BAD_USAGE(
        "%s is not a loopback address, so other machines could read the recording; give a token in "
        "DUNLIN_TOKEN or --token-file, or let anyone in with --allow-anonymous",
        wanted.text);
  }
  guard->checks_host = is_loopback || guard->hosts.count > 0;
  if (guard->checks_host && settings->address.host[0] != '\0') {
    patterns_add(&guard->hosts, settings->address.host);
  }
  *listener = evconnlistener_new_bind(
      base, NULL, NULL, LEV_OPT_REUSEABLE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_CLOSE_ON_FREE,
      SOMAXCONN, found->ai_addr, (int)found->ai_addrlen);
  if (*listener == NULL) {
    return FAIL(
        "cannot listen on %s: %s%s", wanted.text, strerror(errno),
        errno == EADDRINUSE ? "; --listen names another port, and port 0 any free one" : "");
  }
  // Connections inherit it. Otherwise the end of an answer waits for a delayed ACK.
  setsockopt(evconnlistener_get_fd(*listener), IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  evconnlistener_set_error_cb(*listener, pause_accepting);
  return STATUS_DONE;
}

static void announce(const struct server_settings *settings, int listener) {
  struct sockaddr_storage bound = {0};
  socklen_t size = sizeof bound;
  getsockname(listener, (struct sockaddr *)&bound, &size);
  fputs("Serving ", stdout);
  printable_write(stdout, text_of(settings->served.path));
  printf(" at http://%s/\n", spell((struct sockaddr *)&bound, size).text);
  fflush(stdout);
  if (settings->address.host[0] == '\0') {
    say("a port alone means loopback; for other machines, use --listen 0.0.0.0:%d",
        settings->address.port);
  }
}

static void stop(int number, short what, void *base) {
  (void)number, (void)what;
  event_base_loopbreak(base);
}

static enum status serve(struct event_base *base, const struct server_settings *settings,
                         struct evconnlistener *listener) {
  int socket = evconnlistener_get_fd(listener);
  struct evhttp *http = evhttp_new(base);
  if (http == NULL || evhttp_bind_listener(http, listener) == NULL) out_of_memory();
  struct follower follower = follower_create(&settings->served);
  struct routes routes = {.guard = &settings->guard, .follower = &follower};
  struct connections *connections = connections_create(base, http, routes_handle, &routes);
  routes.tasks = tasks_create(base, &follower, connections, socket);
  struct event *stops[] = {evsignal_new(base, SIGTERM, stop, base),
                           evsignal_new(base, SIGINT, stop, base)};
  for (size_t i = 0; i < 2; i++) event_add(stops[i], NULL);
  announce(settings, socket);
  enum status status =
      event_base_dispatch(base) == 0 ? STATUS_DONE : FAIL("cannot wait: %s", strerror(errno));
  connections_free(connections);
  tasks_free(routes.tasks);
  evhttp_free(http);
  follower_release(&follower);
  for (size_t i = 0; i < 2; i++) event_free(stops[i]);
  return status;
}

// libevent's own warnings may quote a request.
static void log_errors(int severity, const char *message) {
  if (severity == EVENT_LOG_ERR) say("%s", message);
}

enum status server_run(struct server_settings *settings) {
  signal(SIGPIPE, SIG_IGN);
  event_set_log_callback(log_errors);
  struct addrinfo *found;
  if (resolve(&settings->address, &found) != STATUS_DONE) return STATUS_FAILED;
  struct event_base *base = event_base_new();
  if (base == NULL) out_of_memory();
  struct evconnlistener *listener;
  enum status status = listen_on(base, settings, found, &listener);
  freeaddrinfo(found);
  if (status == STATUS_DONE) status = serve(base, settings, listener);
  event_base_free(base);
  return status;
}
