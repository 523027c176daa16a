// The selectors that choose requests, against a plain model.
#include <algorithm>
#include <cmath>
#include <random>

#include "tests/command/latency_fixture.h"
#include "tests/jvm/harness/json.h"

namespace {

// Spans of every length over many segments of two runs, whose ids are the same.
class Model : public Slow, public testing::WithParamInterface<int> {
 protected:
  struct Span {
    Request request;
    uint64_t start, end;
    bool is_lost;
    std::vector<uint64_t> sample_times;
  };

  using Spanned = std::map<uint64_t, Span>;

  struct Question {
    std::string name, trace, colour;
    uint64_t least_ns = 0, percent = 0, from = 0, to = kLength;
  };

  static constexpr uint64_t kLength = 2400 * kSecond;

  uint64_t Below(uint64_t limit) {
    return random_() % limit;
  }

  Span Invent(uint64_t id, const Spanned &earlier) {
    // Lengths are far enough apart for a percentile to have one answer.
    uint64_t ns = static_cast<uint64_t>(1e7 * std::pow(1.04, lengths_.back())) / kMs * kMs +
                  lengths_.back() * kMs;
    lengths_.pop_back();
    Span span = {{id, Named(std::string(1, "abc"[Below(3)])), ns}, 0, 0, Below(12) == 0, {}};
    uint64_t from = 0, to = kLength - kSecond;
    if (auto outer = earlier.find(Below(id + id / 4));
        outer != earlier.end() && outer->second.request.ns > ns) {
      span.request.parent = outer->first;
      from = outer->second.start, to = outer->second.end;
    }
    span.start = from + Below(to - from - ns) / kMs * kMs;
    span.end = span.start + ns;
    span.request.is_open = span.request.parent == 0 && Below(15) == 0;
    if (Below(3) == 0) span.request.trace = "t" + to_string(Below(3));
    if (Below(3) == 0) span.request.labels = {{"colour", Below(2) == 0 ? "red" : "blue"}};
    for (uint64_t i = Below(4); i > 0; i--)
      span.sample_times.push_back(span.start + Below(ns) / kMs * kMs);
    return span;
  }

  void Write(const Spanned &spans, const std::string &run) {
    std::multimap<uint64_t, std::function<void(Jvm &)>> steps;
    for (const auto &entry : spans) {
      const Span &span = entry.second;
      uint64_t id = entry.first;
      for (uint64_t time : span.sample_times) {
        steps.emplace(
            time, [=](Jvm &jvm) { jvm.In(id).Cpu(Calls("R" + run + ".s" + to_string(id)), 1); });
      }
      if (span.is_lost) continue;
      Request request = span.request, part = request;
      part.is_open = true;
      for (part.ns = 30 * kSecond; part.ns < request.ns; part.ns *= 2) {
        steps.emplace(span.start + part.ns, [=](Jvm &jvm) { jvm.Span(part); });
      }
      steps.emplace(span.end, [=](Jvm &jvm) {
        request.is_open ? (void)jvm.Span(request) : End(jvm, request);
      });
      if (Below(4) == 0) {
        steps.emplace(span.end + kSecond, [=](Jvm &jvm) { jvm.AtNs(span.end).Span(request); });
      }
    }
    for (uint64_t second = 0; second <= kLength / kSecond; second += 50) {
      steps.emplace(second * kSecond, [=](Jvm &jvm) { jvm.At(second); });
    }
    Jvm jvm(folder_, Latency({{"pid", run}}));
    for (const auto &[time, step] : steps) step(jvm.AtNs(time));
  }

  static bool EndsIn(const Span &span, const Question &question) {
    return !span.is_lost && !span.request.is_open && span.end >= question.from &&
           span.end < question.to;
  }

  static Strings Flags(const Question &question) {
    Strings flags = {"--from",
                     "+" + to_string(question.from / kSecond) + "s",
                     "--to",
                     "+" + to_string(question.to / kSecond) + "s",
                     "--slower-than",
                     question.percent != 0 ? "p" + to_string(question.percent)
                                           : to_string(question.least_ns) + "ns"};
    if (!question.name.empty()) flags.insert(flags.end(), {"--span", question.name});
    if (!question.trace.empty()) flags.insert(flags.end(), {"--trace", question.trace});
    if (!question.colour.empty())
      flags.insert(flags.end(), {"--span-label", "colour:" + question.colour});
    return flags;
  }

  // Checks each name's threshold against the lengths of the spans that ended in the range.
  std::map<std::string, uint64_t> CheckThresholds(const Json &names, const Question &question) {
    std::map<std::string, uint64_t> thresholds = {
        {"a", question.least_ns}, {"b", question.least_ns}, {"c", question.least_ns}};
    for (int i = 0; i < names.size(); i++) {
      std::string name = names[i]["name"].text();
      uint64_t count = 0, slow = 0;
      if (question.percent != 0)
        thresholds[name] = static_cast<uint64_t>(names[i]["threshold_ns"].number());
      for (const Spanned &run : runs_) {
        for (const auto &[id, span] : run) {
          if (!EndsIn(span, question) || span.request.name.name != name) continue;
          count++;
          slow += span.request.ns >= thresholds[name];
        }
      }
      EXPECT_EQ(names[i]["requests"].number(), count);
      EXPECT_EQ(names[i]["matched"].number(), slow);
      EXPECT_EQ(names[i]["kept"].number(), slow);
      if (question.percent == 0 || count == 0) continue;
      EXPECT_EQ(slow, std::max<uint64_t>(count * (100 - question.percent) / 100, 1));
    }
    return thresholds;
  }

  static std::vector<const Request *> Around(const Spanned &run, uint64_t id) {
    std::vector<const Request *> chain;
    for (; id != 0 && !run.at(id).is_lost; id = run.at(id).request.parent)
      chain.push_back(&run.at(id).request);
    return chain;
  }

  static bool HasTags(const std::vector<const Request *> &chain, const Question &question) {
    bool has_trace = question.trace.empty(), has_colour = question.colour.empty();
    for (const Request *each : chain) {
      has_trace |= each->trace == question.trace;
      has_colour |= each->labels.contains("colour") && each->labels.at("colour") == question.colour;
    }
    return has_trace && has_colour;
  }

  size_t Check(const Question &question) {
    Strings flags = Flags(question);
    SCOPED_TRACE(testing::PrintToString(flags));
    Strings listing = flags;
    listing.insert(listing.end(), {"--slowest", "20"});
    Json json(Spans(listing));
    auto thresholds = CheckThresholds(json["selection"]["names"], question);
    auto passes = [&](const Request *each) {
      return (question.name.empty() || each->name.name == question.name) &&
             each->ns >= thresholds[each->name.name];
    };
    Strings stacks;
    std::map<uint64_t, size_t, std::greater<>> listed;  // samples, by the request's length
    for (size_t run = 0; run < runs_.size(); run++) {
      for (const auto &[id, span] : runs_[run]) {
        auto chain = Around(runs_[run], id);
        long count = std::ranges::count_if(span.sample_times, [&](uint64_t time) {
          return time >= question.from && time < question.to;
        });
        if (count > 0 && std::ranges::any_of(chain, passes) && HasTags(chain, question)) {
          stacks.push_back("R" + to_string(run + 1) + ".s" + to_string(id) + " " +
                           to_string(count));
        }
        for (; !chain.empty(); chain.erase(chain.begin())) {
          const Span &outer = runs_[run].at(chain[0]->id);
          if (passes(chain[0]) && HasTags(chain, question) && outer.end >= question.from &&
              outer.start < question.to) {
            listed[chain[0]->ns] += span.sample_times.size();
          }
        }
      }
    }
    std::ranges::sort(stacks);
    EXPECT_EQ(Collapsed(flags), stacks);
    EXPECT_EQ(json["slowest"].size(), std::min<size_t>(listed.size(), 20));
    auto expected = listed.begin();
    for (int i = 0; i < json["slowest"].size() && expected != listed.end(); i++, ++expected) {
      Json request = json["slowest"][i];
      double sum = 0;
      for (const char *part : {"cpu_ns", "lock_ns", "gc_ns", "other_ns"})
        sum += request["split"][part].number();
      EXPECT_EQ(sum, expected->first);
      EXPECT_EQ(request["samples"].number(), expected->second);
    }
    return stacks.size();
  }

  std::mt19937_64 random_{static_cast<uint64_t>(GetParam())};
  std::vector<uint64_t> lengths_;
  std::vector<Spanned> runs_{2};
};

TEST_P(Model, TheSelectorsChooseWhatAPlainModelDoes) {
  for (uint64_t i = 0; i < 310; i++) lengths_.push_back(i);
  for (size_t i = lengths_.size(); i > 1; i--) std::swap(lengths_[i - 1], lengths_[Below(i)]);
  for (size_t run = 0; run < runs_.size(); run++) {
    for (uint64_t id = 1; id <= 155; id++) runs_[run].emplace(id, Invent(id, runs_[run]));
    Write(runs_[run], to_string(run + 1));
  }
  ASSERT_GT(std::stoi(JsonAt(Answer("info", {"--json"}), "segments")), 12);
  size_t stacks = Check({});
  for (int i = 0; i < 8; i++) {
    Question question;
    if (Below(2) == 0) question.name = std::string(1, "abc"[Below(3)]);
    if (Below(4) == 0) question.trace = "t" + to_string(Below(3));
    if (Below(4) == 0) question.colour = "red";
    if (Below(2) == 0) question.percent = 50 + Below(50);
    if (question.percent == 0) question.least_ns = kMs << Below(20);
    if (Below(3) > 0) question.from = Below(1800) * kSecond;
    if (Below(3) > 0) question.to = question.from + (1 + Below(599)) * kSecond;
    stacks += Check(question);
  }
  EXPECT_GT(stacks, 150);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Model,
                         testing::Range(1, getenv("DUNLIN_FULL_SIZE") != nullptr ? 20 : 2));

}  // namespace
