#include "tools/dunlin/query/collapsed_file.h"

#include <stdlib.h>
#include <sys/param.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "agent/options/words.h"
#include "tools/dunlin/support/human.h"

enum { LONGEST_QUOTE = 40, UNNAMED_THREAD = 1 };

// Besides those of enum frame_place.
enum { PLACE_THREAD = PLACE_CLASS_LEAF + 1 };

// Text as the file has it, and the frame or thread that it stands for there.
struct spelling {
  struct builder text;
  int place;
  uint32_t id;  // 0 for a root that is no thread
};

static uint32_t add_frame(struct collapsed_file *file, struct spelled_frame spelled) {
  uint32_t id = (uint32_t)file->tables.frame_count++;
  file->functions = reserve(file->functions, &file->function_room, id + 1, sizeof *file->functions);
  file->frames = reserve(file->frames, &file->frame_room, id + 1, sizeof *file->frames);
  file->functions[id] = spelled.function;
  file->frames[id] = (struct frame){id, spelled.kind, spelled.line};
  return id;
}

static uint32_t add_thread(struct collapsed_file *file, struct text spelling) {
  struct thread thread;
  if (!collapsed_thread(spelling, &thread)) return 0;
  uint32_t id = (uint32_t)file->tables.thread_count++;
  file->threads = reserve(file->threads, &file->thread_room, id + 1, sizeof *file->threads);
  file->threads[id] = thread;
  return id;
}

static uint32_t add_context(struct collapsed_file *file, uint32_t parent, uint32_t frame) {
  uint32_t id = (uint32_t)file->tables.context_count++;
  file->contexts = reserve(file->contexts, &file->context_room, id + 1, sizeof *file->contexts);
  file->contexts[id] = (struct context){parent, frame};
  return id;
}

static uint32_t look_up(struct collapsed_file *file, struct text text, int place) {
  uint64_t key = XXH3_64bits_withSeed(text.bytes, text.size, place);
  for (uint32_t known; (known = id_map_get(&file->spelling_ids, key)) != 0; key++) {
    const struct spelling *spelling = &file->spellings[known - 1];
    struct text other = {spelling->text.bytes, spelling->text.size};
    if (spelling->place == place && text_equal(other, text)) return spelling->id;
  }
  struct spelling added = {.place = place};
  added.id = place == PLACE_THREAD ? add_thread(file, text)
                                   : add_frame(file, collapsed_frame(text, place));
  builder_add(&added.text, text);
  file->spellings = reserve(file->spellings, &file->spelling_room, file->spelling_count + 1,
                            sizeof *file->spellings);
  file->spellings[file->spelling_count++] = added;
  map_put(&file->spelling_ids, key, (uint32_t)file->spelling_count);
  return added.id;
}

static uint32_t enter(struct collapsed_file *file, uint32_t parent, uint32_t frame) {
  uint64_t key = (uint64_t)parent << 32 | frame;
  uint32_t id = id_map_get(&file->context_ids, key);
  if (id != 0) return id;
  id = add_context(file, parent, frame);
  map_put(&file->context_ids, key, id);
  return id;
}

static void add_count(struct collapsed_file *file, struct collapsed_stack stack) {
  uint64_t key = (uint64_t)stack.thread << 32 | stack.context;
  uint32_t id = id_map_get(&file->stack_ids, key);
  file->total += stack.count;
  if (id != 0) {
    file->stacks[id - 1].count += stack.count;
    return;
  }
  file->stacks =
      reserve(file->stacks, &file->stack_room, file->stack_count + 1, sizeof *file->stacks);
  file->stacks[file->stack_count++] = stack;
  map_put(&file->stack_ids, key, (uint32_t)file->stack_count);
}

// Empty frames are passed over, as some tools end each frame with a semicolon.
static bool add_stack(struct collapsed_file *file, struct text frames, uint64_t count) {
  struct collapsed_stack stack = {UNNAMED_THREAD, CONTEXT_ROOT, count};
  while (frames.size > 0 &&
         (frames.bytes[frames.size - 1] == ';' || is_blank(frames.bytes[frames.size - 1]))) {
    frames.size--;
  }
  for (size_t start = 0, end; start < frames.size; start = end + 1) {
    const char *semicolon = memchr(frames.bytes + start, ';', frames.size - start);
    end = semicolon != NULL ? (size_t)(semicolon - frames.bytes) : frames.size;
    struct text name = word_trim((struct text){frames.bytes + start, end - start});
    if (name.size == 0) continue;
    uint32_t thread = start == 0 && name.bytes[0] == '[' ? look_up(file, name, PLACE_THREAD) : 0;
    if (thread != 0) {
      stack.thread = thread;
      file->has_threads = true;
      continue;
    }
    uint32_t frame = look_up(file, name, end < frames.size ? PLACE_CALLER : (int)file->leaf_place);
    stack.context = enter(file, stack.context, frame);
    if (file->tables.context_count - 1 > MOST_COLLAPSED_NODES) {
      builder_format(&file->error, "the stacks so far make a tree of more than %s frames",
                     human_count(MOST_COLLAPSED_NODES).text);
      return false;
    }
  }
  add_count(file, stack);
  return true;
}

static struct text last_word(struct text line) {
  size_t start = line.size;
  while (start > 0 && !is_blank(line.bytes[start - 1])) start--;
  return (struct text){line.bytes + start, line.size - start};
}

// How many bytes at the start are among these.
static size_t span_of(struct text text, size_t start, const char *bytes) {
  size_t end = start;
  while (end < text.size && strchr(bytes, text.bytes[end]) != NULL) end++;
  return end - start;
}

// NULL, or what is wrong with the word. `12.0` is a count, but `12.000` may be a thousand times it.
static const char *read_count(struct text word, uint64_t *count) {
  size_t digits = span_of(word, 0, "0123456789");
  bool has_point = digits > 0 && digits < word.size && word.bytes[digits] == '.';
  size_t zeros = has_point ? span_of(word, digits + 1, "0") : 0;
  if (digits < word.size && !(zeros > 0 && zeros != 3 && digits + 1 + zeros == word.size)) {
    if (word.size > 1 && word.bytes[0] == '-' && is_digit(word.bytes[1])) {
      return "a count cannot be negative";
    }
    return digits > 0 && span_of(word, 0, "0123456789.,'_eE+-") == word.size
               ? "a count must be a whole number in plain digits"
               : "a space and a count must follow the frames, as in 'main;run 12'";
  }
  *count = 0;
  for (size_t i = 0; i < digits; i++) {
    uint64_t digit = (uint64_t)(word.bytes[i] - '0');
    if (*count > (INT64_MAX - digit) / 10) return "a count must be under 2^63";
    *count = *count * 10 + digit;
  }
  return NULL;
}

static bool refuse_line(struct collapsed_file *file, const char *cause) {
  builder_add_string(&file->error, cause);
  return false;
}

static bool take_line(void *state, struct text whole) {
  struct collapsed_file *file = state;
  if (memchr(whole.bytes, '\0', whole.size) != NULL) {
    return refuse_line(file, "it is not text, so this is neither collapsed stacks nor a recording");
  }
  if (whole.size > LONGEST_LINE) return refuse_line(file, "it is longer than 64 MiB");
  struct text line = word_trim(whole);
  if (line.size == 0 || line.bytes[0] == '#') return true;
  struct text word = last_word(line);
  uint64_t count;
  const char *cause = read_count(word, &count);
  // A blank and a count stand for samples without a stack.
  if (cause == NULL && word.bytes == whole.bytes) cause = "there are no frames before the count";
  if (cause != NULL) {
    size_t shown = MIN(word.size, LONGEST_QUOTE);
    builder_format(&file->error, "it ends in '%s%.*s', but ", shown < word.size ? "…" : "",
                   (int)shown, word.bytes + word.size - shown);
    return refuse_line(file, cause);
  }
  if (count > INT64_MAX - file->total) {
    return refuse_line(file, "the counts so far add up to 2^63 or more");
  }
  struct text frames = word_trim((struct text){line.bytes, line.size - word.size});
  struct text other = last_word(frames);
  file->stack_lines++;
  file->two_count_lines += other.size < frames.size && read_count(other, &(uint64_t){0}) == NULL;
  return count == 0 || add_stack(file, frames, count);
}

void collapsed_file_init(struct collapsed_file *file, bool ends_in_classes) {
  *file = (struct collapsed_file){.lines = {.take = take_line, .state = file},
                                  .leaf_place = ends_in_classes ? PLACE_CLASS_LEAF : PLACE_LEAF,
                                  .spelling_ids = map_create(),
                                  .context_ids = map_create(),
                                  .stack_ids = map_create()};
  add_frame(file, collapsed_frame(text_of("[unknown: damaged]"), PLACE_CALLER));
  add_context(file, CONTEXT_ROOT, 0);
  add_thread(file, text_of("[[unknown: damaged] tid=0]"));
  add_thread(file, text_of("[[unknown: no thread] tid=0]"));
}

static void release_maps(struct collapsed_file *file) {
  id_map_release(&file->spelling_ids);
  id_map_release(&file->context_ids);
  id_map_release(&file->stack_ids);
}

bool collapsed_file_finish(struct collapsed_file *file) {
  if (!lines_finish(&file->lines)) return false;
  release_maps(file);
  file->tables.functions = file->functions;
  file->tables.function_count = file->tables.frame_count;
  file->tables.frames = file->frames;
  file->tables.contexts = file->contexts;
  file->tables.threads = file->threads;
  return true;
}

void collapsed_file_release(struct collapsed_file *file) {
  for (size_t i = 0; i < file->tables.frame_count; i++) {
    free((char *)file->functions[i].holder.bytes);
    free((char *)file->functions[i].name.bytes);
    free((char *)file->functions[i].signature.bytes);
    free((char *)file->functions[i].file.bytes);
  }
  for (size_t i = 0; i < file->tables.thread_count; i++) free((char *)file->threads[i].name.bytes);
  for (size_t i = 0; i < file->spelling_count; i++) free(file->spellings[i].text.bytes);
  void *arrays[] = {file->functions, file->frames, file->contexts,   file->threads,
                    file->spellings, file->stacks, file->error.bytes};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
  release_maps(file);
  lines_release(&file->lines);
}
