#include "tests/jvm/harness/jvm.h"

#include <csignal>
#include <regex>

#include "tests/scrape/fetched.h"

namespace {

class Scraping : public JdkTest {};
ON_JDKS_FROM(11, Scraping);

TEST_P(Scraping, FollowsAJvmThatStartsLater) {
  Recording recording;
  Served served(recording.folder);
  EXPECT_EQ(Fetched(served, "allocs").total(1), 0);
  Process jvm(command({.options = "live,alloc=16k", .program = {"Steps"}}, recording));
  take_step(jvm, "wander", "maker", 100);
  int64_t earlier = 0;
  ASSERT_TRUE(eventually([&] { return (earlier = Fetched(served, "allocs").total(1)) > 0; }));
  EXPECT_TRUE(eventually([&] { return Fetched(served, "heap").total(3) > 0; }));

  take_step(jvm, "wander", "second", 100);
  recording.jvm = jvm.finish();
  int64_t all = Fetched(served, "allocs").total(1);
  EXPECT_GT(all, earlier);
  EXPECT_EQ(all, recording.allocated_bytes().total());
}

TEST_P(Scraping, GivesTheCpuTimeOfItsOwnSeconds) {
  Recording recording;
  Process jvm(command({.program = {"Steps", "narrate worker 100000"}}, recording));
  jvm.await_output("progress");
  Served served(recording.folder);
  Fetched fetched(served, "profile?seconds=2");
  jvm.signal(SIGTERM);
  jvm.finish();

  std::smatch time;
  ASSERT_TRUE(std::regex_search(fetched.text, time, std::regex(R"(Time: (\S+ \S+ \S+))")));
  std::string end = output_of({"date", "-u", "-d", time.str(1) + " 2 seconds", "+%FT%T.%NZ"});
  end.pop_back();
  double recorded = recording.collapsed({"--value", "ns", "--to", end, "--last", "2s"}).total();
  EXPECT_GT(fetched.total(1, "Work.burn"), 0);
  // On a loaded machine, the window's last flush may come too late for the answer.
  EXPECT_GE(fetched.total(1), recorded / 2);
  EXPECT_LE(fetched.total(1), recorded);
}

}  // namespace
