#include "tools/dunlin/formats/otlp_writer.h"

#include <stdlib.h>

#include "agent/options/version.h"
#include "tools/dunlin/formats/otlp.pb-c.h"
#include "tools/dunlin/formats/otlp_profiles.h"
#include "tools/dunlin/formats/otlp_resource.h"

// The dictionary, the ResourceProfiles and its two parts.
enum { FRAMING_BYTES = 4 * FIELD_HEAD_BYTES };

struct otlp_writer {
  struct encoder encoder;
  struct otlp_dictionary dictionary;
  struct otlp_profiles profiles;
  struct builder resource;  // the current run's
  struct builder scope;     // its ScopeProfiles
  struct builder request;   // with the runs before it
  uint64_t seed;            // differs between runs, and between the messages of one
};

static void open_scope(struct otlp_writer *writer) {
  Otlp__Scope scope = OTLP__SCOPE__INIT;
  scope.name = "dunlin";
  scope.version = DUNLIN_VERSION;
  Otlp__ScopeProfiles part = OTLP__SCOPE_PROFILES__INIT;
  part.scope = &scope;
  writer->scope.size = 0;
  pack_into(&writer->scope, &part.base);
}

static void close_scope(struct otlp_writer *writer) {
  otlp_profiles_close(&writer->profiles, writer->seed, &writer->scope);
  Otlp__ResourceProfiles run = OTLP__RESOURCE_PROFILES__INIT;
  run.resource = packed_bytes(builder_text(&writer->resource));
  run.n_scope_profiles = 1;
  run.scope_profiles = (ProtobufCBinaryData[]){packed_bytes(builder_text(&writer->scope))};
  struct builder packed = {0};
  pack_into(&packed, &run.base);
  Otlp__Request part = OTLP__REQUEST__INIT;
  part.n_resource_profiles = 1;
  part.resource_profiles = (ProtobufCBinaryData[]){packed_bytes(builder_text(&packed))};
  pack_into(&writer->request, &part.base);
  free(packed.bytes);
}

static void enter_run(struct otlp_writer *writer, const struct segment *run) {
  writer->seed = run->identity.run_id;
  writer->resource.size = 0;
  otlp_resource_pack(&writer->resource, run, writer->profiles.room);
}

static void start_message(struct encoder *encoder) {
  struct otlp_writer *writer = (struct otlp_writer *)encoder;
  otlp_profiles_close(&writer->profiles, writer->seed, &writer->scope);
  otlp_dictionary_clear(&writer->dictionary);
  writer->request.size = 0;
  writer->seed++;
  open_scope(writer);
}

static bool add_stack(struct encoder *encoder, const struct stack *stack) {
  struct otlp_writer *writer = (struct otlp_writer *)encoder;
  struct otlp_profiles *profiles = &writer->profiles;
  if (profiles->source != stack->profile) {
    otlp_profiles_close(profiles, writer->seed, &writer->scope);
    otlp_profiles_open(profiles, stack->profile);
  }
  size_t taken = writer->resource.size + writer->scope.size + FRAMING_BYTES;
  return otlp_profiles_add(profiles, stack, profiles->room.message - taken);
}

struct text otlp_writer_finish(struct otlp_writer *writer) {
  otlp_dictionary_pack(&writer->dictionary, &writer->request);
  return builder_text(&writer->request);
}

static struct text finish_message(struct encoder *encoder) {
  close_scope((struct otlp_writer *)encoder);
  return otlp_writer_finish((struct otlp_writer *)encoder);
}

struct otlp_writer *otlp_writer_create(void) {
  struct otlp_writer *writer = allocate(1, sizeof *writer);
  writer->encoder = (struct encoder){start_message, add_stack, finish_message};
  writer->profiles.dictionary = &writer->dictionary;
  writer->profiles.room = (struct room){SIZE_MAX, SIZE_MAX};
  otlp_dictionary_clear(&writer->dictionary);
  return writer;
}

void otlp_writer_add_run(struct otlp_writer *writer, const struct profile *profiles, size_t count,
                         const struct segment *run) {
  enter_run(writer, run);
  open_scope(writer);
  struct stack stack = {0};
  for (const struct profile *profile = profiles; profile < profiles + count; profile++) {
    for (struct walk walk = {.tree = &profile->tree}; stack_next(&stack, profile, &walk);) {
      add_stack(&writer->encoder, &stack);
    }
  }
  free(stack.symbols);
  close_scope(writer);
}

void otlp_writer_free(struct otlp_writer *writer) {
  otlp_profiles_release(&writer->profiles);
  otlp_dictionary_release(&writer->dictionary);
  free(writer->resource.bytes);
  free(writer->scope.bytes);
  free(writer->request.bytes);
  free(writer);
}

bool otlp_messages(const struct profile *profiles, size_t count, const struct segment *run,
                   const struct message_limits *limits, message_sink *sink, void *state) {
  struct otlp_writer *writer = otlp_writer_create();
  writer->profiles.room = room_for(profiles, count, limits);
  enter_run(writer, run);
  bool is_done = split_into_messages(profiles, count, &writer->encoder, limits, sink, state);
  otlp_writer_free(writer);
  return is_done;
}
