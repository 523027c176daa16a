// A stand-in for Pyroscope, with the rules and default limits that its source has, and for an OTLP
// receiver.
#ifndef DUNLIN_TESTS_PUSH_BACKEND_H
#define DUNLIN_TESTS_PUSH_BACKEND_H

#include <mutex>
#include <optional>

#include "tests/push/decoding.h"
#include "tests/push/server.h"

struct BackendSettings {
  uint64_t now_ns = 0;  // 0: the real time
  size_t most_bytes = 4 << 20;
  size_t most_samples = 16000;
  const Certificate *certificate = nullptr;
  bool is_up = true;
};

class Backend {
 public:
  // Gets the request's number, from 0. An answer takes the place of the back end's own work.
  using Gate = std::function<std::optional<HttpAnswer>(int number, const HttpRequest &request)>;

  explicit Backend(BackendSettings settings = {});

  void SetGate(Gate gate);

  std::vector<HttpRequest> Requests() const;
  // All that was accepted, copies too.
  std::vector<Received> Accepted(const std::string &type = "") const;
  // As a query gives them: of one series' profiles with the same millisecond, only one counts.
  Amounts Stacks(const std::string &type) const;
  uint64_t Total(const std::string &type) const;
  // How many accepted profiles do not count.
  size_t Copies(const std::string &type) const;

 private:
  HttpAnswer Handle(const HttpRequest &request);
  HttpAnswer Ingest(const HttpRequest &request);
  HttpAnswer Export(const HttpRequest &request);
  std::vector<Received> Distinct(const std::string &type) const;

  BackendSettings settings_;
  mutable std::mutex mutex_;
  Gate gate_;
  std::vector<HttpRequest> requests_;
  std::vector<Received> accepted_;

 public:
  Server server;  // last, so that its threads end first
};

#endif
