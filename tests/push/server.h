// An HTTP server on loopback, with a thread for each connection.
#ifndef DUNLIN_TESTS_PUSH_SERVER_H
#define DUNLIN_TESTS_PUSH_SERVER_H

#include <atomic>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

struct HttpRequest {
  std::string path;
  std::map<std::string, std::string> query;
  std::map<std::string, std::string> headers;  // by their names in lower case
  std::string body;
};

struct HttpAnswer {
  static constexpr int kHang = -1, kHangUp = -2;

  int status = 200;
  std::string body = "";
  std::string headers = "";  // whole lines
};

// A key, and a certificate for `name` ("IP:127.0.0.1") that is its own authority. Gives the paths.
struct Certificate {
  std::string key;
  std::string certificate;
};
Certificate MakeCertificate(const std::string &name);

class Server {
 public:
  using Handler = std::function<HttpAnswer(const HttpRequest &)>;

  // The port is its own from the start, and refuses connections until Listen.
  explicit Server(Handler handler, const Certificate *certificate = nullptr);
  Server(const Server &) = delete;
  ~Server();

  void Listen();

  std::string url;
  std::atomic<int> connections = 0;

 private:
  void Serve(int socket);

  Handler handler_;
  struct ssl_ctx_st *tls_ = nullptr;
  int listener_;
  std::thread acceptor_;
  std::vector<std::pair<int, std::thread>> clients_;
};

#endif
