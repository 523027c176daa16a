#include <random>
#include <set>

#include "tests/command/fixture.h"

namespace {

class Views : public CommandTest {
 protected:
  void RecordShop() {
    Jvm(folder_)
        .Cpu(Calls("a.Main.main a.Cart.total a.Cart.sum"), 500)
        .Cpu(Calls("a.Main.main a.Cart.total"), 100)
        .Cpu(Calls("a.Main.main b.Tax.rate a.Cart.sum"), 300)
        .Cpu(Calls("a.Main.main b.Tax.rate b.Tax.rate b.Tax.rate"), 98)
        .Cpu(Calls("a.Main.main a.Main.log"), 2)
        .Alloc(Calls("a.Main.main a.Cart.total"), "byte[]", 3 << 20, 30)
        .Alloc(Calls("a.Main.main b.Tax.rate a.Cart.total"), "byte[]", 1 << 20, 10)
        .Alloc(Calls("a.Main.main b.Tax.rate"), "byte[]", 2 << 20, 2000)
        .Alloc(Calls("a.Main.main a.Cart.total"), "a.Cart", 2 << 20, 5000);
  }
};

TEST_F(Views, HeadingNamesTheRangeEngineAndTotal) {
  RecordShop();
  std::string report = Answer("report");
  EXPECT_THAT(report, testing::StartsWith("CPU of shop (pid 41, run "));
  EXPECT_THAT(report, HasSubstr("Range     2026-03-01 03:00:00 to 03:00:01 UTC (1.00 s)\n"
                                "Interval  10.0 ms\n"
                                "Engine    perf\n"
                                "Total     1,000 samples, 10.0 s\n"));
  EXPECT_THAT(Answer("report", {"--view", "sites"}),
              HasSubstr("Total     8.00 MiB, 7,040 objects"));
}

TEST_F(Views, FlatCountsRecursionOnceAndSaysWhatItHid) {
  RecordShop();
  EXPECT_EQ(Table({}), R"(
  Self   Samples      Time   Total   Samples  Method
 80.0%       800    8.00 s   80.0%       800  a.Cart.sum
 10.0%       100    1.00 s   60.0%       600  a.Cart.total
  9.8%        98    980 ms   39.8%       398  b.Tax.rate
     -         -         -  100.0%     1,000  a.Main.main

Not shown: 1 row under 0.5%, together 0.2% of the total. --cutoff 0 shows all.
)");
  EXPECT_THAT(Rows({"--sort", "total", "--cutoff", "60%"}),
              ElementsAre("a.Main.main 0 1000", "a.Cart.sum 800 800", "a.Cart.total 100 600"));
  EXPECT_EQ(Rows({"--value", "ns"}).back(), "a.Main.main 0 10000000000");
  EXPECT_THAT(Rows({"--frames", "1"}), testing::Contains("b.Tax.rate 98 98"));
}

TEST_F(Views, Tree) {
  RecordShop();
  EXPECT_EQ(Table({"--view", "tree", "--cutoff", "0"}), R"(
 Total   Samples    Self   Samples  Method, and what it calls
100.0%     1,000       -         -  a.Main.main
 60.0%       600   10.0%       100  ├ a.Cart.total
 50.0%       500   50.0%       500  │ └ a.Cart.sum
 39.8%       398       -         -  ├ b.Tax.rate
 30.0%       300   30.0%       300  │ ├ a.Cart.sum
  9.8%        98       -         -  │ └ b.Tax.rate
  9.8%        98    9.8%        98  │   └ b.Tax.rate
  0.2%         2    0.2%         2  └ a.Main.log
)");
  std::string json = Answer("report", {"--view", "tree", "--json", "--cutoff", "10%"});
  EXPECT_EQ(
      JsonAt(json, "rows.4"),
      R"({"name":"a.Cart.sum","kind":"java","file":"Source.java","self":300,"self_percent":30.0,)"
      R"("self_values":{"samples":300,"ns":3000000000},"total":300,"total_percent":30.0,)"
      R"("total_values":{"samples":300,"ns":3000000000},"depth":2,"parent":3})");
  EXPECT_EQ(JsonAt(json, "omitted"), R"({"cutoff_percent":10.0,"rows":3,"groups":0,"value":100})");
}

TEST_F(Views, Callers) {
  RecordShop();
  EXPECT_THAT(
      Rows({"--view", "callers", "--cutoff", "10%"}),
      ElementsAre("a.Cart.sum 800", ".a.Cart.total 500", "..a.Main.main 500", ".b.Tax.rate 300",
                  "..a.Main.main 300", "a.Cart.total 100", ".a.Main.main 100"));
}

TEST_F(Views, SitesListEachClassAndThenItsCreators) {
  RecordShop();
  EXPECT_THAT(Table({"--view", "sites"}), testing::StartsWith(R"(
 Share     Bytes   Objects  Class, and the method that creates it
 75.0%  6.00 MiB     2,040  byte[]
 50.0%  4.00 MiB        40  ├ a.Cart.total
 25.0%  2.00 MiB     2,000  └ b.Tax.rate

 25.0%  2.00 MiB     5,000  a.Cart
 25.0%  2.00 MiB     5,000  └ a.Cart.total
)"));
  EXPECT_THAT(Rows({"--value", "objects", "--level", "package"}),
              ElementsAre("a.Cart 5000", ".a 5000", "byte[] 2040", ".b 2000", ".a 40"));
}

TEST_F(Views, LevelsFoldCalleesAndMergeSiblings) {
  RecordShop();
  EXPECT_THAT(Rows({"--view", "tree", "--level", "class"}),
              ElementsAre("a.Main 2 1000", ".a.Cart 600 600", ".b.Tax 98 398", "..a.Cart 300 300"));
  EXPECT_THAT(Collapsed({"--level", "package"}), ElementsAre("a 602", "a;b 98", "a;b;a 300"));
  EXPECT_THAT(Collapsed({"--event", "alloc", "--level", "class"}),
              testing::Contains("a.Main;a.Cart;a.Cart 2097152"));
}

TEST_F(Views, NativeFramesRollUpToTheirLibraryAndMarksStay) {
  Jvm(folder_).Cpu({{"", "[truncated]", FRAME_MARK},
                    {"Main", "main"},
                    {"", "arraycopy", FRAME_STUB},
                    {"libjvm.so", "Heap::grow", FRAME_JVM},
                    {"libjvm.so", "os::commit", FRAME_JVM},
                    {"libc.so.6", "mmap", FRAME_NATIVE}},
                   1);
  EXPECT_THAT(Collapsed(),
              ElementsAre("[truncated];Main.main;arraycopy;Heap::grow;os::commit;mmap 1"));
  EXPECT_THAT(Collapsed({"--level", "package"}),
              ElementsAre("[truncated];(default package);(JVM stubs);libjvm.so;libc.so.6 1"));
}

TEST_F(Views, FramesOfOneMethodMergeUnlessAsked) {
  Jvm(folder_)
      .Cpu({{"A", "f", FRAME_INTERPRETED, 3, "(I[[Ljava/lang/String;)V"}}, 1)
      .Cpu({{"A", "f", FRAME_INLINED, 3, "()J"}}, 2)
      .Cpu({{"A", "f", FRAME_C2, 4, "()J"}}, 4);
  EXPECT_THAT(Collapsed(), ElementsAre("A.f 7"));
  EXPECT_THAT(Collapsed({"--lines"}), ElementsAre("A.f:3 3", "A.f:4 4"));
  EXPECT_THAT(Collapsed({"--signatures"}),
              ElementsAre("A.f() 6", "A.f(int,java.lang.String[][]) 1"));
  EXPECT_THAT(Collapsed({"--kinds"}),
              ElementsAre("A.f [c2] 4", "A.f [inlined] 2", "A.f [interpreted] 1"));
  EXPECT_THAT(Collapsed({"--include", "A.f(I[[Ljava/lang/String;)V"}), ElementsAre("A.f 1"));
  EXPECT_THAT(Collapsed({"--include", "A.f()"}), ElementsAre("A.f 6"));
}

TEST_F(Views, TheDeepestStacksGiveOutputThatGrowsLinearly) {
  constexpr int kDepth = 65'536;
  Jvm(folder_).Descend(Calls("a.A.ping b.B.pong"), kDepth);
  EXPECT_THAT(Rows(), ElementsAre("a.A.ping 32768 65536", "b.B.pong 32768 65535"));
  for (const char *view : {"tree", "callers"}) {
    EXPECT_LT(Answer("report", {"--view", view, "--cutoff", "0"}).size(), 200U * kDepth);
  }
  EXPECT_THAT(Answer("report", {"--view", "tree", "--json"}),
              testing::EndsWith("\"depth\": 65535, \"parent\": 65534}\n]}\n"));
  EXPECT_THAT(Collapsed({"--frames", "2"}),
              ElementsAre("a.A.ping 1", "a.A.ping;b.B.pong 32768", "b.B.pong;a.A.ping 32767"));
}

// Enough for the loader to reduce its stacks more than once.
TEST_F(Views, TotalsHoldAcrossManyLargeRuns) {
  for (int i = 0; i < 6; i++) {
    Jvm(folder_).Descend(Calls("a.A.ping b.B.pong" + std::to_string(i)), 60'000);
  }
  EXPECT_THAT(Rows(), testing::IsSupersetOf({"a.A.ping 180000 360000", "b.B.pong5 30000 59999"}));
  EXPECT_EQ(Rows({"--view", "callers"}).front(), "a.A.ping 180000");
}

TEST_F(Views, FlatAgreesWithANaiveCountOnRandomStacksAtEveryLevel) {
  std::mt19937 random(1);
  std::map<std::string, std::map<std::string, std::pair<int, int>>> expected;
  for (int run = 0; run < 2; run++) {
    Jvm jvm(folder_);
    for (int i = 0; i < 300; i++) {
      Stack stack(1 + random() % 12);
      std::map<std::string, Strings> names;
      for (Frame &frame : stack) {
        std::string package = "p" + std::to_string(random() % 2);
        frame = {package + ".C" + std::to_string(random() % 3), "m" + std::to_string(random() % 3)};
        names["method"].push_back(frame.holder + "." + frame.name);
        names["class"].push_back(frame.holder);
        names["package"].push_back(package);
      }
      int samples = 1 + random() % 5;
      jvm.At(i * 10).On("t" + std::to_string(i % 3)).Cpu(stack, samples);
      for (const auto &[level, path] : names) {
        expected[level][path.back()].first += samples;
        for (const std::string &name : std::set(path.begin(), path.end()))
          expected[level][name].second += samples;
      }
    }
  }
  for (const auto &[level, counts] : expected) {
    Strings rows;
    for (const auto &[name, count] : counts) {
      rows.push_back(name + " " + std::to_string(count.first) + " " + std::to_string(count.second));
    }
    EXPECT_THAT(Rows({"--level", level}), testing::UnorderedElementsAreArray(rows));
  }
}

}  // namespace
