#include "agent/native/expression.h"

#include "agent/native/dwarf.h"
#include "agent/native/frame_access.h"
#include "agent/native/reader.h"

enum { MOST_OPERANDS = 8, LONGEST_EXPRESSION = 127 };

struct evaluation {
  const struct native_cursor *cursor;
  struct reader reader;
  unsigned depth;
  uintptr_t operands[MOST_OPERANDS];
};

static void require(struct evaluation *evaluation, bool condition) {
  evaluation->reader.failed |= !condition;
}

static void push(struct evaluation *evaluation, uintptr_t value) {
  require(evaluation, evaluation->depth < MOST_OPERANDS);
  if (!evaluation->reader.failed) evaluation->operands[evaluation->depth++] = value;
}

static uintptr_t pop(struct evaluation *evaluation) {
  require(evaluation, evaluation->depth > 0);
  return evaluation->reader.failed ? 0 : evaluation->operands[--evaluation->depth];
}

static uintptr_t combine(struct evaluation *evaluation, uint8_t code) {
  uintptr_t right = pop(evaluation);
  uintptr_t left = pop(evaluation);
  switch (code) {
    case OP_AND:
      return left & right;
    case OP_OR:
      return left | right;
    case OP_PLUS:
      return left + right;
    case OP_MINUS:
      return left - right;
    case OP_MUL:
      return left * right;
    case OP_SHL:
      return right < 64 ? left << right : 0;
    case OP_SHR:
      return right < 64 ? left >> right : 0;
    case OP_EQ:
      return left == right;
    case OP_NE:
      return left != right;
    case OP_GE:
      return (intptr_t)left >= (intptr_t)right;
    case OP_GT:
      return (intptr_t)left > (intptr_t)right;
    case OP_LE:
      return (intptr_t)left <= (intptr_t)right;
    case OP_LT:
      return (intptr_t)left < (intptr_t)right;
    default:
      require(evaluation, false);
      return 0;
  }
}

static uintptr_t fixed_constant(struct reader *reader, unsigned variant) {
  unsigned size = 1U << (variant / 2);
  return variant % 2 ? (uintptr_t)reader_signed(reader, size) : reader_unsigned(reader, size);
}

// The value that an operation leaves on top.
static uintptr_t operate(struct evaluation *evaluation, uint8_t code) {
  struct reader *reader = &evaluation->reader;
  uintptr_t value = 0;
  if (code >= OP_LIT0 && code <= OP_LIT31) return code - OP_LIT0;
  if (code >= OP_CONST1U && code <= OP_CONST8S) return fixed_constant(reader, code - OP_CONST1U);
  if (code >= OP_BREG0 && code <= OP_BREG31) {
    require(evaluation, frame_register(evaluation->cursor, code - OP_BREG0, &value));
    return value + (uintptr_t)reader_sleb(reader);
  }
  switch (code) {
    case OP_CONSTU:
      return reader_uleb(reader);
    case OP_CONSTS:
      return (uintptr_t)reader_sleb(reader);
    case OP_PLUS_UCONST:
      value = pop(evaluation);
      return value + reader_uleb(reader);
    case OP_DEREF:
      require(evaluation, frame_word(evaluation->cursor, pop(evaluation), &value));
      return value;
    case OP_DUP:
      value = pop(evaluation);
      push(evaluation, value);
      return value;
    default:
      return combine(evaluation, code);
  }
}

bool expression_evaluate(const struct native_cursor *cursor, uintptr_t block, uintptr_t cfa,
                         uintptr_t *result) {
  struct evaluation evaluation = {.cursor = cursor};
  struct reader *reader = &evaluation.reader;
  reader_open(reader, block, block + 1);
  uint8_t size = reader_byte(reader);
  require(&evaluation, size <= LONGEST_EXPRESSION);
  reader->end += size;
  if (cfa) push(&evaluation, cfa);
  while (reader_has_more(reader)) {
    uint8_t code = reader_byte(reader);
    if (code == OP_DROP) {
      pop(&evaluation);
    } else {
      push(&evaluation, operate(&evaluation, code));
    }
  }
  *result = pop(&evaluation);
  return !reader->failed;
}
