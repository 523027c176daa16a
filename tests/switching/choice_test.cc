// The parts of switching that need no JVM.
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <thread>

#include "tests/switching/reference.h"

extern "C" {
#include "agent/budget/budget.h"
#include "agent/options/options.h"
#include "agent/timing/plan.h"
}

namespace {

constexpr int kThreads = 4;
constexpr int64_t kSecond = 1'000'000'000;

// The list, or the reason for refusing.
std::string spelled(const std::string &typed) {
  char list[PATTERN_LIST_SIZE] = "";
  refusal refused = {};
  if (pattern_list_add(list, typed.c_str(), &refused)) return list;
  EXPECT_STREQ(list, "");
  return std::string("refused: ") + refused.reason;
}

selection *selection_of(const std::string &typed) {
  static selection chosen;
  std::string list = spelled(typed);
  EXPECT_FALSE(list.starts_with("refused")) << typed;
  selection_init(&chosen, list.c_str());
  return &chosen;
}

// `meanwhile` is repeated until the threads have ended.
template <typename Work, typename Meanwhile>
void in_parallel(Work work, Meanwhile meanwhile) {
  std::atomic<int> running = kThreads;
  std::thread threads[kThreads];
  for (std::thread &thread : threads) {
    thread = std::thread([&] {
      work();
      running--;
    });
  }
  while (running > 0) meanwhile();
  for (std::thread &thread : threads) thread.join();
}

TEST(Patterns, HaveOneSpelling) {
  const char *const cases[][2] = {
      {"a/b/C::f", "a.b.C.f"},
      {" ! C#f ", "!C.f"},
      {"C::new(int, String...)", "C.<init>(int,String[])"},
      {"C::newer", "C.newer"},
      {",A;;B, A,", "A\nB"},
      {"A.f(int,long);B.g(),C", "A.f(int,long)\nB.g()\nC"},
      {"A.f(La/B;I)V;B", "A.f(La/B;I)V\nB"},
      {"A.f()[La/B;B;A.g()La/B;;C", "A.f()[La/B;\nB\nA.g()La/B;\nC"},
      {"A.f(I*", "A.f(I*"},
  };
  for (const auto &[typed, list] : cases) EXPECT_EQ(spelled(typed), list);
}

TEST(Patterns, AreRefusedWithTheCause) {
  const char *const cases[][2] = {
      {";,", "names no class"},  {"A,!", "names no class"},     {"(I)V", "names no class"},
      {"a.b.", "* may be"},      {"a/b/", "* may be"},          {"A::", "* may be"},
      {"A#(I)", "* may be"},     {"a\\.b", "only wildcard"},    {"A.[gs]et", "only wildcard"},
      {"A.f(int", "not closed"}, {"A\nB", "control character"},
  };
  for (const auto &[typed, cause] : cases) {
    EXPECT_NE(spelled(typed).find(cause), std::string::npos) << typed << ": " << spelled(typed);
  }
}

TEST(Patterns, AreLimitedInNumberAndSize) {
  std::string many;
  for (int i = 0; i < MOST_PATTERNS; i++) many += "C" + std::to_string(i) + ",";
  EXPECT_EQ(selection_of(many + "C0")->count, 64);
  EXPECT_TRUE(spelled(many + "D").starts_with("refused"));
  EXPECT_EQ(spelled(std::string(4094, 'x')).size(), 4094);
  for (size_t size : {4088, 4090, 4091, 9000}) {
    EXPECT_TRUE(spelled(std::string(size, 'x') + "::new").starts_with("refused")) << size;
  }
  // Each grows from four bytes to six in a class file.
  std::string birds, in_class_file;
  for (int i = 0; i < 1023; i++) birds += "\U0001F426", in_class_file += "\xed\xa0\xbd\xed\xb0\xa6";
  EXPECT_EQ(selection_of_class(selection_of(birds), view(in_class_file)), COVERS_ALL);
}

TEST(Patterns, ReplaceThoseInForceUnlessTheyOnlyExclude) {
  static options now;
  char error[OPTIONS_MAX_ERROR];
  EXPECT_FALSE(options_parse(&now, "time=!A", error));
  ASSERT_TRUE(options_parse(&now, "time=A.f(int,long),time=B", error));
  const struct {
    const char *change;
    bool is_accepted;
    const char *list;
  } steps[] = {
      {"cpu=1ms", true, "A.f(int,long)\nB"},
      {"time=!B.g", true, "!B.g\nA.f(int,long)\nB"},
      {"time=C;!D", true, "C\n!D"},
      {"time=off,time=!E", false, "C\n!D"},
      {"time=E,F*", false, "C\n!D"},
      {"time=E,time=off", true, ""},
      {"time=!E", false, ""},
  };
  for (const auto &step : steps) {
    EXPECT_EQ(options_apply(&now, step.change, error), step.is_accepted) << step.change;
    EXPECT_STREQ(now.time_patterns, step.list) << step.change;
  }
}

TEST(Selection, FollowsTheManual) {
  const char *const cart = "com/shop/Cart", *const map = "java/util/HashMap";
  const char *const mixed = "(I[Ljava/util/Map$Entry;)J";
  const struct {
    const char *typed, *holder, *name, *descriptor;
    bool is_chosen;
  } cases[] = {
      {"com.shop.*", "com/shop/tax/Rate$1", "f", "()V", true},
      {"com.shop", cart, "add", "()V", false},
      {"Cart", cart, "add", "()V", true},
      {"Cart", "com/shop/Cart$Line", "add", "()V", false},
      {"Cart*", "com/shop/Cart$Line", "add", "()V", true},
      {"*art", cart, "add", "()V", false},
      {"*art.*", cart, "add", "()V", true},
      {"shop.Cart", cart, "add", "()V", false},
      {"cart", cart, "add", "()V", false},
      {"HashMap", map, "put", "()V", false},
      {"*.HashMap", map, "put", "()V", true},
      {"java.*,!HashMap.put", map, "put", "()V", false},
      {"!Cart,Cart.add", cart, "add", "()V", false},
      {"Cart.add(I[Ljava/util/Map$Entry;)J", cart, "add", mixed, true},
      {"Cart.add(I[Ljava/util/Map$Entry;)", cart, "add", mixed, true},
      {"Cart.add(I[Ljava/util/Map$Entry;)V", cart, "add", mixed, false},
      {"Cart.add(I*", cart, "add", mixed, true},
      {"Cart.add(int, Entry...)", cart, "add", mixed, true},
      {"Cart.add(int,java.util.Map$Entry[])", cart, "add", mixed, true},
      {"Cart.add(int,Entry)", cart, "add", mixed, false},
      {"Cart.add(int,Entry[][])", cart, "add", mixed, false},
      {"Cart.add(int)", cart, "add", mixed, false},
      {"Cart.add()", cart, "add", "(I)V", false},
      {"Cart.add(int)", cart, "add", "", true},
      {"Cart,!Cart.add(int)", cart, "add", "", true},
  };
  for (const auto &one : cases) {
    selection *chosen = selection_of(one.typed);
    EXPECT_EQ(
        selection_has(chosen, text_of(one.holder), text_of(one.name), text_of(one.descriptor)),
        one.is_chosen)
        << one.typed << " on " << one.holder;
    EXPECT_TRUE(is_consistent(selection_of_class(chosen, text_of(one.holder)), one.is_chosen))
        << one.typed;
  }
}

TEST(Selection, KnowsWhichPatternsHaveMatched) {
  selection *chosen = selection_of("A.f,A.g,!A.f,!B");
  selection_has(chosen, text_of("A"), text_of("f"), text_of("()V"));
  selection_of_class(chosen, text_of("B"));
  for (size_t line = 0; line < 4; line++) {
    EXPECT_EQ(selection_has_matched(chosen, line), line % 2 == 0) << line;
  }
}

TEST(Selection, AgreesWithThePlainRules) {
  std::mt19937 random(5);
  auto some = [&](const std::vector<const char *> &pieces, unsigned most) {
    std::string joined;
    for (unsigned left = 1 + random() % most; left > 0; left--) {
      joined += pieces[random() % pieces.size()];
    }
    return joined;
  };
  int chosen_count = 0, decided_by_class = 0;
  for (int round = 0; round < 10'000; round++) {
    std::string typed;
    for (const char *start : {"", ",", ",!"}) {
      typed += start + some({"a", "b", "*", "*", "a.", ".", "sun."}, 3) + some({"a", "b", "*"}, 1);
    }
    std::string holder = some({"", "a/", "sun/", "b/"}, 2) + some({"a", "b"}, 2);
    std::string name = some({"a", "b"}, 2);
    selection *chosen = selection_of(typed);
    bool expected = plainly_selects(spelled(typed).c_str(), holder, name);
    coverage of_class = selection_of_class(chosen, view(holder));
    ASSERT_TRUE(selection_has(chosen, view(holder), view(name), text_of("()V")) == expected &&
                is_consistent(of_class, expected))
        << typed << " on " << holder << "." << name;
    chosen_count += expected;
    decided_by_class += of_class != COVERS_SOME;
  }
  EXPECT_GT(chosen_count, 1000);
  EXPECT_GT(decided_by_class, 1000);
}

TEST(ClassMarks, KeepEveryProbedClassWhileOthersAreForgotten) {
  constexpr int kClasses = 2000;
  class_marks *marks = class_marks_create(32 << 10);
  for (int i = 0; i < 2 * kClasses; i++) {
    class_marks_add(marks, view(std::to_string(i)), CLASS_PROBED | CLASS_CURRENT);
  }
  class_marks_begin_plan(marks);
  in_parallel(
      [&] {
        for (int i = 0; i < 3 * kClasses; i++) {
          class_marks_add(marks, view(std::to_string(i)), CLASS_VISITED);
          if (i % 2 == 0)
            class_marks_add(marks, view(std::to_string(i)), CLASS_PROBED | CLASS_CURRENT);
        }
      },
      [&] { class_marks_forget_restored(marks); });
  class_marks_forget_restored(marks);
  EXPECT_EQ(class_marks_current(marks), 3 * kClasses / 2);
  class_marks_begin_plan(marks);
  for (int i = 0; i < 3 * kClasses; i++) {
    ASSERT_EQ(class_marks_of(marks, view(std::to_string(i))), i % 2 == 0 ? CLASS_PROBED : 0) << i;
  }
  class_marks_destroy(marks);
}

TEST(ClassMarks, RefuseAClassThatTheyCouldNotRemember) {
  class_marks *marks = class_marks_create(256);
  int added = 0;
  for (int i = 0; i < 200; i++) {
    bool has_room = class_marks_add(marks, view(std::to_string(i)), CLASS_PROBED);
    EXPECT_EQ(class_marks_of(marks, view(std::to_string(i))), has_room ? CLASS_PROBED : 0);
    added += has_room;
  }
  EXPECT_GT(added, 50);
  EXPECT_LT(added, 64);
  class_marks_destroy(marks);
}

// ThreadSanitizer also sees any write to a plan that a thread still reads.
TEST(Plan, IsNeverRedraftedWhileAThreadHoldsIt) {
  std::atomic<uint32_t> published = 0;
  in_parallel(
      [&] {
        for (int seen = 0; seen < 100 || published < 100; std::this_thread::yield()) {
          const plan *held = plan_enter();
          if (held == nullptr) continue;
          uint32_t number = held->number;
          if (++seen % 8 == 0) std::this_thread::yield();
          EXPECT_EQ(held->selection[FOR_TIMING].count, number);
          plan_leave();
        }
      },
      [&] {
        plan *draft = plan_draft();
        if (draft == nullptr) return;
        draft->selection[FOR_TIMING].count = draft->number = ++published;
        if (published % 3 == 0) plan_publish(nullptr);
        plan_publish(draft);
        std::this_thread::yield();
      });
  ASSERT_TRUE(plan_await_quiet(0));
  ASSERT_NE(plan_enter(), nullptr);
  plan_publish(nullptr);
  EXPECT_EQ(plan_enter(), nullptr);
  EXPECT_FALSE(plan_await_quiet(0));
  EXPECT_EQ(plan_draft(), nullptr);
  plan_leave();
  EXPECT_TRUE(plan_await_quiet(0));
}

TEST(Skipped, ListsEachNameOnceAndCountsThoseWithoutRoom) {
  constexpr size_t kNames = 1500;
  static std::map<std::string, std::string> lists;
  static std::map<std::string, uint64_t> counts;
  skipped_sink sink = {[](const char *key, const char *value) { lists[key] = value; },
                       [](const char *key, uint64_t value) { counts[key] = value; }};
  for (bool has_room : {true, false}) {
    lists.clear();
    counts.clear();
    size_t memory = has_room ? 1 << 20 : 8 << 10;
    skipped *names = skipped_create(memory);
    in_parallel(
        [&] {
          for (size_t i = 0; i < kNames; i++) {
            std::string name = "f" + std::to_string(i);
            method_names method = {text_of("a/B"), view(name), text_of("()V"), {}};
            skipped_add(names, &method, SKIP_INTRINSIC);
            skipped_add(names, &method, SKIP_RUNNING);
          }
        },
        [&] { skipped_publish(names, sink); });
    skipped_publish(names, sink);
    size_t lines = 0;
    for (const auto &[key, list] : lists) lines += std::count(list.begin(), list.end(), '\n');
    EXPECT_EQ(lines, counts["time.skipped.intrinsic"] + counts["time.skipped.running"]);
    EXPECT_EQ(counts["time.skipped.unlisted"] == 0, has_room);
    EXPECT_LE(skipped_memory(names), memory);
    EXPECT_NE(lists["time.skipped.intrinsic"].find("\na.B.f0()V\n"), std::string::npos);
    if (has_room) {
      EXPECT_EQ(lines, kNames);
      EXPECT_EQ(counts["time.skipped.running"], 0);
    }
    skipped_destroy(names);
  }
}

class ExactBudget : public testing::Test {
 protected:
  ExactBudget() {
    budget_reset(&state, now);
  }

  // Both in cores, for a second, against a budget of 1%.
  void spend(double program, double probes) {
    now.time += kSecond;
    now.exact_ns += static_cast<int64_t>(probes * kSecond);
    now.process_ns += static_cast<int64_t>((program + probes) * kSecond);
  }

  bool allows(double program, double probes) {
    spend(program, probes);
    return budget_allows_exact(&state, 10'000, now);
  }

  budget_reading now = {};
  budget state = {};
};

TEST_F(ExactBudget, GivesTimingFourFifthsOfEachSecond) {
  EXPECT_TRUE(allows(1, 0.0079));
  EXPECT_FALSE(allows(1, 0.0081));
  EXPECT_TRUE(allows(4, 0.03));
  EXPECT_FALSE(allows(0, 3));
  // An idle program counts as a quarter of a core.
  EXPECT_TRUE(allows(0.001, 0.0019));
  EXPECT_FALSE(allows(0.001, 0.0021));
}

TEST_F(ExactBudget, DoesNotHoldEarlierPatternsAgainstNewOnes) {
  spend(1, 0.5);
  budget_forget_exact(&state, now);
  EXPECT_TRUE(allows(1, 0.001));
}

TEST_F(ExactBudget, LeavesSamplingWhatTimingDoesNotTake) {
  for (double probes : {0.0, 0.007}) {
    ASSERT_TRUE(allows(1, probes));
    now.capture_ns[EVENT_CPU] += kSecond / 200;
    budget_review(&state, 10'000, now);
    EXPECT_EQ(state.stretch[EVENT_CPU] > 1, probes > 0);
  }
}

TEST_F(ExactBudget, MakesRoomForSpansOfAnyCostAndDoesNotBlameTiming) {
  for (double spans : {0.0, 0.007, 0.009, 0.011, 0.5}) {
    budget_reset(&state, now);
    now.span_ns += static_cast<int64_t>(spans * kSecond);
    EXPECT_TRUE(allows(1 + spans, 0.0001)) << spans;
    EXPECT_EQ(budget_covers_spans(&state, 10'000, now), spans < 0.01) << spans;
    now.capture_ns[EVENT_CPU] += kSecond / 200;
    budget_review(&state, 10'000, now);
    EXPECT_EQ(state.stretch[EVENT_CPU] > 1, spans > 0) << spans;
    EXPECT_LT(state.stretch[EVENT_CPU], 10) << "sampling keeps a fifth";
  }
}

}  // namespace
