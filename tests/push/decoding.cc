#include "tests/push/decoding.h"

#include <zlib.h>

#include <cstring>
#include <stdexcept>

namespace {

uint64_t TakeNumber(const std::string &bytes, size_t &at) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    number |= static_cast<uint64_t>(bytes.at(at) & 0x7f) << shift;
    if ((bytes[at++] & 0x80) == 0) return number;
  }
  throw std::runtime_error("a number is too long");
}

class Message {
 public:
  explicit Message(const std::string &bytes) {
    enum { kNumber, kFixed, kBytes };
    for (size_t at = 0; at < bytes.size();) {
      uint64_t tag = TakeNumber(bytes, at), field = tag >> 3, kind = tag & 7;
      uint64_t number = kind == kFixed ? 8 : TakeNumber(bytes, at);
      if (kind > kBytes || (kind != kNumber && number > bytes.size() - at)) {
        throw std::runtime_error("a field is malformed");
      }
      size_t size = kind == kNumber ? 0 : number;
      if (kind == kFixed) memcpy(&number, &bytes[at], size);
      if (kind == kBytes) {
        parts_[field].push_back(bytes.substr(at, size));
      } else {
        numbers_[field] = number;
      }
      at += size;
    }
  }

  uint64_t Number(int field) {
    return numbers_[field];
  }

  std::vector<std::string> &Parts(int field) {
    return parts_[field];
  }

  Message Part(int field) {
    return Message(Parts(field).at(0));
  }

  std::vector<uint64_t> Packed(int field) {
    std::vector<uint64_t> numbers;
    for (const std::string &part : Parts(field)) {
      for (size_t at = 0; at < part.size();) numbers.push_back(TakeNumber(part, at));
    }
    return numbers;
  }

 private:
  std::map<uint64_t, uint64_t> numbers_;
  std::map<uint64_t, std::vector<std::string>> parts_;
};

std::string TypeOf(Message type, const std::vector<std::string> &strings) {
  return strings.at(type.Number(1)) + "/" + strings.at(type.Number(2));
}

using Names = std::map<uint64_t, std::string>;

void AddSample(Received &profile, const std::vector<uint64_t> &locations, const Names &names,
               uint64_t value) {
  std::string stack;
  for (size_t i = locations.size(); i-- > 0;) stack += names.at(locations[i]) + (i > 0 ? ";" : "");
  if (value != 0) profile.stacks[stack] += value;
  profile.sample_count++;
  profile.depth = std::max(profile.depth, locations.size());
}

std::map<std::string, std::string> AttributesOf(Message resource) {
  std::map<std::string, std::string> attributes;
  for (const std::string &bytes : resource.Parts(1)) {
    Message pair(bytes), value = pair.Part(2);
    attributes[pair.Parts(1).at(0)] =
        value.Parts(1).empty() ? std::to_string(value.Number(3)) : value.Parts(1)[0];
  }
  return attributes;
}

}  // namespace

std::string Gunzip(const std::string &bytes) {
  z_stream stream = {};
  inflateInit2(&stream, 16 + MAX_WBITS);
  stream.next_in = reinterpret_cast<Bytef *>(const_cast<char *>(bytes.data()));
  stream.avail_in = bytes.size();
  std::string plain;
  int status;
  do {
    char chunk[1 << 14];
    stream.next_out = reinterpret_cast<Bytef *>(chunk);
    stream.avail_out = sizeof chunk;
    status = inflate(&stream, Z_NO_FLUSH);
    plain.append(chunk, sizeof chunk - stream.avail_out);
  } while (status == Z_OK);
  inflateEnd(&stream);
  if (status != Z_STREAM_END) throw std::runtime_error("not gzip");
  return plain;
}

std::vector<Received> DecodePprof(const std::string &message) {
  Message profile(message);
  const std::vector<std::string> &strings = profile.Parts(6);
  if (!strings.at(0).empty()) throw std::runtime_error("string 0 should be empty");
  Names functions, locations;
  for (const std::string &bytes : profile.Parts(5)) {
    Message function(bytes);
    functions[function.Number(1)] = strings.at(function.Number(2));
  }
  for (const std::string &bytes : profile.Parts(4)) {
    Message location(bytes);
    locations[location.Number(1)] = functions.at(location.Part(4).Number(1));
  }
  if (functions.contains(0) || locations.contains(0)) throw std::runtime_error("an id is 0");
  std::vector<Received> all;
  for (const std::string &type : profile.Parts(1)) {
    all.push_back({TypeOf(Message(type), strings), profile.Number(9), profile.Number(10)});
  }
  for (const std::string &bytes : profile.Parts(2)) {
    Message sample(bytes);
    std::vector<uint64_t> values = sample.Packed(2), stack = sample.Packed(1);
    if (values.size() != all.size()) throw std::runtime_error("sample value length mismatch");
    for (size_t i = 0; i < all.size(); i++) AddSample(all[i], stack, locations, values[i]);
  }
  return all;
}

std::vector<Received> DecodeOtlp(const std::string &message) {
  Message request(message), tables = request.Part(2), resource = request.Part(1);
  const std::vector<std::string> &strings = tables.Parts(5);
  Names locations;
  for (size_t i = 1; i < tables.Parts(2).size(); i++) {
    Message function(tables.Parts(3).at(Message(tables.Parts(2)[i]).Part(3).Number(1)));
    locations[i] = strings.at(function.Number(1));
  }
  std::vector<Received> all;
  for (const std::string &scope_bytes : resource.Parts(2)) {
    Message scope(scope_bytes);
    for (const std::string &bytes : scope.Parts(2)) {
      Message profile(bytes);
      all.push_back({TypeOf(profile.Part(1), strings), profile.Number(3), profile.Number(4)});
      all.back().labels = AttributesOf(resource.Part(1));
      for (const std::string &sample_bytes : profile.Parts(2)) {
        Message sample(sample_bytes), stack(tables.Parts(7).at(sample.Number(1)));
        AddSample(all.back(), stack.Packed(1), locations, sample.Packed(4).at(0));
      }
    }
  }
  return all;
}
