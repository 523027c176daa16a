#include "agent/recording/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/recording/decoder.h"

static enum read_status fail(struct read_error *error, const char *path, const char *cause) {
  (void)snprintf(error->message, sizeof error->message, "cannot read %s: %s", path, cause);
  return READ_FAILED;
}

static void for_each_buffer(struct decoder *decoder,
                            void (*apply)(struct decoder *, struct buffer *)) {
  struct buffer *const buffers[] = {&decoder->text,
                                    &decoder->strings,
                                    &decoder->function_rows,
                                    &decoder->thread_rows,
                                    &decoder->frames,
                                    &decoder->contexts,
                                    &decoder->property_rows,
                                    &decoder->counter_names,
                                    &decoder->counter_values,
                                    &decoder->sample_records,
                                    &decoder->batch,
                                    &decoder->functions,
                                    &decoder->threads,
                                    &decoder->properties,
                                    &decoder->counters,
                                    &decoder->damages,
                                    &decoder->first_callees,
                                    &decoder->note_rows,
                                    &decoder->notes,
                                    &decoder->revision_rows,
                                    &decoder->revisions,
                                    &decoder->readings,
                                    &decoder->list_rows,
                                    &decoder->lists,
                                    &decoder->histogram_records,
                                    &decoder->buckets,
                                    &decoder->span_records,
                                    &decoder->ledger_entries,
                                    &decoder->ledger_data,
                                    NULL};
  for (size_t i = 0; buffers[i]; i++) apply(decoder, buffers[i]);
}

static void init_buffer(struct decoder *decoder, struct buffer *buffer) {
  buffer->allowance = &decoder->allowance;
}

static void release_buffer(struct decoder *decoder, struct buffer *buffer) {
  (void)decoder;
  buffer_release(buffer);
}

static struct decoder *new_decoder(void) {
  struct decoder *decoder = calloc(1, sizeof *decoder);
  if (!decoder) return NULL;
  decoder->allowance.limit = INT32_MAX;
  decoder->calls.allowance = &decoder->allowance;
  for_each_buffer(decoder, init_buffer);
  start_dictionary(decoder);
  return decoder;
}

void segment_free(struct segment *segment) {
  if (!segment) return;
  struct decoder *decoder = (struct decoder *)segment;
  for_each_buffer(decoder, release_buffer);
  id_map_release(&decoder->calls);
  free(decoder);
}

struct segment *segment_assemble(const struct segment *tables, const struct sample *samples,
                                 size_t count) {
  struct decoder *decoder = new_decoder();
  if (!decoder) return NULL;
  decoder->segment = *tables;
  decoder->given_samples = samples;
  decoder->given_count = count;
  return &decoder->segment;
}

static void take_header(struct decoder *decoder, const struct segment_header *header) {
  struct segment *segment = &decoder->segment;
  segment->identity.run_id = header->run_id;
  segment->identity.sequence = header->sequence;
  segment->run_start_ns = header->run_start_ns;
  segment->finished_bytes = sizeof *header;
  decoder->progress.has_tag = true;
  decoder->progress.tag = segment_tag(header->run_id, header->sequence);
}

// The file's name repeats the run and the sequence. False when nothing shows this to be a segment.
static bool decode_without_header(struct decoder *decoder, const char *path, const uint8_t *bytes,
                                  size_t size) {
  struct segment *segment = &decoder->segment;
  bool is_named =
      segment_name_parse(basename(path), &segment->identity.run_id, &segment->identity.sequence);
  bool has_magic = size && memcmp(bytes, SEGMENT_MAGIC, MIN(size, sizeof SEGMENT_MAGIC - 1)) == 0;
  if (size < sizeof(struct segment_header) && (has_magic || !size)) {
    segment->unfinished_bytes = size;
    return is_named || has_magic;
  }
  decoder_note_damage(decoder, (struct damage){0, 0, "the segment's header is corrupt"});
  decode_blocks(decoder, bytes, size);
  segment->run_start_ns = segment->identity.start_ns;
  return is_named || has_magic || decoder->progress.blocks > 0;
}

enum read_status segment_parse(const char *path, const void *bytes, size_t size,
                               struct segment **segment, struct read_error *error) {
  struct segment_header header = {0};
  if (size >= sizeof header) memcpy(&header, bytes, sizeof header);
  bool has_header = segment_header_is_intact(&header);
  if (has_header && header.version > FORMAT_VERSION) {
    char cause[128];
    (void)snprintf(
        cause, sizeof cause,
        "it is in format version %u, and this release reads up to %d; use a newer Dunlin",
        header.version, FORMAT_VERSION);
    return fail(error, path, cause);
  }
  struct decoder *decoder = new_decoder();
  if (!decoder) return fail(error, path, strerror(ENOMEM));

  bool is_segment = has_header || decode_without_header(decoder, path, bytes, size);
  if (has_header) {
    take_header(decoder, &header);
    decode_blocks(decoder, (const uint8_t *)bytes + sizeof header, size - sizeof header);
  }
  finish_dictionary(decoder);
  finish_facts(decoder);
  if (!is_segment || decoder->is_out_of_memory) {
    segment_free(&decoder->segment);
    return fail(error, path, is_segment ? strerror(ENOMEM) : "it is not a Dunlin segment");
  }
  *segment = &decoder->segment;
  return READ_OK;
}

bool segment_recognize(const char *path, const void *bytes, size_t size) {
  const char *extension = strrchr(path, '.');
  if (extension && strcmp(extension, ".dunlin") == 0) return true;
  if (text_starts_with((struct text){bytes, size}, SEGMENT_MAGIC)) return true;
  struct segment *segment = NULL;
  enum read_status status = segment_parse(path, bytes, size, &segment, &(struct read_error){0});
  segment_free(segment);
  return status == READ_OK;
}

// Returns fewer than `size` bytes when the file has shrunk, and -1 on failure.
static ssize_t read_fully(int fd, char *bytes, size_t size, uint64_t offset) {
  size_t done = 0;
  while (done < size) {
    ssize_t count = pread(fd, bytes + done, size - done, (off_t)(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return -1;
    if (count > 0) done += count;
  }
  return (ssize_t)done;
}

// A copy and not a mapping, which would fault when the recorder takes back a failed write.
static enum read_status read_open_file(int fd, const char *path, struct segment **segment,
                                       struct read_error *error) {
  struct stat file;
  if (fstat(fd, &file) != 0) return fail(error, path, strerror(errno));
  if (!S_ISREG(file.st_mode)) return fail(error, path, "it is not a regular file");
  if (file.st_size > MAX_SEGMENT_BYTES) {
    return fail(error, path, "it is larger than 256 MiB, which no segment is");
  }
  char *bytes = malloc(file.st_size + 1);
  ssize_t size = bytes ? read_fully(fd, bytes, file.st_size, 0) : -1;
  enum read_status status = size < 0 ? fail(error, path, strerror(errno))
                                     : segment_parse(path, bytes, size, segment, error);
  free(bytes);
  if (status == READ_OK && !(*segment)->identity.end_ns) {
    struct segment_identity *identity = &(*segment)->identity;
    identity->start_ns = identity->end_ns = (uint64_t)file.st_mtime * 1000 * NS_PER_MS;
    if (!(*segment)->run_start_ns) (*segment)->run_start_ns = identity->start_ns;
  }
  return status;
}

enum read_status segment_read(const char *path, struct segment **segment,
                              struct read_error *error) {
  int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) {
    bool is_gone = errno == ENOENT;
    fail(error, path, strerror(errno));
    return is_gone ? READ_GONE : READ_FAILED;
  }
  enum read_status status = read_open_file(fd, path, segment, error);
  close(fd);
  return status;
}

static struct segment *start_following(int fd) {
  struct segment_header header;
  if (read_fully(fd, (char *)&header, sizeof header, 0) != sizeof header ||
      !segment_header_is_intact(&header) || header.version > FORMAT_VERSION) {
    return NULL;
  }
  struct decoder *decoder = new_decoder();
  if (!decoder) return NULL;
  decoder->is_followed = true;
  take_header(decoder, &header);
  finish_dictionary(decoder);
  return &decoder->segment;
}

static bool decode_growth(struct decoder *decoder, int fd, size_t growth) {
  char *bytes = malloc(growth);
  ssize_t size = bytes ? read_fully(fd, bytes, growth, decoder->segment.finished_bytes) : -1;
  if (size > 0) {
    reopen_dictionary(decoder);
    decode_blocks(decoder, (const uint8_t *)bytes, size);
    finish_dictionary(decoder);
    finish_facts(decoder);
  }
  free(bytes);
  return size >= 0 && !decoder->is_out_of_memory;
}

static void forget_before(struct decoder *decoder, uint64_t time_ns) {
  history_forget_before(&decoder->sample_records, time_ns);
  history_forget_before(&decoder->histogram_records, time_ns);
  history_forget_before(&decoder->span_records, time_ns);
  history_forget_before(&decoder->readings, time_ns);
  segment_rewind(&decoder->segment);
}

static bool follow(int fd, uint64_t keep_from_ns, struct reach reach, struct segment **segment) {
  if (!*segment) *segment = start_following(fd);
  struct decoder *decoder = (struct decoder *)*segment;
  struct stat file;
  if (!decoder || decoder->is_out_of_memory || fstat(fd, &file) != 0) return false;
  uint64_t size = file.st_size;
  if (size < (*segment)->finished_bytes || size > MAX_SEGMENT_BYTES) return false;
  decoder->keep_from_ns = keep_from_ns;
  decoder->reach = reach;
  forget_before(decoder, keep_from_ns);
  return size == (*segment)->finished_bytes ||
         decode_growth(decoder, fd, size - (*segment)->finished_bytes);
}

bool segment_follow(int fd, uint64_t keep_from_ns, struct segment **segment) {
  return follow(fd, keep_from_ns, (struct reach){0}, segment);
}

bool segment_advance(int fd, struct reach reach, struct segment **segment) {
  return follow(fd, 0, reach, segment);
}

void segment_forget(struct segment *segment) {
  struct decoder *decoder = (struct decoder *)segment;
  struct buffer *const emptied[] = {&decoder->sample_records, &decoder->histogram_records,
                                    &decoder->span_records, &decoder->readings, &decoder->batch};
  for (size_t i = 0; i < sizeof emptied / sizeof *emptied; i++) buffer_release(emptied[i]);
  segment_rewind(segment);
}

size_t segment_memory(const struct segment *segment) {
  return sizeof(struct decoder) + ((const struct decoder *)segment)->allowance.used;
}
