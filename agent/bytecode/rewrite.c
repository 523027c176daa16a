#include "agent/bytecode/rewrite.h"

#include <stdlib.h>

#include "agent/bytecode/annotations.h"
#include "agent/bytecode/code.h"

enum { TOKEN_SLOTS = 2, RESULT_SLOTS = 2 };

struct job {
  const struct rewrite_plan *plan;
  struct class_file file;
  struct constants constants;
  // What follows the constants, up to `copied` in the file. Empty until a method is wanted.
  struct output out;
  const uint8_t *copied;
  size_t probed_methods;
};

static bool has_memory(const struct job *job) {
  return !job->out.has_failed && !job->constants.added.has_failed;
}

static bool put_frame_size(struct code *code) {
  // A last resort has the exception below the token.
  uint32_t stack = (code->max_stack ? code->max_stack : 1U) + TOKEN_SLOTS;
  uint32_t locals = code->max_locals + TOKEN_SLOTS +
                    (code->style == PROBES_OF_WAITING ? RESULT_SLOTS : code->has_guards);
  put_u2(code->out, stack);
  put_u2(code->out, locals);
  return (stack <= UINT16_MAX && locals <= UINT16_MAX) ||
         code_refuse(code, OBSTACLE_FRAME_TOO_LARGE);
}

static bool put_code(struct code *code, uint16_t name_index) {
  size_t body = begin_attribute(code->out, name_index);
  if (!code_survey(code) || !code_find_delegation(code) || !put_frame_size(code) ||
      !code_put_instructions(code) || !code_put_handlers(code)) {
    return false;
  }
  size_t count_position = code->out->size;
  uint32_t count = 0;
  put_u2(code->out, 0);
  if (!code_put_stack_map(code, &count) || !code_put_debug_tables(code, &count)) return false;
  patch_u2(code->out, count_position, count);
  end_attribute(code->out, body);
  return true;
}

// The id is asked for last, so that none goes to a method that then turns out not to fit.
static void probe_method(struct job *job, struct code *code, struct attribute attribute) {
  const struct rewrite_plan *plan = job->plan;
  const uint8_t *start = attribute.body.at - ATTRIBUTE_HEADER_SIZE;
  put(&job->out, job->copied, (size_t)(start - job->copied));
  job->copied = start;
  size_t size_before = job->out.size;
  bool fits = plan->style == PROBES_OF_CONSTRUCTION
                  ? code_put_with_construction_probe(code, attribute)
                  : put_code(code, attribute.name_index);
  free(code->spots);
  if (!has_memory(job)) return;
  if (!fits) {
    code->method->delegate_holder = code->method->delegate_descriptor = text_of("");
    plan->cannot_probe(plan->context, code->method, code->obstacle);
  }
  uint32_t id = fits ? plan->id_for(plan->context, code->method) : 0;
  if (!id) {
    job->out.size = size_before;
    return;
  }
  if (plan->style == PROBES_OF_TIMING) code_set_id(code, id);
  job->copied = attribute.body.at + attribute.body.left;
  job->probed_methods++;
}

static bool is_empty_finalizer(const struct code *code) {
  return is_named(code->method->name, "finalize") && is_named(code->method->descriptor, "()V") &&
         code->size == 1 && code->bytes[0] == OP_RETURN;
}

static void take_method(struct job *job, struct input *in) {
  const struct class_file *file = &job->file;
  const struct rewrite_plan *plan = job->plan;
  struct class_method method = {.holder = file->name, .source_file = file->source_file};
  method.delegate_holder = method.delegate_descriptor = text_of("");
  method.access = take_u2(in);
  method.name = class_file_text(file, take_u2(in));
  method.descriptor = class_file_text(file, take_u2(in));
  struct attribute body = {0};
  int bodies = 0;
  for (uint32_t left = take_u2(in); left; left--) {
    struct attribute attribute = take_attribute(file, in);
    if (is_named(attribute.name, "Code")) {
      body = attribute;
      bodies++;
    } else if (is_named(attribute.name, "RuntimeVisibleAnnotations")) {
      method.is_intrinsic |= annotations_mark_intrinsic(file, attribute.body);
    }
  }
  if (method.access & ACCESS_ABSTRACT) return;
  struct code code = {.file = file,
                      .constants = &job->constants,
                      .method = &method,
                      .out = &job->out,
                      .style = plan->style};
  bool is_readable = bodies == 1 && code_read(&code, body.body);
  if (!plan->wants(plan->context, &method)) return;
  if (method.access & ACCESS_NATIVE) {
    plan->cannot_probe(plan->context, &method, OBSTACLE_NATIVE);
  } else if (!is_readable) {
    plan->cannot_probe(plan->context, &method, OBSTACLE_UNUSUAL_CODE);
  } else if (is_empty_finalizer(&code)) {
    plan->cannot_probe(plan->context, &method, OBSTACLE_EMPTY_FINALIZER);
  } else {
    probe_method(job, &code, body);
  }
}

static enum rewrite_status assemble(const struct job *job, struct rewritten_class *result) {
  const struct class_file *file = &job->file;
  const struct output *added = &job->constants.added;
  size_t tail = (size_t)(file->bytes + file->size - job->copied);
  size_t size = file->constants_end + added->size + job->out.size + tail;
  uint8_t *bytes = size <= INT32_MAX ? job->plan->allocate(job->plan->context, size) : NULL;
  if (!bytes) return REWRITE_NO_MEMORY;
  struct output out = {.bytes = bytes, .capacity = size};
  put(&out, file->bytes, file->constants_end);
  patch_u2(&out, CONSTANT_COUNT_POSITION, file->constant_count + job->constants.added_count);
  put(&out, added->bytes, added->size);
  put(&out, job->out.bytes, job->out.size);
  put(&out, job->copied, tail);
  *result = (struct rewritten_class){out.bytes, size, job->probed_methods};
  return REWRITE_DONE;
}

static enum rewrite_status rewrite(struct job *job, struct rewritten_class *result) {
  job->constants.file = &job->file;
  job->copied = job->file.bytes + job->file.constants_end;
  struct input in = job->file.methods;
  for (uint32_t left = job->file.method_count; left && has_memory(job); left--) {
    take_method(job, &in);
  }
  if (!has_memory(job)) return REWRITE_NO_MEMORY;
  return job->probed_methods ? assemble(job, result) : REWRITE_UNCHANGED;
}

enum rewrite_status class_rewrite(const void *bytes, size_t size, const struct rewrite_plan *plan,
                                  struct rewritten_class *result) {
  struct job job = {.plan = plan};
  enum rewrite_status status = class_file_read(&job.file, bytes, size);
  if (status == REWRITE_DONE) status = rewrite(&job, result);
  free(job.out.bytes);
  constants_release(&job.constants);
  class_file_release(&job.file);
  return status;
}

struct text class_file_name(const void *bytes, size_t size) {
  struct class_file file;
  struct text name = class_file_read(&file, bytes, size) == REWRITE_DONE ? file.name : text_of("");
  class_file_release(&file);
  return name;
}
