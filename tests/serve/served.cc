#include "tests/serve/served.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

Client::Client(int port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  if (connect(socket_, reinterpret_cast<sockaddr *>(&address), sizeof address) != 0) {
    close(socket_);
    throw std::runtime_error("cannot connect to port " + std::to_string(port));
  }
}

Client::~Client() {
  close(socket_);
}

bool Client::send(const std::string &bytes) const {
  return ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == ssize_t(bytes.size());
}

void Client::ask(const std::string &path, const Strings &headers) const {
  std::string request = "GET " + path + " HTTP/1.1\r\n";
  if (headers.empty() || !headers[0].starts_with("Host:")) request += "Host: localhost\r\n";
  for (const std::string &header : headers) request += header + "\r\n";
  send(request + "\r\n");
}

void Client::finish_sending() const {
  shutdown(socket_, SHUT_WR);
}

bool Client::is_readable(int wait_ms) const {
  pollfd wanted = {socket_, POLLIN, 0};
  return poll(&wanted, 1, wait_ms) > 0;
}

bool Client::read_more() {
  if (!is_readable(120'000)) throw std::runtime_error("the server does not answer");
  char bytes[65536];
  ssize_t size = read(socket_, bytes, sizeof bytes);
  if (size > 0) unread_.append(bytes, size);
  return size > 0;
}

Response Client::receive(bool has_body) {
  Response response;
  size_t end;
  while ((end = unread_.find("\r\n\r\n")) == std::string::npos) {
    if (!read_more()) return response;
  }
  if (!unread_.starts_with("HTTP/1.")) throw std::runtime_error("not a response: " + unread_);
  response.status = std::stoi(unread_.substr(unread_.find(' ')));
  for (const std::string &line : split(unread_.substr(0, end + 1), '\n')) {
    size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    std::string name = line.substr(0, colon);
    for (char &letter : name) letter = char(tolower(letter));
    response.headers.emplace(name, line.substr(colon + 2, line.size() - colon - 3));
  }
  unread_.erase(0, end + 4);
  size_t length = has_body ? std::stoul(response.headers.at("content-length")) : 0;
  while (unread_.size() < length && read_more()) continue;
  response.body = unread_.substr(0, length);
  unread_.erase(0, length);
  return response;
}

static Strings command_line(const std::string &folder, const Strings &flags) {
  Strings words = {runfile("tools/dunlin/dunlin"), "serve", folder, "--listen", "127.0.0.1:0"};
  words.insert(words.end(), flags.begin(), flags.end());
  return words;
}

Served::Served(const std::string &folder, const Strings &flags, const Strings &environment,
               const std::function<void()> &before_exec)
    : process({command_line(folder, flags), environment, [&] {
                 write_file(pid_file, std::to_string(getpid()));
                 if (before_exec) before_exec();
               }}) {
  process.await_output("/\n");
  std::string line = process.so_far().out;
  pid = std::stoi(read_file(pid_file));
  port = std::stoi(line.substr(line.rfind(':') + 1));
  url = "http://127.0.0.1:" + std::to_string(port);
}

Response Served::get(const std::string &path, const Strings &headers) const {
  Client client(port);
  client.ask(path, headers);
  return client.receive();
}

Outcome Served::stop() {
  process.signal(SIGTERM);
  return process.finish();
}
