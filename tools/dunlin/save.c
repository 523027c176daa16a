// `dunlin save`. Copies are written under hidden names, and get their own once all are on disk.
#include "tools/dunlin/save.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/recording/excerpt.h"
#include "agent/recording/folder.h"
#include "tools/dunlin/commands.h"
#include "tools/dunlin/query/recording.h"
#include "tools/dunlin/query/span_selectors.h"
#include "tools/dunlin/support/human.h"
#include "tools/dunlin/support/memory.h"

enum { FOLDER_MODE = 0700, FILE_MODE = 0600, NAME_SIZE = 64 };

struct copy {
  char hidden_name[NAME_SIZE];
  char name[NAME_SIZE];
  uint64_t run_id;
  uint32_t sequence;
};

struct ranges {
  struct moment (*ends)[2];
  size_t count;
  size_t capacity;
};

struct arguments {
  const char *folder;
  struct ranges ranges;
};

struct saver {
  const struct recording *recording;
  const char *path;
  int folder;  // -1 until there is something to write
  int error;
  bool renumbers;  // readers take two excerpts with one number for copies, and drop one
  struct copy *copies;
  size_t count;
  size_t capacity;
  size_t published;
};

enum status save_check_destination(const char *folder) {
  struct stat status;
  if (stat(folder, &status) != 0) {
    bool is_new = errno == ENOENT && folder[0] != '\0';
    return is_new ? STATUS_DONE : FAIL("cannot save to '%s': %s", folder, strerror(errno));
  }
  if (!S_ISDIR(status.st_mode)) return FAIL("cannot save to %s: it is not a folder", folder);
  struct segment_list list;
  struct read_error error;
  if (!segment_list_load(&list, folder, &error)) return FAIL("%s", error.message);
  size_t count = list.count;
  segment_list_release(&list);
  if (count == 0) return STATUS_DONE;
  return FAIL("%s already holds a recording, which the copy would mix with; name a new folder",
              folder);
}

// False if the segment has been pruned since or cannot be copied this way.
static bool copy_bytes(const char *path, uint64_t bytes, int fd) {
  int source = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (source < 0) return false;
  bool is_whole = sendfile(fd, source, NULL, bytes) == (ssize_t)bytes;
  close(source);
  return is_whole;
}

// The run's next segment if that is past the range and has spans, or else NULL.
static struct segment *later_spans(const struct recording *recording,
                                   const struct segment_entry *entry) {
  size_t index = (size_t)(entry - recording->list.entries);
  if (index + 1 == recording_run_end(recording, index)) return NULL;
  if (recording_wants_entry(recording, index + 1)) return NULL;
  struct segment *next = recording_peek(recording, index + 1);
  if (next == NULL) return NULL;
  bool has_spans = segment_next_span(next, &(struct span){0});
  segment_rewind(next);
  if (!has_spans) segment_free(next);
  return has_spans ? next : NULL;
}

static int write_copy(const struct saver *saver, const char *path, struct segment *segment,
                      struct segment *next, int fd) {
  const struct recording *recording = saver->recording;
  struct range wanted = recording->wanted;
  bool is_all_wanted = wanted.from_ns <= segment->identity.start_ns &&
                       wanted.to_ns > segment->identity.end_ns &&
                       recording->scope->threads.count == 0 && next == NULL && !saver->renumbers;
  // Without its header, a segment is known only by the name that the copy will not have.
  bool has_header = segment->damage_count == 0 || segment->damages[0].offset > 0;
  if (is_all_wanted && has_header && copy_bytes(path, segment->finished_bytes, fd)) return 0;
  if (ftruncate(fd, 0) != 0) return errno;
  bool *threads = scope_choose_threads(recording->scope, segment);
  bool *next_threads = next != NULL ? scope_choose_threads(recording->scope, next) : NULL;
  struct excerpt excerpt = {wanted.from_ns, wanted.to_ns, threads, next, next_threads};
  int error = excerpt_write(segment, &excerpt, fd);
  free(next_threads);
  free(threads);
  return error;
}

// Agents prune only what has a segment's exact name.
static int create_copy(struct saver *saver, const struct segment_identity *identity) {
  if (saver->folder < 0) saver->folder = folder_open(saver->path, FOLDER_MODE);
  if (saver->folder < 0) return -1;
  struct copy copy = {.run_id = identity->run_id, .sequence = identity->sequence};
  snprintf(copy.name, sizeof copy.name, "%016" PRIx64 "-%06" PRIu32 ".saved.dunlin",
           identity->run_id, identity->sequence);
  snprintf(copy.hidden_name, sizeof copy.hidden_name, ".saving-%d-%zu", getpid(), saver->count);
  int fd =
      openat(saver->folder, copy.hidden_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
  if (fd < 0) return -1;
  saver->copies = reserve(saver->copies, &saver->capacity, saver->count + 1, sizeof copy);
  saver->copies[saver->count++] = copy;
  return fd;
}

static uint32_t next_sequence(const struct saver *saver, uint64_t run_id) {
  for (size_t i = saver->count; i-- > 0;) {
    if (saver->copies[i].run_id == run_id) return saver->copies[i].sequence + 1;
  }
  return 1;
}

static void save_segment(void *state, const struct segment_entry *entry, struct segment *segment) {
  struct saver *saver = state;
  if (saver->error != 0 || segment->finished_bytes == 0) return;
  if (saver->renumbers) segment->identity.sequence = next_sequence(saver, segment->identity.run_id);
  int fd = create_copy(saver, &segment->identity);
  if (fd < 0) {
    saver->error = errno;
    return;
  }
  struct segment *next = later_spans(saver->recording, entry);
  saver->error = write_copy(saver, entry->path, segment, next, fd);
  if (next != NULL) segment_free(next);
  if (saver->error == 0 && fdatasync(fd) != 0) saver->error = errno;
  close(fd);
}

// The name is claimed first, because some file systems can rename only by replacing.
static int publish(struct saver *saver) {
  while (saver->published < saver->count) {
    const struct copy *copy = &saver->copies[saver->published];
    int claim =
        openat(saver->folder, copy->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
    if (claim < 0) return errno;
    close(claim);
    saver->published++;
    if (renameat(saver->folder, copy->hidden_name, saver->folder, copy->name) != 0) return errno;
  }
  return 0;
}

static void take_back(const struct saver *saver) {
  for (size_t i = 0; i < saver->count; i++) {
    unlinkat(saver->folder, saver->copies[i].hidden_name, 0);
    if (i < saver->published) unlinkat(saver->folder, saver->copies[i].name, 0);
  }
}

static enum status visit_ranges(struct recording *recording, const struct ranges *ranges,
                                struct saver *saver) {
  if (ranges->count == 0) return recording_visit(recording, save_segment, saver);
  enum status status = STATUS_DONE;
  uint64_t reached_ns = 0;
  for (size_t i = 0; i < ranges->count && status == STATUS_DONE; i++) {
    struct range range =
        moments_resolve(&ranges->ends[i][0], &ranges->ends[i][1], recording->recorded);
    if (range.from_ns < reached_ns || range.to_ns < range.from_ns) {
      return BAD_USAGE("each --range must start after the one before it, and end after its start");
    }
    reached_ns = range.to_ns;
    recording->wanted = range;
    status = recording_visit(recording, save_segment, saver);
  }
  return status;
}

static enum status save_opened(struct recording *recording, const struct ranges *ranges,
                               const char *folder) {
  signal(SIGXFSZ, SIG_IGN);
  struct saver saver = {
      .recording = recording, .path = folder, .folder = -1, .renumbers = ranges->count > 1};
  enum status status = visit_ranges(recording, ranges, &saver);
  if (saver.error == 0 && status != STATUS_BAD_USAGE) saver.error = publish(&saver);
  if (status == STATUS_BAD_USAGE) {
    take_back(&saver);
  } else if (saver.error != 0) {
    take_back(&saver);
    status = FAIL("cannot save to %s: %s", folder, strerror(saver.error));
  } else if (status == STATUS_DONE && saver.count == 0) {
    status = FAIL("nothing was recorded in that range, so nothing was saved");
  }
  if (saver.folder >= 0) close(saver.folder);
  free(saver.copies);
  return status;
}

static enum status save_ranges(const struct scope *scope, const struct ranges *ranges,
                               const char *folder) {
  struct recording recording = {0};
  enum status status = recording_open(&recording, scope);
  if (status == STATUS_DONE) status = save_check_destination(folder);
  if (status == STATUS_DONE) status = save_opened(&recording, ranges, folder);
  recording_release(&recording);
  return status;
}

enum status save_recording(const struct scope *scope, const char *folder) {
  return save_ranges(scope, &(struct ranges){0}, folder);
}

static void tell_what_was_saved(const char *folder) {
  struct scope everything = {.path = (char *)folder};
  struct recording saved;
  struct read_error error;
  if (recording_list(&saved, &everything, &error)) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < saved.list.count; i++) bytes += saved.list.entries[i].bytes;
    say("saved %s in %s, which takes %s",
        human_range(saved.recorded.from_ns, saved.recorded.to_ns).text, folder,
        human_bytes(bytes).text);
  }
  recording_release(&saved);
}

enum { OUTPUT, RANGE };

static const struct flag flags[] = {
    [OUTPUT] = {"output", "DIR2", .help = "Where the copy goes: a folder without a recording",
                .letter = 'o'},
    [RANGE] = {"range", "FROM..TO", .help = "Copy this time; repeatable, earliest first"},
    {.name = NULL},
};

static bool add_range(struct ranges *ranges, const char *typed, struct refusal *refusal) {
  const char *dots = strstr(typed, "..");
  if (dots == NULL) return refuse(refusal, "", "expected FROM..TO, such as 03:10..03:20");
  char *from = strndup(typed, (size_t)(dots - typed));
  if (from == NULL) out_of_memory();
  ranges->ends = reserve(ranges->ends, &ranges->capacity, ranges->count + 1, sizeof *ranges->ends);
  struct moment *ends = ranges->ends[ranges->count++];
  ends[0] = ends[1] = (struct moment){.kind = MOMENT_UNSET};
  bool is_valid = (*from == '\0' || moment_parse(from, &ends[0], refusal)) &&
                  (dots[2] == '\0' || moment_parse(dots + 2, &ends[1], refusal));
  free(from);
  return is_valid;
}

static bool apply(void *target, int index, const char *value, struct refusal *refusal) {
  struct arguments *arguments = target;
  if (index == RANGE) return add_range(&arguments->ranges, value, refusal);
  arguments->folder = value;
  return true;
}

static enum status save(struct scope *scope, const char *operand, const struct arguments *given) {
  if (given->folder == NULL) return BAD_USAGE("save needs a folder for the copy: -o DIR2");
  enum status status = scope_set_path(scope, operand);
  if (status != STATUS_DONE) return status;
  bool has_time =
      scope->from.kind != MOMENT_UNSET || scope->to.kind != MOMENT_UNSET || scope->last_ns != 0;
  if (has_time && given->ranges.count > 0) {
    return BAD_USAGE("--range does not go with --from, --to, --last or DIR@FROM..TO");
  }
  status = save_ranges(scope, &given->ranges, given->folder);
  if (status == STATUS_DONE) tell_what_was_saved(given->folder);
  return status;
}

int command_save(char **words) {
  struct scope scope = {0};
  struct arguments arguments = {0};
  const struct syntax syntax = {
      .command = "save",
      .operands = "DIR -o DIR2 [options]",
      .about = "Copies part of a recording into one of its own, which is never pruned.",
      .examples =
          "  dunlin save rec -o incident --last 15m\n"
          "  dunlin save rec@03:10..03:20 -o incident --service shop\n"
          "  dunlin save rec -o peaks --range 09:00..09:05 --range 12:00..12:05\n",
      .sets = {{"Output", flags, apply, &arguments},
               scope_flags(&scope),
               span_flags_refused("save copies a range with all of its spans")},
  };
  enum status status;
  char **operand = flags_parse(&syntax, words, &status);
  if (operand != NULL) status = save(&scope, *operand, &arguments);
  free(arguments.ranges.ends);
  scope_release(&scope);
  return status;
}
