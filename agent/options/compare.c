// Which changes of options a run survives.
#include <string.h>

#include "agent/options/options.h"

static bool has_label(const struct options *options, const struct label *label) {
  for (size_t i = 0; i < options->label_count; i++) {
    const struct label *own = &options->labels[i];
    if (strcmp(own->key, label->key) == 0) return strcmp(own->value, label->value) == 0;
  }
  return false;
}

static bool same_identity(const struct options *a, const struct options *b) {
  for (size_t i = 0; i < a->label_count; i++) {
    if (!has_label(b, &a->labels[i])) return false;
  }
  return a->label_count == b->label_count && strcmp(a->service, b->service) == 0;
}

static bool same_sampling(const struct options *a, const struct options *b) {
  return a->engine == b->engine && a->signal == b->signal && a->walker == b->walker &&
         a->depth == b->depth && a->memory_bytes == b->memory_bytes;
}

static bool same_storage(const struct options *a, const struct options *b) {
  return strcmp(a->out, b->out) == 0 && a->disk_bytes == b->disk_bytes &&
         a->keep_ns == b->keep_ns && a->share_with_group == b->share_with_group;
}

bool options_need_new_run(const struct options *before, const struct options *after) {
  return !same_identity(before, after) || !same_sampling(before, after) ||
         !same_storage(before, after);
}
