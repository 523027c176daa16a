#include "agent/native/cfi.h"

#include "agent/native/arch.h"
#include "agent/native/dwarf.h"
#include "agent/native/reader.h"

enum {
  LONGEST_ENTRY = 1 << 16,  // bounds the time spent in a handler
  LONGEST_AUGMENTATION = 8,
  MOST_REMEMBERED_ROWS = 3,  // compilers nest one deep
};

// What the FDEs that share a common information entry take from it.
struct cie {
  uint64_t code_factor;
  uint64_t data_factor;
  uint8_t address_encoding;
  bool has_augmentation_data;
};

struct machine {
  struct reader reader;
  struct cie cie;
  struct cfi_frame *frame;
  uintptr_t location;
  struct cfi_rule initial[CFI_COLUMNS];
  unsigned remembered_count;
  struct cfi_row remembered[MOST_REMEMBERED_ROWS];
};

static void open_entry(struct reader *reader, uintptr_t entry) {
  reader->at = entry;
  reader->end = entry + sizeof(uint32_t);
  uint64_t length = reader_unsigned(reader, sizeof(uint32_t));
  reader->failed |= length > LONGEST_ENTRY;
  reader->end += length;
}

static void read_augmentation_data(struct machine *machine, const char *letters) {
  struct reader *reader = &machine->reader;
  uint64_t size = reader_uleb(reader);
  uintptr_t end = reader->at + size;
  reader->failed |= size > reader->end - reader->at;
  for (; *letters; letters++) {
    if (*letters == 'R') {
      machine->cie.address_encoding = reader_byte(reader);
    } else if (*letters == 'P') {
      reader_encoded(reader, reader_byte(reader));
    } else if (*letters == 'L') {
      reader_byte(reader);
    } else if (*letters == 'S') {
      machine->frame->is_signal_trampoline = true;
    } else {
      break;
    }
  }
  reader->at = end;
}

// Leaves the reader at the CIE's instructions.
static void read_cie(struct machine *machine, uintptr_t cie) {
  struct reader *reader = &machine->reader;
  open_entry(reader, cie);
  reader->failed |= reader_unsigned(reader, sizeof(uint32_t)) != 0;
  uint8_t version = reader_byte(reader);
  char augmentation[LONGEST_AUGMENTATION + 1] = {0};
  for (unsigned i = 0; i < LONGEST_AUGMENTATION; i++) {
    augmentation[i] = (char)reader_byte(reader);
    if (!augmentation[i]) break;
  }
  machine->cie.code_factor = reader_uleb(reader);
  machine->cie.data_factor = (uint64_t)reader_sleb(reader);
  uint64_t return_column = version == 1 ? reader_byte(reader) : reader_uleb(reader);
  machine->cie.has_augmentation_data = augmentation[0] == 'z';
  reader->failed |= (version != 1 && version != 3) || return_column != DWARF_PC ||
                    (augmentation[0] && !machine->cie.has_augmentation_data);
  if (machine->cie.has_augmentation_data) read_augmentation_data(machine, augmentation + 1);
}

static enum cfi_column column_of(uint64_t number) {
  if (number == DWARF_PC) return CFI_PC;
  if (number == DWARF_FP) return CFI_FP;
  return number == DWARF_SPARE ? CFI_SPARE : CFI_COLUMNS;
}

static int32_t narrow(struct machine *machine, uint64_t value) {
  machine->reader.failed |= (int64_t)value != (int32_t)value;
  return (int32_t)value;
}

static int32_t plain_operand(struct machine *machine) {
  return narrow(machine, reader_uleb(&machine->reader));
}

static int32_t factored_operand(struct machine *machine, bool is_signed) {
  struct reader *reader = &machine->reader;
  uint64_t value = is_signed ? (uint64_t)reader_sleb(reader) : reader_uleb(reader);
  return narrow(machine, value * machine->cie.data_factor);
}

static int32_t expression_operand(struct machine *machine) {
  int32_t distance = narrow(machine, machine->reader.at - machine->frame->fde);
  reader_skip_block(&machine->reader);
  return distance;
}

static struct cfi_rule read_rule(struct machine *machine, uint8_t code, enum cfi_column column) {
  switch (code) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
      return (struct cfi_rule){CFI_AT_OFFSET,
                               factored_operand(machine, code == CFA_OFFSET_EXTENDED_SF)};
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
      return (struct cfi_rule){CFI_IS_OFFSET, factored_operand(machine, code == CFA_VAL_OFFSET_SF)};
    case CFA_REGISTER:
      return (struct cfi_rule){CFI_IN_REGISTER, plain_operand(machine)};
    case CFA_EXPRESSION:
      return (struct cfi_rule){CFI_AT_EXPRESSION, expression_operand(machine)};
    case CFA_VAL_EXPRESSION:
      return (struct cfi_rule){CFI_IS_EXPRESSION, expression_operand(machine)};
    case CFA_UNDEFINED:
      return (struct cfi_rule){CFI_UNDEFINED, 0};
    case CFA_RESTORE_EXTENDED:
      if (column < CFI_COLUMNS) return machine->initial[column];
      break;
    case CFA_SAME_VALUE:
      break;
    default:
      machine->reader.failed = true;
  }
  return (struct cfi_rule){CFI_UNCHANGED, 0};
}

static void define_register(struct machine *machine, uint8_t code, uint64_t number) {
  enum cfi_column column = column_of(number);
  struct cfi_rule rule = read_rule(machine, code, column);
  if (column < CFI_COLUMNS) machine->frame->row.saved[column] = rule;
}

static void define_cfa(struct machine *machine, uint8_t code) {
  struct cfi_row *row = &machine->frame->row;
  if (code == CFA_DEF_CFA_EXPRESSION) {
    row->cfa = (struct cfi_rule){CFI_IS_EXPRESSION, expression_operand(machine)};
  } else if (code == CFA_DEF_CFA || code == CFA_DEF_CFA_SF || code == CFA_DEF_CFA_REGISTER) {
    row->cfa = (struct cfi_rule){CFI_IN_REGISTER, plain_operand(machine)};
  }
  if (code == CFA_DEF_CFA || code == CFA_DEF_CFA_OFFSET) {
    row->cfa_offset = plain_operand(machine);
  } else if (code == CFA_DEF_CFA_SF || code == CFA_DEF_CFA_OFFSET_SF) {
    row->cfa_offset = factored_operand(machine, true);
  }
}

static void remember_row(struct machine *machine) {
  machine->reader.failed |= machine->remembered_count == MOST_REMEMBERED_ROWS;
  if (machine->reader.failed) return;
  machine->remembered[machine->remembered_count++] = machine->frame->row;
}

static void restore_row(struct machine *machine) {
  machine->reader.failed |= machine->remembered_count == 0;
  if (machine->reader.failed) return;
  machine->frame->row = machine->remembered[--machine->remembered_count];
}

static void execute_extended(struct machine *machine, uint8_t code) {
  struct reader *reader = &machine->reader;
  switch (code) {
    case CFA_NOP:
      break;
    case CFA_SET_LOC:
      machine->location = reader_address(reader, machine->cie.address_encoding);
      break;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
      machine->location +=
          reader_unsigned(reader, 1U << (code - CFA_ADVANCE_LOC1)) * machine->cie.code_factor;
      break;
    case CFA_REMEMBER_STATE:
      remember_row(machine);
      break;
    case CFA_RESTORE_STATE:
      restore_row(machine);
      break;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
    case CFA_DEF_CFA_OFFSET:
    case CFA_DEF_CFA_OFFSET_SF:
    case CFA_DEF_CFA_EXPRESSION:
      define_cfa(machine, code);
      break;
    case CFA_GNU_ARGS_SIZE:
      reader_uleb(reader);
      break;
    default:
      define_register(machine, code, reader_uleb(reader));
  }
}

static void run_until(struct machine *machine, uintptr_t address) {
  while (reader_has_more(&machine->reader) && machine->location <= address) {
    uint8_t code = reader_byte(&machine->reader);
    uint8_t operand = code & CFA_OPERAND_MASK;
    switch (code - operand) {
      case CFA_ADVANCE_LOC:
        machine->location += operand * machine->cie.code_factor;
        break;
      case CFA_OFFSET:
        define_register(machine, CFA_OFFSET_EXTENDED, operand);
        break;
      case CFA_RESTORE:
        define_register(machine, CFA_RESTORE_EXTENDED, operand);
        break;
      default:
        execute_extended(machine, code);
    }
  }
}

// Leaves the machine at the function's first instruction, and returns the function's size.
static uint64_t enter_function(struct machine *machine) {
  struct cfi_frame *frame = machine->frame;
  struct reader *reader = &machine->reader;
  open_entry(reader, frame->fde);
  uintptr_t cie = reader->at;
  cie -= reader_unsigned(reader, sizeof(uint32_t));
  uintptr_t body = reader->at;
  uintptr_t end = reader->end;

  read_cie(machine, cie);
  run_until(machine, UINTPTR_MAX);
  for (unsigned i = 0; i < CFI_COLUMNS; i++) machine->initial[i] = frame->row.saved[i];

  reader->at = body;
  reader->end = end;
  frame->function = machine->location = reader_address(reader, machine->cie.address_encoding);
  uint64_t size = reader_encoded(reader, machine->cie.address_encoding);
  if (machine->cie.has_augmentation_data) reader_skip_block(reader);
  return size;
}

enum cfi_result cfi_frame_at(uintptr_t fde, uintptr_t address, struct cfi_frame *frame) {
  *frame = (struct cfi_frame){.fde = fde};
  struct machine machine = {.frame = frame};
  uint64_t size = enter_function(&machine);
  if (!machine.reader.failed && address - frame->function >= size) return CFI_NOT_COVERED;
  run_until(&machine, address);
  return machine.reader.failed ? CFI_UNREADABLE : CFI_FOUND;
}

void cfi_visit_rows(uintptr_t fde, cfi_row_visitor *visit, void *argument) {
  struct cfi_frame frame = {.fde = fde};
  struct machine machine = {.frame = &frame};
  uintptr_t end = enter_function(&machine);
  end += frame.function;
  for (uintptr_t from = frame.function; from < end;) {
    run_until(&machine, from);
    if (machine.reader.failed) return;
    uintptr_t to = machine.location > from && machine.location < end ? machine.location : end;
    visit(&frame, from, to, argument);
    from = to;
  }
}
