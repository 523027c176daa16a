#include <gtest/gtest.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <random>

extern "C" {
#include "agent/options/options.h"
#include "agent/options/table.h"
}

namespace {

options Parse(const std::string &list) {
  options parsed;
  char error[OPTIONS_MAX_ERROR];
  EXPECT_TRUE(options_parse(&parsed, list.c_str(), error)) << error;
  return parsed;
}

std::string Error(const std::string &list) {
  options parsed;
  char error[OPTIONS_MAX_ERROR];
  EXPECT_FALSE(options_parse(&parsed, list.c_str(), error)) << list;
  return error;
}

std::string Folder(const std::string &list) {
  options parsed = Parse(list);
  char folder[PATH_MAX];
  return options_folder(&parsed, folder) ? folder : "does not fit";
}

TEST(Options, HasTheDocumentedDefaults) {
  options parsed;
  char error[OPTIONS_MAX_ERROR];
  ASSERT_TRUE(options_parse(&parsed, nullptr, error));
  EXPECT_STREQ(parsed.out, "dunlin-%p");
  EXPECT_EQ(parsed.cpu_interval_ns, 10'000'000U);
  EXPECT_EQ(parsed.engine, ENGINE_AUTO);
  EXPECT_EQ(parsed.signal, SIGPROF);
  EXPECT_EQ(parsed.walker, WALKER_AUTO);
  EXPECT_EQ(parsed.alloc_interval_bytes, 512U << 10);
  EXPECT_FALSE(parsed.alloc_interval_given);
  EXPECT_EQ(parsed.depth, 2048U);
  EXPECT_EQ(parsed.memory_bytes, 64U << 20);
  EXPECT_EQ(parsed.disk_bytes, 1U << 30);
  EXPECT_EQ(parsed.keep_ns, 604'800'000'000'000U);
  EXPECT_FALSE(parsed.share_with_group);
  EXPECT_FALSE(parsed.continue_on_error);
  EXPECT_STREQ(parsed.service, "");
  EXPECT_EQ(parsed.label_count, 0U);
}

TEST(Options, ReadsEveryOptionThroughCaseSpacesAndStrayCommas) {
  options parsed = Parse(
      ",OUT = My Rec ,, cpu=0.5S,Engine=Timer,signal=vtalrm,walker=ASGCT,\n alloc=1 "
      "MiB,depth=65536,"
      "memory=4m,disk=64KB,keep=1h30m,share=group,onerror=continue,service=Shop,label=env: "
      "prod,\r\n");
  EXPECT_STREQ(parsed.out, "My Rec");
  EXPECT_EQ(parsed.cpu_interval_ns, 500'000'000U);
  EXPECT_EQ(parsed.engine, ENGINE_TIMER);
  EXPECT_EQ(parsed.signal, SIGVTALRM);
  EXPECT_EQ(parsed.walker, WALKER_ASGCT);
  EXPECT_EQ(parsed.alloc_interval_bytes, 1U << 20);
  EXPECT_EQ(parsed.depth, 65536U);
  EXPECT_EQ(parsed.memory_bytes, 4U << 20);
  EXPECT_EQ(parsed.disk_bytes, 64U << 10);
  EXPECT_EQ(parsed.keep_ns, 5'400'000'000'000U);
  EXPECT_TRUE(parsed.share_with_group);
  EXPECT_TRUE(parsed.continue_on_error);
  EXPECT_STREQ(parsed.service, "Shop");
  EXPECT_STREQ(parsed.labels[0].key, "env");
  EXPECT_STREQ(parsed.labels[0].value, "prod");
}

TEST(Options, SwitchesSources) {
  EXPECT_EQ(Parse("cpu=OFF").cpu_interval_ns, 0U);
  EXPECT_EQ(Parse("cpu=off,cpu").cpu_interval_ns, 10'000'000U);
  EXPECT_EQ(Parse("alloc=off").alloc_interval_bytes, 0U);
  EXPECT_TRUE(Parse("alloc=512k").alloc_interval_given);
  EXPECT_FALSE(Parse("alloc=1k,alloc").alloc_interval_given);
  EXPECT_FALSE(Parse("alloc=on").alloc_interval_given);
}

TEST(Options, ReadsSignals) {
  EXPECT_EQ(Parse("signal=27").signal, SIGPROF);
  EXPECT_EQ(Parse("signal=sigrtmin").signal, SIGRTMIN);
  EXPECT_EQ(Parse("signal=SIGRTMIN+3").signal, SIGRTMIN + 3);
  EXPECT_EQ(Parse("signal=RTMAX-1").signal, SIGRTMAX - 1);
  EXPECT_EQ(Parse("signal=40").signal, 40);
  for (const char *name : {"SIGSEGV", "SIGUSR2", "9", "32", "65", "SIG", "SIGRTMIN+31",
                           "SIGRTMIN-1", "SIGRTMAX-37", "SIGRTMAX-2", "62"}) {
    EXPECT_NE(Error(std::string("signal=") + name).find("try signal=SIG"), std::string::npos);
  }
}

TEST(Options, NamesTheNearestValidOption) {
  const std::pair<const char *, const char *> cases[] = {
      {"cpuu=5ms", "unknown option 'cpuu'; did you mean cpu=INTERVAL|off?"},
      {"allocations=1m", "did you mean alloc="},
      {"mem=1m", "did you mean memory="},
      {"dpeth=5", "did you mean depth="},
      {"--cpu=5ms", "did you mean cpu="},
      {"cpu 5ms", "did you mean cpu="},
      {"interval=5ms", "did you mean cpu="},
      {"file=x", "did you mean out="},
      {"cpu=5", "bad option 'cpu=5': a duration without a unit is ambiguous; try cpu=5ms"},
      {"cpu=5mss", "try cpu=5ms"},
      {"cpu=99us", "the least allowed is 100us; try cpu=100us"},
      {"cpu=11s", "the most allowed is 10s; try cpu=10s"},
      {"cpu=of", "try cpu=off"},
      {"cpu=0", "try cpu=off"},
      {"cpu=", "it needs a value; try cpu=10ms"},
      {"alloc=2g", "try alloc=1g"},
      {"live=5", "expected on or off"},
      {"engine=pref", "expected auto|perf|timer; try engine=perf"},
      {"depth=0", "try depth=1"},
      {"depth=65537", "try depth=65536"},
      {"memory=128", "the least allowed is 4m; try memory=128m"},
      {"disk=63k", "try disk=64k"},
      {"keep=3", "try keep=3d"},
      {"label=prod", "expected KEY:VALUE"},
      {"out", "it needs a value"},
      {"out='a", "its quote is not closed"},
      {"out='a'b", "a comma must follow"},
      {"wall=50", "try wall=50ms"},
      {"lock=5", "try lock=5ms"},
      {"span=!a.*", "bad option 'span': a pattern with ! only excludes"},
      {"preset=latnecy", "try preset=latency"},
      {"cpu=1,depth=0", "'cpu=1'"},
      {"\x1b[2J\ncpu", "'\\x1b[2J\\x0acpu'"},
  };
  for (auto [list, message] : cases) {
    EXPECT_NE(Error(list).find(message), std::string::npos) << Error(list);
  }
}

TEST(Options, SeesOnErrorOnEitherSideOfAMistake) {
  for (const char *list :
       {"onerror=continue,oops", "cpu=1,onerror=continue", "out='a,onerror=continue"}) {
    options parsed;
    char error[OPTIONS_MAX_ERROR];
    EXPECT_FALSE(options_parse(&parsed, list, error));
    EXPECT_TRUE(parsed.continue_on_error) << list;
  }
}

TEST(Options, PassesCommasByBackslashOrQuotes) {
  EXPECT_STREQ(Parse("out=a\\,b,cpu").out, "a,b");
  EXPECT_STREQ(Parse("out=\"a, b\" ,cpu").out, "a, b");
  EXPECT_STREQ(Parse("out=' a,b'").out, " a,b");
  EXPECT_STREQ(Parse("out=bob's\\dir=1").out, "bob's\\dir=1");
}

TEST(Options, KeepsTheLastValueOfALabelAndLimitsThem) {
  options parsed = Parse("label=a:1,label=url=http://x,label=a:2");
  ASSERT_EQ(parsed.label_count, 2U);
  EXPECT_STREQ(parsed.labels[0].value, "2");
  EXPECT_STREQ(parsed.labels[1].value, "http://x");
  std::string many;
  for (int i = 0; i < OPTIONS_MAX_LABELS; i++) many += "label=" + std::to_string(i) + ":x,";
  EXPECT_EQ(Parse(many).label_count, 32U);
  EXPECT_NE(Error(many + "label=more:x").find("32 labels at most"), std::string::npos);
}

TEST(Options, RefusesTextThatDoesNotFit) {
  EXPECT_EQ(Parse("service=" + std::string(255, 's')).service, std::string(255, 's'));
  EXPECT_NE(Error("service=" + std::string(256, 's')).find("255 bytes"), std::string::npos);
  EXPECT_NE(Error("out=" + std::string(PATH_MAX, 'o')).find("too long"), std::string::npos);
  EXPECT_EQ(Folder("out=" + std::string(PATH_MAX - 1, 'o')), "does not fit");
}

TEST(Options, ExpandsTheFolder) {
  utsname system{};
  ASSERT_EQ(uname(&system), 0);
  std::string pid = std::to_string(getpid());
  EXPECT_EQ(Folder(""), std::filesystem::current_path() / ("dunlin-" + pid));
  EXPECT_EQ(Folder("out=/r/%h-%p/%%p/5%"),
            std::string("/r/") + system.nodename + "-" + pid + "/%p/5%");
  setenv("HOME", "/home/100%p", 1);
  EXPECT_EQ(Folder("out=~/rec"), "/home/100%p/rec");
  unsetenv("HOME");
  EXPECT_NE(Error("out=~/rec").find("HOME is not set"), std::string::npos);
}

std::string RandomText(std::mt19937 &random, std::string_view alphabet) {
  std::string result(1 + random() % 8, ' ');
  for (char &c : result) c = alphabet[random() % alphabet.size()];
  return result;
}

TEST(OptionsProperty, AnAppendedValueIsReadBackExactly) {
  std::mt19937 random(1);
  for (int i = 0; i < 2000; i++) {
    std::string value = RandomText(random, "a ,\\\"'=\n%\xc3");
    char list[64] = "";
    ASSERT_TRUE(options_append(list, sizeof list, "service", value.c_str()));
    ASSERT_TRUE(options_append(list, sizeof list, "depth", "7"));
    options parsed = Parse(list);
    ASSERT_EQ(parsed.service, value) << list;
    ASSERT_EQ(parsed.depth, 7U) << list;
  }
  char list[12] = "cpu=5ms";
  EXPECT_FALSE(options_append(list, sizeof list, "out", "x"));
  EXPECT_STREQ(list, "cpu=5ms");
}

TEST(OptionsProperty, EverySuggestionIsValid) {
  std::mt19937 random(2);
  options parsed = Parse("");
  for (const option_row *row = option_rows; row->name != nullptr; row++) {
    for (int i = 0; i < 300; i++) {
      std::string value = RandomText(random, "00119.mskdg -");
      refusal first{};
      refusal second{};
      if (option_set(&parsed, row, value.c_str(), &first)) continue;
      ASSERT_TRUE(option_set(&parsed, row, first.suggestion, &second))
          << row->name << "=" << value << " suggests " << first.suggestion;
    }
  }
}

TEST(Options, ReadsTheBudgetAsAPercentage) {
  EXPECT_EQ(Parse("").budget_ppm, 0U);
  EXPECT_EQ(Parse("budget=1%").budget_ppm, 10'000U);
  EXPECT_EQ(Parse("budget=2").budget_ppm, 20'000U);
  EXPECT_EQ(Parse("budget=.01 %").budget_ppm, 100U);
  EXPECT_EQ(Parse("budget=50%,budget=OFF").budget_ppm, 0U);
  EXPECT_EQ(Error("budget=0.001%"),
            "bad option 'budget=0.001%': the least allowed is 0.01%; try budget=0.01%");
  EXPECT_EQ(Error("budget=100"),
            "bad option 'budget=100': the most allowed is 50%; try budget=50%");
  EXPECT_EQ(Error("budget"), "bad option 'budget': it needs a value; try budget=1%");
}

TEST(Options, AppliesAllOfAListOrNone) {
  options in_force = Parse("cpu=5ms,depth=9,label=a:1");
  char error[OPTIONS_MAX_ERROR];
  ASSERT_TRUE(options_apply(&in_force, "cpu=1ms,label=b:2", error));
  EXPECT_FALSE(options_apply(&in_force, "cpu=2ms,alloc=lots,depth=3", error));
  EXPECT_TRUE(std::string(error).contains("alloc=lots"));
  EXPECT_EQ(in_force.cpu_interval_ns, 1'000'000U);
  EXPECT_EQ(in_force.depth, 9U);
  EXPECT_EQ(in_force.label_count, 2U);
}

TEST(Options, ReadsTheSourcesOfMemory) {
  options bare = Parse("live,nativemem,counters");
  EXPECT_TRUE(bare.live && bare.counters && !bare.native_is_exact && !bare.alloc_is_exact);
  EXPECT_EQ(bare.native_interval_bytes, 512U << 10);
  options exact = Parse("alloc=Exact,nativemem=EXACT");
  EXPECT_TRUE(exact.alloc_is_exact && exact.native_is_exact && !exact.live && !exact.counters);
  options off = Parse("alloc=exact,nativemem=exact,live,alloc=1k,nativemem=off,live=no");
  EXPECT_FALSE(off.alloc_is_exact || off.native_is_exact || off.native_interval_bytes || off.live);
}

TEST(Options, LetsWallAndLockOverruleThePresetInAnyOrder) {
  using Settings = std::tuple<uint64_t, uint32_t, bool, uint64_t>;
  auto settings = [](const options &of) {
    return Settings{of.wall_interval_ns, of.wall_stride, of.lock, of.lock_threshold_ns};
  };
  EXPECT_EQ(settings(Parse("")), Settings(0, 1, false, 0));
  EXPECT_EQ(settings(Parse("wall,lock")), Settings(20000000, 1, true, 10000));
  EXPECT_EQ(settings(Parse("lock=0")), Settings(0, 1, true, 0));
  EXPECT_EQ(settings(Parse("wall=5ms,preset=latency")), Settings(5000000, 1, true, 1000000));
  EXPECT_EQ(settings(Parse("preset=Latency,lock=off")), Settings(10000000, 25, false, 0));

  options changed = Parse("wall=5ms,span=a.*,time=b.*");
  char error[OPTIONS_MAX_ERROR];
  ASSERT_TRUE(options_apply(&changed, "preset=latency,span=!a.B.*,time=off", error)) << error;
  EXPECT_EQ(settings(changed), Settings(10000000, 25, true, 1000000));
  EXPECT_STREQ(changed.span_patterns, "!a.B.*\na.*");
  EXPECT_STREQ(changed.time_patterns, "");
  ASSERT_TRUE(options_apply(&changed, "preset=off", error)) << error;
  EXPECT_EQ(settings(changed), settings(Parse("")));
}

TEST(Options, KnowsOfEachWhetherItNeedsANewRun) {
  const std::map<std::string, std::pair<std::string, bool>> changes = {
      {"cpu", {"off", false}},
      {"alloc", {"1k", false}},
      {"budget", {"1%", false}},
      {"onerror", {"continue", false}},
      {"time", {"a.*", false}},
      {"clock", {"both", false}},
      {"out", {"x", true}},
      {"engine", {"timer", true}},
      {"signal", {"VTALRM", true}},
      {"walker", {"asgct", true}},
      {"depth", {"5", true}},
      {"memory", {"8m", true}},
      {"disk", {"8m", true}},
      {"keep", {"1h", true}},
      {"share", {"group", true}},
      {"service", {"x", true}},
      {"label", {"a:2", true}},
      {"live", {"on", false}},
      {"nativemem", {"exact", false}},
      {"counters", {"on", false}},
      {"wall", {"5ms", false}},
      {"lock", {"5ms", false}},
      {"span", {"a.*", false}},
      {"preset", {"latency", false}},
  };
  options before = Parse("label=a:1,label=b:1");
  for (const option_row *row = option_rows; row->name != nullptr; row++) {
    auto [value, needed] = changes.at(row->name);
    options after = Parse(std::string("label=b:1,label=a:1,") + row->name + "=" + value);
    EXPECT_EQ(options_need_new_run(&before, &after), needed) << row->name;
  }
}

}  // namespace
