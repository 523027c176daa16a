// A client of the control channel, for tests.
#ifndef DUNLIN_TESTS_CONTROL_CHANNEL_SUPPORT_H
#define DUNLIN_TESTS_CONTROL_CHANNEL_SUPPORT_H

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>

extern "C" {
#include "agent/control/channel.h"
#include "agent/control/client.h"
#include "agent/os/clock.h"
}

inline std::string channel_path(const std::string &pid) {
  for (const auto &entry : std::filesystem::directory_iterator("/proc/" + pid + "/fd")) {
    std::error_code closed;
    if (std::filesystem::read_symlink(entry, closed) == CHANNEL_LINK) return entry.path();
  }
  throw std::runtime_error("process " + pid + " has no channel");
}

class Client {
 public:
  explicit Client(const std::string &pid = "self") {
    int file = open(channel_path(pid).c_str(), O_RDWR | O_CLOEXEC);
    if (!client_open(&client_, file)) throw std::runtime_error("cannot open the channel");
    close(file);
  }
  Client(const Client &) = delete;
  ~Client() {
    client_close(&client_);
  }

  client_outcome ask(request_verb verb, const std::string &options = "",
                     int64_t patience = 60 * SECOND, uint64_t duration_ns = 0) {
    auto asked = std::make_unique<request>();
    asked->verb = verb;
    asked->duration_ns = duration_ns;
    options.copy(asked->options, sizeof asked->options - 1);
    return client_ask(&client_, asked.get(), clock_now() + patience, reply_.get());
  }

  // From the latest reply.
  std::string fact(const char *key) const {
    const char *value = reply_find(reply_.get(), key);
    return value != nullptr ? value : "absent";
  }

  channel_memory &memory() const {
    return *client_.shared;
  }

 private:
  client client_ = {};
  std::unique_ptr<reply> reply_ = std::make_unique<reply>();
};

#endif
