// Writes class files that no compiler would.
#ifndef DUNLIN_TESTS_BYTECODE_CLASS_BUILDER_H
#define DUNLIN_TESTS_BYTECODE_CLASS_BUILDER_H

#include <initializer_list>
#include <map>
#include <string>
#include <vector>

using Bytes = std::string;

Bytes u1(std::initializer_list<int> values);
Bytes u2(std::initializer_list<int> values);
Bytes u4(int value);

// clang-format off
enum Opcode {
  kNop = 0x00, kAconstNull = 0x01, kIconst0 = 0x03, kIconst1 = 0x04, kLconst1 = 0x0a,
  kBipush = 0x10, kSipush = 0x11, kIload = 0x15, kIload0 = 0x1a, kIload1 = 0x1b, kLload1 = 0x1f,
  kAload0 = 0x2a, kAload1 = 0x2b, kAload2 = 0x2c, kIstore = 0x36, kLstore1 = 0x40, kAstore0 = 0x4b,
  kAstore1 = 0x4c, kAstore2 = 0x4d, kPop = 0x57, kPop2 = 0x58, kDup = 0x59, kDupX1 = 0x5a,
  kDupX2 = 0x5b, kDup2X1 = 0x5d, kSwap = 0x5f, kIdiv = 0x6c, kIinc = 0x84, kIfeq = 0x99,
  kIfgt = 0x9d, kGoto = 0xa7, kJsr = 0xa8, kRet = 0xa9, kTableswitch = 0xaa, kLookupswitch = 0xab,
  kIreturn = 0xac, kReturn = 0xb1, kInvokespecial = 0xb7, kInvokestatic = 0xb8, kNew = 0xbb,
  kAthrow = 0xbf, kMonitorenter = 0xc2, kMonitorexit = 0xc3, kWide = 0xc4, kGotoW = 0xc8,
};
// clang-format on

// Places in the code have one-letter labels. Each `op` starts a line of its own.
class Code {
 public:
  Code &op(std::initializer_list<int> bytes);
  Code &op(Opcode opcode, int constant);
  Code &nops(int count);
  Code &jump(Opcode opcode, char label);
  // The first label is the default, and the others are the cases from 0 on.
  Code &select(Opcode opcode, const std::string &labels);
  Code &label(char name);
  // A label with a stack map frame. Types: T(op), I(nt), J (long), O(bject), E(xception), U for the
  // uninitialized `this`, or the lower-case label of a `new`.
  Code &frame(char name, const std::string &locals, const std::string &stack = "");
  // Of any exception. The labels are the range's start and end, and the handler.
  Code &handler(const std::string &labels);

 private:
  friend class ClassBuilder;
  struct Jump {
    int from, operand, size;
    char label;
  };
  struct Frame {
    char label;
    std::string locals, stack;
  };
  int pc() const;

  Bytes bytes_;
  std::map<char, int> labels_;
  std::vector<Jump> jumps_;
  std::vector<Frame> frames_;
  std::vector<std::string> handlers_;
  std::vector<int> lines_;
};

struct Method {
  std::string name = "run";
  std::string descriptor = "(I)I";
  int access = 0x9;  // public static
  int max_stack = 6;
  int max_locals = 3;
  std::vector<Bytes> code_attributes = {};
  std::vector<Bytes> attributes = {};
};

class ClassBuilder {
 public:
  explicit ClassBuilder(const std::string &name, int version = 52,
                        const std::string &parent = "java/lang/Object");

  int text(const std::string &value);
  int type(const std::string &name);
  int method(const std::string &holder, const std::string &name, const std::string &descriptor);
  Bytes attribute(const std::string &name, const Bytes &body);
  // Leaves room for this many more constants.
  void fill_pool(int room);

  // Empty code gives a method without any.
  ClassBuilder &add(const Code &code, const Method &method = {});
  Bytes bytes() const;

  const std::string name;

 private:
  int constant(const Bytes &entry);
  Bytes types(const Code &code, const std::string &letters);
  Bytes code_attribute(const Code &code, const Method &method);

  int version_;
  std::map<Bytes, int> indices_;
  Bytes pool_, header_, source_file_;
  int constant_count_ = 1;
  std::vector<Bytes> methods_;
};

#endif
