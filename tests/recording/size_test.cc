#include <random>

#include "tests/recording/support.h"

namespace {

// A model of a busy service: 32 workers, 200 CPU and 250 allocation samples a second, and stacks of
// 100 frames that wander through a call graph of 20,000 frames.
class Service {
 public:
  explicit Service(TestRun &run) : run_(run) {}

  void Second() {
    for (uint32_t worker = 0; worker < 32; worker++) {
      uint32_t thread = recorder_thread(run_.get(), worker, Text("w" + std::to_string(worker)));
      uint64_t time_ns = run_.now_ns;
      for (int i = 0; i < 14; i++) {
        time_ns += random_() % (140 * kMs);
        sample next = {time_ns, thread, Stack(), EVENT_CPU, {1, 10 * kMs}, 0};
        if (random_() % 9 >= 4) {
          uint64_t size = 16 + 8 * (random_() % (1 << random_() % 8));
          next = {time_ns, thread, next.context, EVENT_ALLOC, {524288 + size / 2, 524288 / size},
                  0};
        }
        recorder_add(run_.get(), &next);
      }
    }
    run_.Flush();
  }

 private:
  uint32_t Stack() {
    uint32_t context = CONTEXT_ROOT;
    uint64_t node = 0;
    for (int depth = 0; depth < 100; depth++) {
      uint64_t callee = depth < 75 || random_() % 10 ? 0 : 1 + random_() % 3;
      node = ((node * 4 + callee + 1) * 0x9e3779b97f4a7c15U >> 32) % frames_.size();
      if (!frames_[node]) frames_[node] = run_.Frame("method" + std::to_string(node));
      context = recorder_context(run_.get(), context, frames_[node]);
    }
    return context;
  }

  TestRun &run_;
  std::mt19937_64 random_{1};
  std::vector<uint32_t> frames_ = std::vector<uint32_t>(20000);
};

TEST(RecordingSize, ABusyServiceWritesUnder20MBAnHourFromItsThirdMinute) {
  TestRun run;
  Service service(run);
  for (int second = 0; second < 120; second++) service.Second();
  fs::path file = Files(run.folder).at(0);
  uint64_t bytes_before = fs::file_size(file);
  size_t contexts_before = ReadAll(file).at(0)->context_count;
  for (int second = 0; second < 30; second++) service.Second();
  ASSERT_EQ(recorder_generation(run.get()), 1U);
  EXPECT_GT(ReadAll(file).at(0)->context_count - contexts_before, 2U * 30 * 448);
  EXPECT_LT((fs::file_size(file) - bytes_before) * 120, 20'000'000U);
}

TEST(RecordingSize, AnIdleFlushWritesATinyBlock) {
  TestRun run;
  recorder_set_property(run.get(), "command", std::string(500, 'c').c_str());
  for (int i = 0; i < 20; i++) recorder_set_counter(run.get(), std::to_string(i).c_str(), i);
  run.Add({{"a"}});
  run.Flush();
  fs::path file = Files(run.folder).at(0);
  uint64_t before = fs::file_size(file);
  recorder_set_counter(run.get(), "0", 123456789);
  run.Flush();
  EXPECT_LT(fs::file_size(file) - before, 100U);
  EXPECT_EQ(List(file).at(0).end_ns, run.now_ns);
}

}  // namespace
