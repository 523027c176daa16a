// No client delays another, or makes the server grow.
#include <csignal>
#include <deque>
#include <filesystem>
#include <fstream>
#include <random>

#include "tests/command/fixture.h"
#include "tests/jvm/harness/confine.h"
#include "tests/serve/served.h"

namespace {

// Empty once the process has gone. Otherwise its state, and then its parent.
Strings StatusOf(const std::string &pid) {
  std::string line;
  std::getline(std::ifstream("/proc/" + pid + "/stat"), line);
  return line.empty() ? Strings{} : split(line.substr(line.rfind(')') + 2), ' ');
}

bool HasEnded(const std::string &pid) {
  Strings status = StatusOf(pid);
  return status.empty() || status[0] == "Z";
}

// Those of the server's children that are in one of `states`.
Strings Workers(const Served &served, const std::string &states) {
  Strings found;
  for (const auto &entry : std::filesystem::directory_iterator("/proc")) {
    std::string pid = entry.path().filename();
    Strings status = isdigit(pid[0]) ? StatusOf(pid) : Strings{};
    if (!status.empty() && status[1] == std::to_string(served.pid) && states.contains(status[0]))
      found.push_back(pid);
  }
  return found;
}

// Asks for a page, and stops its worker in the middle.
std::string FreezeWorker(const Served &served, Client &client) {
  for (;; client.receive()) {
    client.ask("/");
    while (!client.is_readable()) {
      for (const std::string &pid : Workers(served, "RSD")) {
        // Once it has this, it is bound to the server's life.
        std::string score;
        std::ifstream("/proc/" + pid + "/oom_score_adj") >> score;
        if (score != "1000") continue;
        kill(std::stoi(pid), SIGSTOP);
        eventually([&] { return HasEnded(pid) || std::ranges::count(Workers(served, "T"), pid); });
        if (!HasEnded(pid)) return pid;
      }
    }
  }
}

class Crowding : public CommandTest {
 protected:
  // Random names, which no compression makes much smaller.
  void Record(int megabytes) const {
    std::mt19937 random(1);
    Jvm jvm(folder_);
    std::string name(1000, ' ');
    for (int i = 0; i < 1000 * megabytes; i++) {
      for (char &letter : name) letter = char('@' + random() % 63);
      jvm.Cpu({{"a.A", name}}, 1);
      if (i % 500 == 0) jvm.At(1 + i / 500);
    }
  }
};

TEST_F(Crowding, ARequestHasADeadlineHoweverItTrickles) {
  Served served(folder_);
  Client silent(served.port), slow(served.port), again(served.port), kept(served.port);
  for (Client *client : {&again, &kept}) {
    client->ask("/healthz");
    client->receive();
  }
  for (Client *client : {&slow, &again}) client->send("GET / HTTP/1.1\r\nName: ");
  EXPECT_TRUE(eventually([&] {
    for (Client *client : {&slow, &again}) client->is_readable(50) || client->send("a");
    EXPECT_EQ(served.get("/metrics").status, 200);
    return slow.is_readable() && again.is_readable();
  }));
  EXPECT_EQ(slow.receive().status, 408);
  EXPECT_EQ(again.receive().status, 408);
  EXPECT_EQ(silent.receive().status, 0);
  kept.ask("/healthz");
  EXPECT_EQ(kept.receive().status, 200);
}

TEST_F(Crowding, IdleAndWaitingClientsLockNoScraperOut) {
  Served served(folder_, {}, {}, [] { set_limit(RLIMIT_NOFILE, 128); });
  std::deque<Client> idle, waiting;
  for (int i = 0; i < 600; i++) idle.emplace_back(served.port).send(i % 2 ? "GET /" : "");
  EXPECT_EQ(served.get("/metrics").status, 200);
  EXPECT_EQ(served.get("/").status, 200);
  for (int i = 0; i < 60; i++) {
    waiting.emplace_back(served.port).ask("/debug/pprof/profile?seconds=3600");
    EXPECT_EQ(served.get("/metrics").status, 200);
  }
  EXPECT_EQ(waiting.back().receive().status, 503);
  EXPECT_FALSE(waiting.front().is_readable());
  EXPECT_THAT(Workers(served, "RSD"), ElementsAre());
  waiting.clear();
  EXPECT_TRUE(eventually([&] { return served.get("/").status == 200; }));
  Outcome outcome = served.stop();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Crowding, PagesWaitForEachOtherAndEndWithTheirClients) {
  Record(1);
  Served served(folder_);
  auto leaving = std::make_unique<Client>(served.port);
  Client killed(served.port), queued(served.port);
  std::string first = FreezeWorker(served, *leaving), second = FreezeWorker(served, killed);
  queued.ask("/");
  EXPECT_EQ(served.get("/metrics").status, 200);
  EXPECT_EQ(served.get("/debug/pprof/allocs").status, 200);
  EXPECT_THAT(Workers(served, "RSD"), ElementsAre());
  EXPECT_FALSE(queued.is_readable());

  leaving.reset();
  EXPECT_TRUE(eventually([&] { return StatusOf(first).empty(); }));
  EXPECT_EQ(queued.receive().status, 200);
  kill(std::stoi(second), SIGKILL);
  Response response = killed.receive();
  EXPECT_EQ(response.status, 500);
  EXPECT_THAT(response.body, HasSubstr("memory"));
}

TEST_F(Crowding, WorkersEndWithTheServer) {
  Record(1);
  for (int signal : {SIGTERM, SIGINT, SIGKILL}) {
    Served served(folder_);
    Client page(served.port), profile(served.port);
    profile.ask("/debug/pprof/profile");
    std::string worker = FreezeWorker(served, page);
    served.process.signal(signal);
    EXPECT_TRUE(eventually([&] { return HasEnded(worker); }));
    EXPECT_EQ(served.process.finish().status, signal == SIGKILL ? 128 + SIGKILL : 0);
    EXPECT_EQ(profile.receive().status, 0);
  }
}

TEST_F(Crowding, TheSlowestReaderGivesWay) {
  Record(14);
  Served served(folder_);
  size_t size = served.get("/").body.size();
  ASSERT_GT(size, 12'000'000u);
  std::deque<Client> readers;
  while (readers.size() * size <= 64 << 20) {
    readers.emplace_back(served.port).ask("/");
    ASSERT_TRUE(readers.back().is_readable(120'000));
  }
  EXPECT_LT(readers.front().receive().body.size(), size);
  EXPECT_EQ(readers.back().receive().body.size(), size);
}

}  // namespace
