#include "tools/dunlin/page/frames.h"

#include <stdlib.h>

#include "tools/dunlin/leaks/places.h"
#include "tools/dunlin/query/naming.h"

enum shown_kind { JAVA, INLINED, NATIVE, JVM, CLASS, LABEL, MARK };

struct frame_list frame_list_create(const struct symbols *symbols) {
  return (struct frame_list){symbols, allocate(2 * symbols->count, sizeof(uint32_t)),
                             .used = allocate(2 * symbols->count, sizeof(uint32_t))};
}

uint32_t frame_list_place(struct frame_list *list, uint32_t symbol, bool is_inlined) {
  uint32_t index = 2 * symbol + is_inlined;
  if (list->places[index] == 0) {
    list->used[list->count++] = index;
    list->places[index] = (uint32_t)list->count;
  }
  return list->places[index] - 1;
}

static enum shown_kind kind_shown(enum frame_kind kind, bool is_inlined) {
  if (frame_is_java(kind)) return is_inlined || kind == FRAME_INLINED ? INLINED : JAVA;
  if (kind == FRAME_STUB || kind == FRAME_JVM) return JVM;
  if (kind == FRAME_NATIVE) return NATIVE;
  if (kind == FRAME_CLASS) return CLASS;
  return kind == FRAME_MARK ? MARK : LABEL;
}

// A symbol without a method was rolled up already.
static struct text name_at(enum level level, const struct symbol *symbol, struct builder *scratch) {
  bool is_code = kind_shown(symbol->kind, false) <= JVM;
  if (level == LEVEL_METHOD || !is_code || symbol->method_size == 0) return symbol->name;
  struct function function = {.holder = symbol->file};
  if (frame_is_java(symbol->kind)) {
    const char *dot = memrchr(symbol->name.bytes, '.', symbol->method_size);
    function.holder =
        (struct text){symbol->name.bytes, dot != NULL ? (size_t)(dot - symbol->name.bytes) : 0};
  }
  return frame_symbol(&function, &(struct frame){.kind = symbol->kind},
                      &(struct query){.level = level}, scratch)
      .name;
}

json_t *frame_list_finish(struct frame_list *list, struct builder *columns) {
  static const char *const keys[] = {"name", "className", "packageName"};
  json_t *frames = json_pack("{s[sssssss]}", "kinds", "java", "inlined", "native", "jvm", "class",
                             "label", "mark");
  struct symbols names = symbols_create();
  struct builder scratch = {0};
  for (enum level level = LEVEL_METHOD; level <= LEVEL_PACKAGE; level++) {
    struct column column = column_begin(columns, COLUMN_RISING_IDS);
    for (size_t i = 0; i < list->count; i++) {
      struct text name = name_at(level, &list->symbols->items[list->used[i] / 2], &scratch);
      column_add(&column, symbols_add(&names, &(struct symbol){.name = name}) - 1);
    }
    json_object_set_new(frames, keys[level], column_describe(&column));
  }
  struct column kinds = column_begin(columns, COLUMN_IDS);
  for (size_t i = 0; i < list->count; i++) {
    column_add(&kinds, kind_shown(list->symbols->items[list->used[i] / 2].kind, list->used[i] % 2));
  }
  struct column relays = column_begin(columns, COLUMN_IDS);
  for (size_t i = 0; i < list->count; i++) {
    const struct symbol *symbol = &list->symbols->items[list->used[i] / 2];
    column_add(&relays, is_relay(symbol->kind, name_at(LEVEL_CLASS, symbol, &scratch)));
  }
  json_t *texts = json_array();
  for (size_t id = 1; id < names.count; id++) {
    json_array_append_new(texts, json_from_text(names.items[id].name));
  }
  json_object_update_new(frames, json_pack("{so so so}", "kind", column_describe(&kinds), "isRelay",
                                           column_describe(&relays), "names", texts));
  symbols_release(&names);
  free(scratch.bytes);
  free(list->places);
  free(list->used);
  return frames;
}
