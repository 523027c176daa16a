// A running `dunlin serve`, and a client that reaches it through loopback.
#ifndef DUNLIN_TESTS_SERVE_SERVED_H
#define DUNLIN_TESTS_SERVE_SERVED_H

#include <map>

#include "tests/jvm/harness/process.h"

struct Response {
  int status = 0;                              // 0: the connection ended without one
  std::map<std::string, std::string> headers;  // by their names in lower case
  std::string body;
};

// A connection to 127.0.0.1. Reading throws after two minutes of silence.
class Client {
 public:
  explicit Client(int port);
  Client(const Client &) = delete;
  ~Client();

  // False once the server has closed the connection.
  bool send(const std::string &bytes) const;
  // Sends a GET, with a Host header unless `headers` start with one.
  void ask(const std::string &path, const Strings &headers = {}) const;
  // Closes its own half of the connection.
  void finish_sending() const;
  Response receive(bool has_body = true);
  // Whether there is something to read, or the connection has ended.
  bool is_readable(int wait_ms = 0) const;

 private:
  bool read_more();

  int socket_;
  std::string unread_;
};

class Served {
 public:
  // `dunlin serve FOLDER --listen 127.0.0.1:0 FLAGS...`, which listens once this returns.
  explicit Served(const std::string &folder, const Strings &flags = {},
                  const Strings &environment = {}, const std::function<void()> &before_exec = {});

  // `path` starts with a slash, and `headers` read "Name: value".
  Response get(const std::string &path, const Strings &headers = {}) const;
  // Sends SIGTERM, and waits.
  Outcome stop();

  std::string pid_file = scratch_folder() + "/pid";
  Process process;
  pid_t pid;
  int port;
  std::string url;  // http://127.0.0.1:PORT
};

#endif
