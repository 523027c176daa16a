// Decodes a page as tools/viewer/data.ts describes it.
#ifndef DUNLIN_TESTS_COMMAND_PAGE_READER_H
#define DUNLIN_TESTS_COMMAND_PAGE_READER_H

#include <jansson.h>
#include <zlib.h>

#include <map>
#include <memory>

#include "tests/jvm/harness/process.h"

using Numbers = std::vector<int64_t>;
using Amounts = std::map<std::string, int64_t>;

inline std::string Inflate(const std::string &base64) {
  const std::string digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  if (base64.size() % 4 != 0) throw std::runtime_error("base64 without its padding");
  std::string packed, all;
  uint32_t bits = 0, count = 0;
  for (char digit : base64.substr(0, base64.find('='))) {
    bits = (bits & 0xffff) << 6 | digits.find(digit);
    if ((count += 6) >= 8) packed += char(bits >> (count -= 8));
  }
  z_stream gzip = {};
  gzip.next_in = reinterpret_cast<Bytef *>(packed.data());
  gzip.avail_in = packed.size();
  int status = inflateInit2(&gzip, 16 + MAX_WBITS);
  for (char chunk[1 << 14]; status == Z_OK; all.append(chunk, sizeof chunk - gzip.avail_out)) {
    gzip.next_out = reinterpret_cast<Bytef *>(chunk);
    gzip.avail_out = sizeof chunk;
    status = inflate(&gzip, Z_NO_FLUSH);
  }
  inflateEnd(&gzip);
  if (status != Z_STREAM_END) throw std::runtime_error("the data is no gzip stream");
  return all;
}

struct Cell {
  std::string stack, thread;
  int64_t thread_id, bucket, amount;
};

class Page {
 public:
  explicit Page(const std::string &html) {
    const std::string opening = "id=\"dunlin-data\">";
    size_t start = html.rfind(opening) + opening.size();
    data_size = html.find('<', start) - start;
    markup = html.substr(0, start) + html.substr(start + data_size);
    std::string all = Inflate(html.substr(start, data_size));
    head_.reset(json_loadb(all.data(), all.find('\n'), JSON_ALLOW_NUL, nullptr), json_decref);
    columns_ = all.substr(all.find('\n') + 1);
  }

  json_t *At(const std::string &path) const {
    json_t *value = head_.get();
    for (const std::string &key : split(path, '.')) {
      value = json_is_array(value) ? json_array_get(value, std::stoul(key))
                                   : json_object_get(value, key.c_str());
    }
    return value;
  }
  int64_t Number(const std::string &path) const {
    return json_integer_value(At(path));
  }
  size_t Size(const std::string &path) const {
    return json_array_size(At(path));
  }
  std::string Text(const std::string &path) const {
    return TextOf(At(path));
  }

  // The paths of an array's items, by their names.
  std::map<std::string, std::string> Named(const std::string &path) const {
    std::map<std::string, std::string> paths;
    for (size_t i = 0; i < Size(path); i++) {
      paths[Text(path + "." + std::to_string(i) + ".name")] = path + "." + std::to_string(i);
    }
    return paths;
  }
  std::string Event(const std::string &name) const {
    return name == "span" ? "requests.spans" : Named("events").at(name);
  }

  Numbers Column(const std::string &path) const {
    Numbers numbers;
    bool rises = json_is_true(At(path + ".rises"));
    size_t at = Number(path + ".at");
    for (int64_t left = Number(path + ".count"), last = 0; left > 0; left--) {
      uint64_t zigzag = 0;
      for (int shift = 0, more = 1; more; shift += 7, more = columns_.at(at++) & 0x80) {
        zigzag |= uint64_t(columns_.at(at) & 0x7f) << shift;
      }
      numbers.push_back(last = (rises ? last : 0) + int64_t(zigzag >> 1 ^ -(zigzag & 1)));
    }
    return numbers;
  }

  // For each frame. The key is `name`, `className`, `packageName` or `kind`.
  Strings Frames(const std::string &key) const {
    Strings names;
    json_t *table = At(key == "kind" ? "frames.kinds" : "frames.names");
    for (int64_t place : Column("frames." + key))
      names.push_back(TextOf(json_array_get(table, place)));
    return names;
  }

  std::vector<Cell> Cells(const std::string &event, size_t value,
                          const std::string &key = "name") const {
    Strings frames = Frames(key), stacks = {""}, threads;
    for (size_t i = 0; i < Size("threads"); i++)
      threads.push_back(Text("threads." + std::to_string(i) + ".name"));
    Numbers parent = Column(event + ".tree.parent"), frame = Column(event + ".tree.frame");
    for (size_t id = 1; id < parent.size(); id++) {
      stacks.push_back((parent[id] != 0 ? stacks.at(parent[id]) + ";" : "") + frames.at(frame[id]));
    }
    Numbers node = Column(event + ".cells.node"), thread = Column(event + ".cells.thread");
    Numbers bucket = Column(event + ".cells.bucket");
    Numbers amount = Column(event + ".cells.values." + std::to_string(value));
    bool of_requests = event.starts_with("requests.stacks");
    std::vector<Cell> cells;
    for (size_t i = 0; i < node.size(); i++) {
      cells.push_back({stacks.at(node[i]), of_requests ? "" : threads.at(thread[i]), thread[i],
                       bucket[i], amount[i]});
    }
    return cells;
  }

  // By stack, over the buckets before `end`.
  Amounts Stacks(const std::string &event, size_t value = 0, const std::string &key = "name",
                 int64_t end = INT64_MAX) const {
    Amounts stacks;
    for (const Cell &cell : Cells(event, value, key))
      stacks[cell.stack] += cell.bucket < end ? cell.amount : 0;
    std::erase_if(stacks, [](const auto &stack) { return stack.second == 0; });
    return stacks;
  }

  std::string Notes() const {
    std::string all;
    for (size_t i = 0; i < Size("notes"); i++) all += Text("notes." + std::to_string(i)) + "\n";
    return all;
  }

  std::string markup;
  size_t data_size;

 private:
  static std::string TextOf(json_t *value) {
    if (!json_is_string(value)) throw std::runtime_error("no such text");
    return {json_string_value(value), json_string_length(value)};
  }

  std::shared_ptr<json_t> head_;
  std::string columns_;
};

#endif
