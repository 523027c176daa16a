// Builds segments byte by byte, without the recorder.
#ifndef DUNLIN_TESTS_RECORDING_CRAFTED_SEGMENT_H
#define DUNLIN_TESTS_RECORDING_CRAFTED_SEGMENT_H

#include <zstd.h>

#include <cstring>
#include <string>
#include <vector>

extern "C" {
#include "agent/recording/format.h"
}

inline std::string Numbers(const std::vector<uint64_t> &numbers) {
  std::string bytes;
  for (uint64_t number : numbers) {
    for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
    bytes += static_cast<char>(number);
  }
  return bytes;
}

inline std::string Part(const std::string &bytes) {
  return Numbers({bytes.size()}) + bytes;
}

inline std::string Column(const std::vector<uint64_t> &numbers) {
  return Part(Numbers(numbers));
}

inline std::string Record(uint64_t kind, const std::string &body) {
  return Numbers({kind}) + Part(body);
}

template <typename Header>
std::string Bytes(const Header &header) {
  return {reinterpret_cast<const char *>(&header), sizeof header};
}

inline std::string SegmentHeader(uint32_t version = FORMAT_VERSION) {
  segment_header header = {{}, version, 1, 7, 0, 0};
  segment_header_seal(&header);
  return Bytes(header);
}

inline std::string BlockHeader(uint32_t number, size_t stored_bytes, size_t payload_bytes,
                               uint64_t stored_checksum) {
  block_header header = {
      {}, segment_tag(7, 1),      number,          static_cast<uint32_t>(stored_bytes),
      0,  UINT64_MAX / NS_PER_MS, stored_checksum, static_cast<uint32_t>(payload_bytes),
      0};
  block_header_seal(&header);
  return Bytes(header);
}

inline std::string Block(const std::string &payload, uint32_t number = 0) {
  std::string stored(ZSTD_compressBound(payload.size()), 0);
  stored.resize(ZSTD_compress(stored.data(), stored.size(), payload.data(), payload.size(), 1));
  uint64_t checksum = format_hash(stored.data(), stored.size(), 0);
  return BlockHeader(number, stored.size(), payload.size(), checksum) + stored;
}

// Where each block of an intact segment ends.
inline std::vector<size_t> BlockEnds(const std::string &segment) {
  std::vector<size_t> ends;
  block_header header;
  for (size_t end = sizeof(segment_header); end + sizeof header <= segment.size();) {
    memcpy(&header, segment.data() + end, sizeof header);
    ends.push_back(end += sizeof header + header.stored_bytes);
  }
  return ends;
}

#endif
