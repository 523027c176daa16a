// A tracker with a clock that the test moves, and a collector that adds up what it takes.
#ifndef DUNLIN_TESTS_CALLS_RIG_H
#define DUNLIN_TESTS_CALLS_RIG_H

#include <atomic>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

extern "C" {
#include "agent/calls/calls.h"
#include "agent/calls/running.h"
#include "agent/calls/stamps.h"
}

inline std::atomic<int64_t> fake_now;
inline bool constructor_is_running;
inline int questions_to_jvm;

struct Sum {
  uint64_t calls = 0;
  int64_t ns = 0, paused_ns = 0;
  bool operator==(const Sum &) const = default;
};

// Methods are letters, a context is their string, and the marks are ~ (truncated) and ! (overflow).
using Contexts = std::map<std::string, Sum>;

class Rig {
 public:
  explicit Rig(size_t memory = 1 << 20, uint32_t depth = 64, size_t carrier_count = 1)
      : carriers(carrier_count), path_(depth) {
    light_prepare();
    fake_now = 1000;
    stamps.clock = [] { return fake_now.load(std::memory_order_relaxed); };
    setting_ = {memory, depth, nullptr,
                [](const method *) {
                  questions_to_jvm++;
                  return constructor_is_running;
                },
                nullptr};
    Open();
  }
  Rig(const Rig &) = delete;
  ~Rig() {
    Close();
  }

  void Open() {
    if (!tracker_reserve(&state, &setting_)) abort();
    for (char letter = 'a'; letter <= 'z'; letter++) {
      method_names names = {text_of("Class"), {&letter, 1}, text_of("()V"), text_of("")};
      ids_[letter - 'a'] = methods_add(state.methods, &names);
    }
    tracker_open(&state, state.session);
  }

  void Close() {
    tracker_close(&state);
    for (carrier &each : carriers) tracker_forget(&state, &each);
    tracker_release(&state);
  }

  uint32_t Id(char letter) const {
    return ids_[letter - 'a'];
  }
  method *Method(char letter) const {
    return methods_at(state.methods, method_index(Id(letter)));
  }

  uint64_t Enter(char letter, uint64_t thread = 0, size_t on = 0) {
    return calls_enter(&state, &carriers[on], thread, Id(letter));
  }
  void Exit(uint64_t token, uint64_t thread = 0, size_t on = 0) {
    calls_exit(&state, &carriers[on], thread, token);
  }

  void TakeTables() {
    for (carrier &each : carriers) {
      if (!each.removed) each.removed = static_cast<call_table *>(light_remove(&each.slot));
    }
    light_barrier();
    for (carrier &each : carriers) {
      light_note(&each.slot);
      if (light_has_left(&each.slot)) Add(std::exchange(each.removed, nullptr));
    }
    for (char letter = 'a'; letter <= 'z'; letter++) {
      Sum strays = {static_cast<uint64_t>(Method(letter)->stray_calls.exchange(0)),
                    Method(letter)->stray_ns.exchange(0)};
      Add({'!', letter}, strays);
    }
    tracker_tidy(&state);
  }

  void ClaimRunning(bool is_last = false) {
    claim_round round = {&state, path_.data(), is_last};
    running_begin_round(&round);
    for (carrier &each : carriers) Add(running_claim_carrier(&round, &each, 0));
    Add(running_claim_virtual(&round));
  }

  const Contexts &Finish() {
    TakeTables();
    ClaimRunning(true);
    TakeTables();
    return contexts;
  }

  std::map<char, Sum> ByMethod() const {
    std::map<char, Sum> methods;
    for (const auto &[context, sum] : contexts) Grow(methods[context.back()], sum);
    return methods;
  }

  tracker state{};
  std::deque<carrier> carriers;
  Contexts contexts;
  std::map<char, std::map<uint32_t, uint64_t>> histograms;
  uint64_t counts[CALL_COUNTS] = {};

 private:
  static void Grow(Sum &sum, const Sum &more) {
    sum = {sum.calls + more.calls, sum.ns + more.ns, sum.paused_ns + more.paused_ns};
  }

  void Add(const std::string &context, const Sum &more) {
    if (more != Sum{}) Grow(contexts[context], more);
  }

  char Letter(uint32_t index) const {
    if (index >= CALL_OVERFLOW) return index == CALL_OVERFLOW ? '!' : '~';
    return method_names_of(methods_at(state.methods, index)).name.bytes[0];
  }

  template <typename T>
  T *At(uint32_t offset) {
    return static_cast<T *>(call_store_at(&state.tables, offset));
  }

  void AddNode(const call_node *node) {
    std::string context;
    for (const call_node *up = node; up->parent; up = At<call_node>(up->parent)) {
      context.insert(0, 1, Letter(up->branch.method));
    }
    Add(context, {node->calls, node->ns, node->paused_ns});
  }

  void Add(call_table *table) {
    if (!table) return;
    call_table_flush(table, &state.tables);
    call_table_each_node(
        table, &state.tables,
        [](void *rig, call_node *node) { static_cast<Rig *>(rig)->AddNode(node); }, this);
    for (uint32_t at = table->latest_histogram; at; at = At<call_histogram>(at)->next) {
      const auto *histogram = At<call_histogram>(at);
      for (uint32_t bucket = 0; bucket < LOG_BUCKETS; bucket++) {
        uint32_t octave = histogram->octaves[bucket / LOG_BUCKETS_PER_OCTAVE];
        if (!octave) bucket += LOG_BUCKETS_PER_OCTAVE - 1;
        uint32_t count = octave ? At<uint32_t>(octave)[bucket % LOG_BUCKETS_PER_OCTAVE] : 0;
        if (count) histograms[Letter(histogram->branch.method)][bucket] += count;
      }
    }
    for (int i = 0; i < CALL_COUNTS; i++) counts[i] += table->counts[i];
    call_table_destroy(table, &state.tables);
  }

  tracker_setting setting_{};
  uint32_t ids_[26] = {};
  std::vector<uint32_t> path_;
};

#endif
