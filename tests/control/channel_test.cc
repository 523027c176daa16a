#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <random>
#include <set>
#include <thread>
#include <vector>

#include "tests/control/channel_support.h"

namespace {

// Echoes each request, and remembers it.
class Agent {
 public:
  Agent() : thread_([this] { serve(); }) {}
  ~Agent() {
    if (thread_.joinable()) finish();
  }

  std::vector<std::string> finish() {
    ending_ = true;
    doorbell_ring(channel_doorbell());
    thread_.join();
    return received_;
  }

 private:
  void serve() {
    auto taken = std::make_unique<request>();
    for (bool last = false; !last;) {
      doorbell_wait(channel_doorbell(), INT64_MAX);
      last = ending_;
      while (channel_receive(taken.get())) {
        received_.emplace_back(taken->options);
        channel_add_fact("duration", std::to_string(taken->duration_ns).c_str());
        channel_add_fact("options", taken->options);
        channel_add_fact("last", "");
        channel_send_reply();
      }
    }
  }

  std::atomic<bool> ending_ = false;
  std::vector<std::string> received_;
  std::thread thread_;
};

class Channel : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(channel_open());
  }
  void TearDown() override {
    channel_close_in_child();
  }
};

TEST_F(Channel, CarriesARequestAndItsReply) {
  Agent agent;
  Client client;
  ASSERT_EQ(client.ask(REQUEST_SET, "cpu=1ms", 60 * SECOND, 30), CLIENT_ANSWERED);
  EXPECT_EQ(client.fact("options"), "cpu=1ms");
  EXPECT_EQ(client.fact("duration"), "30");
  EXPECT_EQ(client.fact("last"), "");
  EXPECT_EQ(client.fact("30"), "absent");
}

TEST_F(Channel, TakesTheLongestOptionsAndLeavesOutAFactThatDoesNotFit) {
  Agent agent;
  Client client;
  std::string longest(REQUEST_OPTIONS_SIZE - 1, 'x');
  ASSERT_EQ(client.ask(REQUEST_SET, longest), CLIENT_ANSWERED);
  EXPECT_EQ(client.fact("options"), "absent");
  EXPECT_EQ(client.fact("last"), "");
  EXPECT_EQ(agent.finish(), std::vector{longest});
}

TEST_F(Channel, KeepsTheLayoutOfVersion1) {
  EXPECT_EQ(offsetof(channel_memory, version), 8U);
  EXPECT_EQ(offsetof(channel_memory, bell), 12U);
  EXPECT_EQ(offsetof(channel_memory, states), 20U);
  EXPECT_EQ(offsetof(channel_memory, requests), 40U);
  EXPECT_EQ(sizeof(channel_memory), 40U + 8 * 32'800);
}

TEST_F(Channel, IsPrivateSealedAndSmall) {
  Agent agent;
  Client client;
  for (int i = 0; i < 20; i++) ASSERT_EQ(client.ask(REQUEST_STATUS), CLIENT_ANSWERED);
  std::string path = channel_path("self");
  struct stat status;
  ASSERT_EQ(stat(path.c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & ACCESSPERMS, 0600U);
  EXPECT_LE(status.st_blocks * 512, 8 * 4096);
  EXPECT_NE(truncate(path.c_str(), 0), 0);
  EXPECT_NE(truncate(path.c_str(), 1 << 30), 0);
  EXPECT_EQ(fcntl(std::stoi(path.substr(path.rfind('/') + 1)), F_GETFD), FD_CLOEXEC);
}

TEST_F(Channel, DoesNotOpenBeyondTheLimitOnFileSizes) {
  channel_close_in_child();
  rlimit before;
  getrlimit(RLIMIT_FSIZE, &before);
  rlimit small = {4096, before.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  bool opened = channel_open();
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_FALSE(opened);
  doorbell_ring(channel_doorbell());
  EXPECT_TRUE(doorbell_wait(channel_doorbell(), 0));
}

TEST_F(Channel, AClientRefusesAFileThatCouldShrink) {
  int file = memfd_create(CHANNEL_NAME, MFD_ALLOW_SEALING);
  ASSERT_EQ(ftruncate(file, sizeof(channel_memory)), 0);
  client refused = {};
  EXPECT_FALSE(client_open(&refused, file));
  close(file);
}

TEST_F(Channel, AWithdrawnRequestIsNeverSeen) {
  Client client;
  EXPECT_EQ(client.ask(REQUEST_STOP, "late", 10 * MILLISECOND), CLIENT_WITHDRAWN);
  EXPECT_TRUE(Agent().finish().empty());
}

TEST_F(Channel, AnUnknownRequestIsRefused) {
  Agent agent;
  Client client;
  ASSERT_EQ(client.ask(static_cast<request_verb>(0)), CLIENT_ANSWERED);
  EXPECT_EQ(client.fact("error"), "the agent in this JVM does not understand that request");
  EXPECT_TRUE(agent.finish().empty());
}

TEST_F(Channel, AnotherVersionIsNotSpokenTo) {
  Client client;
  client.memory().version = CHANNEL_VERSION + 1;
  EXPECT_EQ(client.ask(REQUEST_STATUS, "", 10 * MILLISECOND), CLIENT_INCOMPATIBLE);
  EXPECT_EQ(client.memory().next_ticket, 0U);
}

TEST_F(Channel, ClientsThatDiedInAnyPhaseBlockNobody) {
  Agent agent;
  Client client;
  for (auto phase : {SLOT_WRITING, SLOT_ASKED, SLOT_TAKEN, SLOT_ANSWERED}) {
    for (auto &state : client.memory().states) state = slot_state(77, phase);
    client.memory().bell.rung = 1;  // without the wake-up that should follow
    EXPECT_EQ(client.ask(REQUEST_SET, "alive"), CLIENT_ANSWERED) << phase;
  }
  EXPECT_EQ(agent.finish(), std::vector<std::string>(4, "alive"));
}

TEST_F(Channel, ARequestCannotBePlayedAgain) {
  Agent agent;
  Client client;
  ASSERT_EQ(client.ask(REQUEST_SET, "once"), CLIENT_ANSWERED);
  client.memory().states[0] = slot_state(0, SLOT_ASKED);
  EXPECT_EQ(agent.finish().size(), 1U);
}

TEST_F(Channel, RecoversFromGarbageEverywhere) {
  Client client;
  std::mt19937 random(1);
  std::generate_n(reinterpret_cast<char *>(&client.memory()), sizeof(channel_memory), random);
  Agent agent;
  EXPECT_EQ(client.ask(REQUEST_SET, "whole"), CLIENT_ANSWERED);
  EXPECT_EQ(agent.finish(), std::vector<std::string>{"whole"});
}

// More clients than slots, and some give up at once.
TEST_F(Channel, EachRequestIsWithdrawnOrReceivedOnce) {
  constexpr int kClients = 8, kRounds = 150;
  Agent agent;
  std::vector<std::vector<client_outcome>> outcomes(kClients);
  auto text = [](int client, int round) {
    return std::to_string(client) + "/" + std::to_string(round);
  };
  auto work = [&](int index) {
    Client client;
    for (int round = 0; round < kRounds; round++) {
      bool is_patient = index % 2 == 0 || round % 50 != 0;
      outcomes[index].push_back(
          client.ask(REQUEST_SET, text(index, round), is_patient ? 60 * SECOND : 0));
      if (outcomes[index].back() != CLIENT_ANSWERED) continue;
      EXPECT_EQ(client.fact("options"), text(index, round));
    }
  };
  std::vector<std::jthread> threads(kClients);
  for (int i = 0; i < kClients; i++) threads[i] = std::jthread(work, i);
  threads.clear();

  std::vector<std::string> list = agent.finish();
  std::multiset<std::string> received(list.begin(), list.end());
  EXPECT_GE(received.size(), kClients * kRounds * 9U / 10);
  for (int i = 0; i < kClients; i++) {
    for (int round = 0; round < kRounds; round++) {
      EXPECT_EQ(received.count(text(i, round)), outcomes[i][round] == CLIENT_WITHDRAWN ? 0U : 1U);
    }
  }
}

}  // namespace
