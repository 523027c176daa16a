#include "agent/recording/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t format_hash(const void *bytes, size_t size, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

static uint64_t segment_header_checksum(const struct segment_header *header) {
  return format_hash(header, offsetof(struct segment_header, checksum), 0);
}

void segment_header_seal(struct segment_header *header) {
  memcpy(header->magic, SEGMENT_MAGIC, sizeof header->magic);
  header->checksum = segment_header_checksum(header);
}

bool segment_header_is_intact(const struct segment_header *header) {
  return memcmp(header->magic, SEGMENT_MAGIC, sizeof header->magic) == 0 &&
         header->checksum == segment_header_checksum(header);
}

static uint32_t block_header_checksum(const struct block_header *header) {
  return (uint32_t)format_hash(header, offsetof(struct block_header, checksum), 0);
}

void block_header_seal(struct block_header *header) {
  memcpy(header->marker, BLOCK_MARKER, sizeof header->marker);
  header->checksum = block_header_checksum(header);
}

bool block_header_is_intact(const struct block_header *header) {
  return memcmp(header->marker, BLOCK_MARKER, sizeof header->marker) == 0 &&
         header->checksum == block_header_checksum(header) && header->start_ms <= header->end_ms &&
         header->end_ms <= UINT64_MAX / NS_PER_MS;
}

void segment_name_format(char name[SEGMENT_NAME_SIZE], uint64_t run_id, uint32_t sequence) {
  (void)snprintf(name, SEGMENT_NAME_SIZE, "%016" PRIx64 "-%06" PRIu32 ".dunlin", run_id, sequence);
}

bool segment_name_parse(const char *name, uint64_t *run_id, uint32_t *sequence) {
  char *rest = NULL;
  uint64_t run = strtoull(name, &rest, 16);
  if (*rest != '-') return false;
  uint32_t number = (uint32_t)strtoul(rest + 1, NULL, 10);
  char canonical[SEGMENT_NAME_SIZE];
  segment_name_format(canonical, run, number);
  if (strcmp(name, canonical) != 0) return false;
  *run_id = run;
  *sequence = number;
  return true;
}
