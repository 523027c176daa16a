#include "tools/dunlin/formats/otlp_resource.h"

#include <stdlib.h>

#include "tools/dunlin/formats/legend.h"
#include "tools/dunlin/formats/otlp.pb-c.h"
#include "tools/dunlin/formats/packing.h"
#include "tools/dunlin/query/runs.h"

static const char LABEL[] = "label.";

struct attributes {
  struct builder *out;
  struct room room;
  json_t *keys;  // those that are taken
  uint32_t dropped;
  struct builder key, value;
};

static void add_value(struct attributes *attributes, struct text key, Otlp__AnyValue *value) {
  Otlp__KeyValue pair = OTLP__KEY_VALUE__INIT;
  pair.key = legend_spell(&attributes->key, key, attributes->room.name);
  pair.value = value;
  Otlp__Resource part = OTLP__RESOURCE__INIT;
  part.n_attributes = 1;
  part.attributes = (Otlp__KeyValue *[]){&pair};
  size_t size = attributes->out->size + otlp__resource__get_packed_size(&part);
  // Keys that differ can be spelled alike.
  if (size > attributes->room.message / 4 || json_object_get(attributes->keys, pair.key) != NULL) {
    attributes->dropped++;
    return;
  }
  json_object_set_new(attributes->keys, pair.key, json_true());
  pack_into(attributes->out, &part.base);
}

static void add_text(struct attributes *attributes, struct text key, struct text text) {
  Otlp__AnyValue value = OTLP__ANY_VALUE__INIT;
  value.value_case = OTLP__ANY_VALUE__VALUE_STRING_VALUE;
  value.string_value = legend_spell(&attributes->value, text, attributes->room.name);
  add_value(attributes, key, &value);
}

static void add_identity(struct attributes *attributes, const struct segment *run) {
  struct text service = run_property(run, "service"), host = run_property(run, "host");
  add_text(attributes, text_of("service.name"),
           service.size > 0 ? service : text_of("unknown_service:java"));
  Otlp__AnyValue pid = OTLP__ANY_VALUE__INIT;
  pid.value_case = OTLP__ANY_VALUE__VALUE_INT_VALUE;
  pid.int_value = (int64_t)run_number(run, "pid");
  // Collapsed stacks come from no known process.
  if (pid.int_value != 0) {
    add_text(attributes, text_of("service.instance.id"), text_of(run_id(run).text));
    add_value(attributes, text_of("process.pid"), &pid);
  }
  if (host.size > 0) add_text(attributes, text_of("host.name"), host);
}

static bool is_alike(struct text key, const char *name) {
  size_t i = 0;
  while (i < key.size && name[i] != '\0' && name[i] == (key.bytes[i] == '.' ? '_' : key.bytes[i]))
    i++;
  return i == key.size && name[i] == '\0';
}

// Pyroscope turns dots into underscores, refuses a name that comes twice, and obeys `__` names.
static bool is_reserved(struct text key) {
  return is_alike(key, "service_name") || is_alike(key, "service_instance_id") ||
         is_alike(key, "process_pid") || is_alike(key, "host_name") || text_starts_with(key, "__");
}

void otlp_resource_pack(struct builder *out, const struct segment *run, struct room room) {
  struct attributes attributes = {out, room, .keys = json_object()};
  add_identity(&attributes, run);
  for (size_t i = 0; i < run->property_count; i++) {
    struct text whole = run->properties[i].key;
    if (!text_starts_with(whole, LABEL)) continue;
    struct text key = {whole.bytes + strlen(LABEL), whole.size - strlen(LABEL)};
    add_text(&attributes, is_reserved(key) ? whole : key, run->properties[i].value);
  }
  Otlp__Resource part = OTLP__RESOURCE__INIT;
  part.dropped_attributes_count = attributes.dropped;
  pack_into(out, &part.base);
  json_decref(attributes.keys);
  free(attributes.key.bytes);
  free(attributes.value.bytes);
}
