// One generation's strings, functions, frames, contexts and threads. One thread at a time.
#ifndef DUNLIN_AGENT_RECORDING_DICTIONARY_H
#define DUNLIN_AGENT_RECORDING_DICTIONARY_H

#include "agent/profile/model.h"
#include "agent/recording/format.h"
#include "agent/recording/row_table.h"

// The longest name that a class file can hold. Longer text is cut.
enum { MAX_STRING_BYTES = 65535 };

enum table_name {
  TABLE_STRINGS,    // two words of hash, offset, size
  TABLE_FUNCTIONS,  // the strings holder, name, signature, file
  TABLE_FRAMES,     // function, kind, line; how many calls from it have a rank
  TABLE_CONTEXTS,   // parent, frame
  TABLE_THREADS,    // tid, the string name
  TABLE_CALLS,      // the caller's frame, the callee's frame; rank
  TABLE_COUNT
};

enum { FRAME_CALLS = 3 };

struct dictionary_ids {
  uint32_t thread, context;
};

struct dictionary {
  struct allowance allowance;
  struct buffer string_bytes;
  struct row_table tables[TABLE_COUNT];
};

void dictionary_init(struct dictionary *dictionary, size_t memory_bytes);

// Frees the memory and leaves an empty, usable dictionary.
void dictionary_release(struct dictionary *dictionary);

bool dictionary_is_crowded(const struct dictionary *dictionary);

// Each gives ID_OVERFLOW when there is no room, or when it is given an id that does not exist.
uint32_t dictionary_function(struct dictionary *dictionary, const struct function *function);
uint32_t dictionary_frame(struct dictionary *dictionary, uint32_t function, enum frame_kind kind,
                          uint32_t line);
uint32_t dictionary_thread(struct dictionary *dictionary, uint32_t tid, struct text name);
uint32_t dictionary_branch_context(struct dictionary *dictionary, uint32_t parent, uint32_t frame);

// The new part of a stack gets consecutive ids, so a child mostly lies just after its parent. Most
// of a walk down the tree is then a sequential read, and only the branches need the index.
static inline uint32_t dictionary_context(struct dictionary *dictionary, uint32_t parent,
                                          uint32_t frame) {
  const struct row_table *contexts = &dictionary->tables[TABLE_CONTEXTS];
  if (parent >= ID_FIRST && parent < contexts->count - 1) {
    const uint32_t *next = (const uint32_t *)contexts->rows.data + 2 * ((size_t)parent + 1);
    if (next[0] == parent && next[1] == frame) return parent + 1;
  }
  return dictionary_branch_context(dictionary, parent, frame);
}

struct text dictionary_string_at(const struct dictionary *dictionary, uint32_t id);
struct function dictionary_function_at(const struct dictionary *dictionary, uint32_t id);

// A frame has few callees, so a context is written as its frame's rank among them.
struct call_rank {
  uint32_t rank;  // from 1; 0 when there is no room to remember the call
  bool is_new;
};

struct call_rank dictionary_rank_call(struct dictionary *dictionary, uint32_t context);
void dictionary_forget_calls(struct dictionary *dictionary);

// At most `limit` bytes of `text`, ending between two characters.
static inline struct text text_cut(struct text text, size_t limit) {
  if (text.size <= limit) return text;
  text.size = limit;
  while (text.size > 0 && (text.bytes[text.size] & 0xc0) == 0x80) text.size--;
  return text;
}

#endif
