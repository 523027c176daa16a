#include "agent/bytecode/annotations.h"

enum { DEEPEST_NESTING = 32 };

uint16_t take_annotation(struct input *in) {
  uint16_t type = take_u2(in);
  struct list {
    uint16_t left;
    bool has_names;
  } lists[DEEPEST_NESTING] = {{take_u2(in), true}};
  for (int depth = 0; depth >= 0 && !in->has_failed;) {
    if (!lists[depth].left) {
      depth--;
      continue;
    }
    lists[depth].left--;
    if (lists[depth].has_names) take(in, 2);
    uint8_t tag = take_u1(in);
    if (tag != '[') take(in, tag == 'e' ? 4 : 2);
    if (tag != '[' && tag != '@') continue;
    if (++depth < DEEPEST_NESTING) {
      lists[depth] = (struct list){take_u2(in), tag == '@'};
    } else {
      in->has_failed = true;
    }
  }
  return type;
}

bool annotations_mark_intrinsic(const struct class_file *file, struct input in) {
  for (uint32_t left = take_u2(&in); left && !in.has_failed; left--) {
    struct text type = class_file_text(file, take_annotation(&in));
    if (is_named(type, "Ljdk/internal/HotSpotIntrinsicCandidate;") ||
        is_named(type, "Ljdk/internal/vm/annotation/IntrinsicCandidate;")) {
      return true;
    }
  }
  return false;
}
