// Profiles that are split into messages keep every value, and each message keeps its limits.
#include <zlib.h>

#include <random>
#include <set>

#include "tests/command/fixture.h"
#include "tests/otlp/decoded.h"

#undef FAIL  // the command has its own
extern "C" {
#include "tools/dunlin/formats/messages.h"
}

namespace {

text View(const std::string &string) {
  return {string.data(), string.size()};
}

std::string Gunzip(text gzipped) {
  z_stream stream = {};
  inflateInit2(&stream, 16 + MAX_WBITS);
  stream.next_in = reinterpret_cast<Bytef *>(const_cast<char *>(gzipped.bytes));
  stream.avail_in = gzipped.size;
  std::string whole;
  int status = Z_OK;
  while (status == Z_OK) {
    Bytef chunk[1 << 16];
    stream.next_out = chunk;
    stream.avail_out = sizeof chunk;
    status = inflate(&stream, Z_NO_FLUSH);
    whole.append(chunk, stream.next_out);
  }
  EXPECT_EQ(status, Z_STREAM_END);
  EXPECT_EQ(stream.avail_in, 0);
  inflateEnd(&stream);
  return whole;
}

// One run's profiles, and their totals by the names of their types.
class Source {
 public:
  explicit Source(const std::vector<event_kind> &kinds, grouping by = BY_NOTHING)
      : queries_(kinds.size()) {
    for (size_t i = 0; i < kinds.size(); i++) {
      queries_[i].event = &events[kinds[i]];
      queries_[i].grouping = by;
      profiles_.push_back(profile_create(&queries_[i]));
      profiles_[i].range = {kStart, kStart + 10 * kSecond};
    }
  }
  Source(const Source &) = delete;
  ~Source() {
    for (profile &each : profiles_) profile_release(&each);
  }

  uint32_t Enter(size_t which, uint32_t node, const std::string &name) {
    profile &chosen = profiles_[which];
    if (node == TREE_ROOT && chosen.query->grouping == BY_NOTHING) {
      node = tree_child(&chosen.tree, TREE_ROOT, 0);
    }
    symbol frame = {};
    frame.name = frame.file = View(name);
    frame.file.size = name.size() % 3 == 0 ? name.size() : 0;
    frame.function_size = name.size();
    frame.kind = node == TREE_ROOT ? SYMBOL_GROUP : FRAME_JAVA;
    return tree_child(&chosen.tree, node, symbols_add(&chosen.symbols, &frame));
  }

  // The same amount of each value.
  void Add(size_t which, uint32_t node, uint64_t amount) {
    const event *kind = queries_[which].event;
    for (int i = 0; i < values_of(kind); i++) {
      profiles_[which].tree.nodes[node].self[i] += amount;
      totals[std::string(kind->values[i].pprof_type) + "/" + kind->values[i].pprof_unit] += amount;
    }
  }

  void Finish() {
    for (profile &each : profiles_) {
      tree_add_up(&each.tree);
      tree_link(&each.tree);
      std::copy_n(each.tree.nodes[TREE_ROOT].total, ROW_VALUES, each.totals);
    }
  }

  // The sink refuses the message after the first `wanted`.
  Strings Split(const std::string &format, message_limits limits, size_t wanted = SIZE_MAX) const {
    std::vector<property> facts;
    for (const auto &[key, value] : properties) facts.push_back({View(key), View(value)});
    revision only = {0, UINT64_MAX, facts.data(), facts.size()};
    segment run = {};
    run.revisions = &only;
    run.revision_count = 1;
    run.properties = facts.data();
    run.property_count = facts.size();
    std::pair<Strings, size_t> taken = {{}, wanted};
    message_sink *sink = [](void *state, text message) {
      auto &[messages, most] = *static_cast<decltype(taken) *>(state);
      messages.push_back(Gunzip(message));
      return messages.size() <= most;
    };
    bool is_done = true;
    if (format == "otlp") {
      is_done = otlp_messages(profiles_.data(), profiles_.size(), &run, &limits, sink, &taken);
    } else {
      for (const profile &each : profiles_) {
        is_done = is_done && pprof_messages(&each, &limits, sink, &taken);
      }
    }
    EXPECT_EQ(is_done, taken.first.size() <= wanted);
    return taken.first;
  }

  std::map<std::string, std::string> properties = {{"service", "shop"}, {"pid", "41"}};
  Sums totals;

 private:
  std::vector<query> queries_;
  std::vector<profile> profiles_;
};

class Messages : public testing::TestWithParam<std::string> {
 protected:
  static Decoded SplitWithin(const Source &source, const message_limits &limits) {
    Strings messages = source.Split(GetParam(), limits);
    EXPECT_TRUE(messages == source.Split(GetParam(), limits));
    for (const std::string &message : messages) {
      EXPECT_LE(message.size(), limits.bytes != 0 ? limits.bytes : SIZE_MAX);
    }
    Decoded decoded = Decode(GetParam(), messages);
    EXPECT_EQ(decoded.size(), messages.size());
    for (const DecodedResource &resource : decoded) {
      for (const DecodedProfile &profile : resource.profiles) {
        EXPECT_LE(profile.samples.size(), limits.stacks != 0 ? limits.stacks : SIZE_MAX);
        size_t depth = 0;
        for (const auto &sample : profile.samples) depth = std::max(depth, sample.frames.size());
        EXPECT_LE(depth, limits.depth != 0 ? limits.depth : SIZE_MAX);
        EXPECT_EQ(profile.time_ns, kStart);
      }
    }
    return decoded;
  }
};

INSTANTIATE_TEST_SUITE_P(, Messages, testing::Values("pprof", "otlp"),
                         [](const auto &each) { return each.param; });

// `count` stacks of the form main;fN.
void AddFan(Source &source, int count) {
  uint32_t main = source.Enter(0, TREE_ROOT, "main");
  for (int i = 1; i <= count; i++) source.Add(0, source.Enter(0, main, "f" + std::to_string(i)), i);
  source.Finish();
}

std::string HostileName(std::mt19937_64 &random) {
  const Strings pieces = {"a", "b.C", "漢", "𝒳", "\n", "\x1b[2J", {'\0'}, "\xff", "\xe2\x80", "\t"};
  const std::string &piece = pieces[random() % pieces.size()];
  size_t size = random() % (random() % 12 == 0 ? 60'000 : 40);
  std::string name = std::to_string(random() % 1000);
  while (name.size() < size) name += piece;
  return name;
}

TEST_P(Messages, KeepAnyLimitsAndEveryValue) {
  for (long seed = 0; seed < sized(12, 500); seed++) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    Source source({EVENT_CPU, EVENT_LIVE, EVENT_LOCK}, seed % 3 == 0 ? BY_THREAD : BY_NOTHING);
    Strings names(30);
    for (std::string &name : names) name = HostileName(random);
    for (size_t i = 0; i < 6; i++) source.properties["label." + names[i]] = names[i + 1];
    source.properties["service"] = source.properties["host"] = names[7];
    for (size_t which = 0; which < 3; which++) {
      std::vector<uint32_t> nodes = {TREE_ROOT};
      for (uint64_t left = random() % 12; left > 0; left--) {
        uint32_t node = nodes[random() % nodes.size()];
        for (uint64_t depth = 1 + random() % 20; depth > 0; depth--) {
          nodes.push_back(node = source.Enter(which, node, names[random() % names.size()]));
        }
        source.Add(which, node, 1 + (random() >> (12 + random() % 52)));
      }
    }
    source.Finish();
    message_limits limits = {LEAST_MESSAGE_BYTES + random() % (1U << random() % 16), random() % 9,
                             static_cast<uint32_t>(random() % 2 * (random() % 30))};
    EXPECT_EQ(TotalsOf(SplitWithin(source, limits)), source.totals);
  }
}

TEST_P(Messages, KeepEachStackWholeAndFillMostOfTheirRoom) {
  Source source({EVENT_CPU});
  AddFan(source, 2000);
  Decoded whole = SplitWithin(source, {});
  ASSERT_EQ(whole.size(), 1);
  Sums stacks = StacksOf(whole, "samples/count");
  EXPECT_EQ(stacks.size(), 2000);
  EXPECT_EQ(stacks["main;f1234"], 1234);

  Decoded by_count = SplitWithin(source, {0, 500, 0}), by_size = SplitWithin(source, {8192, 0, 0});
  EXPECT_EQ(by_count.size(), 4);
  EXPECT_EQ(StacksOf(by_count, "samples/count"), stacks);
  EXPECT_EQ(StacksOf(by_size, "samples/count"), stacks);
  Strings messages = source.Split(GetParam(), {8192, 0, 0});
  messages.pop_back();
  for (const std::string &message : messages) EXPECT_GT(message.size(), 7800);
}

TEST_P(Messages, KeepTheInnermostFramesOfADeepStack) {
  Source source({EVENT_CPU});
  uint32_t node = TREE_ROOT;
  for (const char *name : {"a", "b", "c", "d"})
    source.Add(0, node = source.Enter(0, node, name), 1);
  source.Finish();
  EXPECT_EQ(StacksOf(SplitWithin(source, {0, 0, 3}), "samples/count"),
            (Sums{{"a", 1}, {"a;b", 1}, {"a;b;c", 1}, {"[truncated];c;d", 1}}));
  EXPECT_EQ(StacksOf(SplitWithin(source, {0, 0, 1}), "samples/count"),
            (Sums{{"a", 1}, {"[truncated]", 3}}));
}

TEST_P(Messages, KeepAHugeNameWhileThereIsRoom) {
  Source source({EVENT_CPU});
  std::string name(60'001, 'x');
  source.Add(0, source.Enter(0, TREE_ROOT, name), 7);
  source.Finish();
  EXPECT_EQ(StacksOf(SplitWithin(source, {4 << 20, 0, 0}), "samples/count"), (Sums{{name, 7}}));
  EXPECT_EQ(StacksOf(SplitWithin(source, {4096, 0, 0}), "samples/count"),
            (Sums{{name.substr(0, 253) + "…", 7}}));
}

TEST_P(Messages, CutADeepStackOfHugeNamesToFit) {
  Source source({EVENT_CPU});
  uint32_t node = TREE_ROOT;
  for (int i = 0; i < 2048; i++) {
    std::string name = std::to_string(i);
    name.resize(i % 32 == 0 ? 60'001 : 100, 'x');
    node = source.Enter(0, node, name);
  }
  source.Add(0, node, 5);
  source.Finish();
  for (size_t bytes : {2048, 1 << 16, 1 << 20}) {
    Decoded decoded = SplitWithin(source, {bytes, 0, 0});
    EXPECT_EQ(TotalsOf(decoded), source.totals);
    Strings names = decoded.at(0).profiles.at(0).samples.at(0).names();
    EXPECT_THAT(names.front(), testing::StartsWith(bytes == 1 << 20 ? "0xxx" : "[truncated]"));
    EXPECT_THAT(names.back(), testing::StartsWith("2047xxx"));
  }
}

TEST_P(Messages, FitTheMostTypesIntoTheLeastRoom) {
  Source source({EVENT_NATIVE}, BY_THREAD);
  std::string name(3000, '\1');
  for (char key = 'a'; key <= 'z'; key++) source.properties[std::string("label.") + key] = "value";
  source.properties["service"] = source.properties["host"] = name;
  source.Add(0, source.Enter(0, source.Enter(0, TREE_ROOT, name), name + "abc"), INT64_MAX);
  source.Finish();
  Sums totals = TotalsOf(SplitWithin(source, {LEAST_MESSAGE_BYTES, 0, 0}));
  EXPECT_EQ(totals.size(), 6);
  EXPECT_THAT(totals, testing::Each(testing::Pair(testing::_, INT64_MAX)));
}

TEST_P(Messages, OfAnEmptyProfileAreOneWithoutSamples) {
  Source source({EVENT_CPU});
  source.Finish();
  Decoded decoded = SplitWithin(source, {4096, 1, 1});
  EXPECT_EQ(decoded.size(), 1);
  EXPECT_EQ(TotalsOf(decoded), Sums());
}

TEST_P(Messages, StopWhenTheSinkSaysSo) {
  Source source({EVENT_CPU});
  AddFan(source, 5);
  EXPECT_EQ(source.Split(GetParam(), {0, 1, 0}, 1).size(), 2);
  EXPECT_EQ(source.Split(GetParam(), {0, 1, 0}, 4).size(), 5);
}

TEST(OtlpMessages, GiveEachProfileAnIdOfItsOwn) {
  Source source({EVENT_CPU});
  for (const char *name : {"a", "b", "c"}) source.Add(0, source.Enter(0, TREE_ROOT, name), 1);
  source.Finish();
  std::set<std::string> ids;
  for (const DecodedResource &resource : Decode("otlp", source.Split("otlp", {0, 1, 0}))) {
    for (const DecodedProfile &profile : resource.profiles) ids.insert(profile.id);
  }
  EXPECT_EQ(ids.size(), 6);
}

TEST(OtlpMessages, CountTheLabelsThatHaveNoRoom) {
  Source source({EVENT_CPU});
  for (char key = 'a'; key <= 'j'; key++) {
    source.properties[std::string("label.") + key] = std::string(100, key);
  }
  AddFan(source, 1);
  Strings attributes = Decode("otlp", source.Split("otlp", {2048, 0, 0})).at(0).attributes;
  EXPECT_EQ(attributes.front(), "service.name=shop");
  EXPECT_EQ(attributes.size(), 3 + 3 + 1);
  EXPECT_EQ(attributes.back(), "dropped:7");
}

}  // namespace
