#include "tests/jvm/harness/jvm.h"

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

  size_t at = fetched.text.find("\nTime: ");
  ASSERT_NE(at, std::string::npos) << fetched.text;
  Strings words = split(fetched.text.substr(at + 7, 60), ' ');
  std::string from = words.at(0) + "T" + words.at(1) + words.at(2);
  jvm.signal(SIGTERM);
  jvm.finish();
  Profile recorded =
      recording.collapsed({"--value", "ns", "--from", from, "--include", "Work.burn"});
  EXPECT_GT(fetched.total(1, "Work.burn"), 0);
  EXPECT_LT(fetched.total(1, "Work.burn"), 2.5e9);
  EXPECT_LE(fetched.total(1, "Work.burn"), recorded.total());
}

}  // namespace
