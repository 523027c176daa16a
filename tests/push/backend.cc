#include "tests/push/backend.h"

#include <chrono>
#include <set>

namespace {

using Labels = std::map<std::string, std::string>;

constexpr uint64_t kMinute = 60'000'000'000;
const std::string kWord = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";

void Require(bool holds, const std::string &complaint) {
  if (!holds) throw std::runtime_error(complaint);
}

bool IsMadeOf(const std::string &text, const std::string &characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string::npos;
}

// A value ends at the first comma or closing brace.
Labels ParseName(const std::string &name) {
  size_t at = name.find('{');
  Labels labels = {{"service_name", name.substr(0, at)}};
  Require(IsMadeOf(labels["service_name"], kWord + "-/"), "invalid service name");
  while (at < name.size() - 1) {
    size_t equals = name.find('=', at), end = name.find_first_of(",}", equals);
    Require(end != std::string::npos, "a label has no end");
    std::string key = name.substr(at + 1, equals - at - 1);
    Require(IsMadeOf(key, kWord), "invalid label name");
    if (!key.starts_with("__")) labels[key] = name.substr(equals + 1, end - equals - 1);
    at = end;
  }
  return labels;
}

std::string GuessName(const std::vector<Received> &types) {
  for (const Received &each : types) {
    if (each.type.starts_with("wall/")) return "wall";
  }
  for (const Received &each : types) {
    if (each.type.starts_with("samples/") || each.type.contains("cpu")) return "process_cpu";
    if (each.type.contains("alloc_") || each.type.contains("inuse_")) return "memory";
    if (each.type.starts_with("contentions/") || each.type.starts_with("delay/")) return "mutex";
  }
  return types.back().type.substr(0, types.back().type.find('/'));
}

void CheckLabels(const Labels &labels) {
  Require(labels.size() <= 30, "too many label names");
  for (const auto &[key, value] : labels) {
    Require(key.size() <= 1024 && value.size() <= 2048, "label too long");
    Require(isdigit(key[0]) == 0, "invalid label name");
  }
}

}  // namespace

Backend::Backend(BackendSettings settings)
    : settings_(settings),
      server([this](const HttpRequest &request) { return Handle(request); }, settings.certificate) {
  if (settings.is_up) server.Listen();
}

void Backend::SetGate(Gate gate) {
  std::lock_guard lock(mutex_);
  gate_ = std::move(gate);
}

HttpAnswer Backend::Ingest(const HttpRequest &request) {
  Labels labels = ParseName(request.query.at("name"));
  Require(request.query.at("format") == "pprof", "not pprof");
  std::string message = Gunzip(request.body);
  Require(message.size() <= settings_.most_bytes, "decompressed size exceeds maximum allowed size");
  std::vector<Received> types = DecodePprof(message);
  Require(types.at(0).sample_count <= settings_.most_samples,
          "the profile exceeds the samples count limit");
  // The real server would cut the innermost frames off.
  Require(types[0].depth <= 1000, "a stack is too deep");
  uint64_t now_ns = settings_.now_ns;
  if (now_ns == 0) now_ns = std::chrono::system_clock::now().time_since_epoch().count();
  Require(types[0].time_ns > now_ns - 60 * kMinute && types[0].time_ns < now_ns + 10 * kMinute,
          "profile is outside of ingestion window");
  Require(std::stoull(request.query.at("from")) == types[0].time_ns &&
              std::stoull(request.query.at("until")) == types[0].time_ns + types[0].duration_ns,
          "the request and the profile differ in time");
  labels.insert({{"__name__", GuessName(types)},
                 {"__delta__", "false"},
                 {"pyroscope_spy", request.query.at("spyName")}});
  CheckLabels(labels);
  for (Received &each : types) {
    each.labels = labels;
    each.type = labels["__name__"] + ":" + each.type;
    accepted_.push_back(each);
  }
  return {};
}

HttpAnswer Backend::Export(const HttpRequest &request) {
  if (request.headers.at("content-type") != "application/x-protobuf") return {415};
  Require(request.headers.at("content-encoding") == "gzip", "not gzip");
  std::string message = Gunzip(request.body);
  if (message.size() > settings_.most_bytes) return {413};
  for (const Received &each : DecodeOtlp(message)) accepted_.push_back(each);
  return {};
}

HttpAnswer Backend::Handle(const HttpRequest &request) {
  std::lock_guard lock(mutex_);
  requests_.push_back(request);
  std::optional<HttpAnswer> answer;
  if (gate_) answer = gate_(static_cast<int>(requests_.size()) - 1, request);
  if (answer.has_value()) return *answer;
  try {
    if (request.path.ends_with("/ingest")) return Ingest(request);
    if (request.path.ends_with("/v1development/profiles")) return Export(request);
    return {404};
  } catch (const std::exception &error) {
    return {422, std::string(R"({"code":"unknown","message":"invalid_argument: )") + error.what() +
                     "\"}"};
  }
}

std::vector<HttpRequest> Backend::Requests() const {
  std::lock_guard lock(mutex_);
  return requests_;
}

std::vector<Received> Backend::Accepted(const std::string &type) const {
  std::lock_guard lock(mutex_);
  std::vector<Received> chosen;
  for (const Received &each : accepted_) {
    if (type.empty() || each.type == type) chosen.push_back(each);
  }
  return chosen;
}

std::vector<Received> Backend::Distinct(const std::string &type) const {
  std::set<std::pair<Labels, uint64_t>> seen;
  std::vector<Received> distinct;
  for (const Received &each : Accepted(type)) {
    if (seen.insert({each.labels, each.time_ns / 1'000'000}).second) distinct.push_back(each);
  }
  return distinct;
}

Amounts Backend::Stacks(const std::string &type) const {
  Amounts all;
  for (const Received &each : Distinct(type)) {
    for (const auto &[stack, value] : each.stacks) all[stack] += value;
  }
  return all;
}

uint64_t Backend::Total(const std::string &type) const {
  uint64_t total = 0;
  for (const auto &[stack, value] : Stacks(type)) total += value;
  return total;
}

size_t Backend::Copies(const std::string &type) const {
  return Accepted(type).size() - Distinct(type).size();
}
