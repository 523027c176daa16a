#include "tests/bytecode/crafted.h"

namespace {

// Leaves 100 / argument on the stack, so it throws for 0.
Code &divide(Code &code) {
  return code.op({kBipush, 100}).op({kIload0}).op({kIdiv});
}

Code &give(Code &code, int value) {
  return code.op({kBipush, value}).op({kIreturn});
}

void add_switches(ClassBuilder &type) {
  for (Opcode opcode : {kTableswitch, kLookupswitch}) {
    // The probe before the first return moves the second switch by another amount.
    for (int shift = 0; shift < 4; shift++) {
      Code code;
      code.nops(shift).op({kIload0}).select(opcode, "bba");
      give(code.frame('a', "I"), 10);
      code.frame('b', "I").op({kIload0}).select(opcode, "dcaa");
      divide(code.frame('c', "I")).op({kIreturn});
      give(code.frame('d', "I"), 12);
      type.add(code, {.name = "switch" + std::to_string(opcode) + "_" + std::to_string(shift)});
    }
  }
}

// The token and the caught exception lie on either side of each change in their encoding.
void add_wide_locals(ClassBuilder &type) {
  for (int locals : {1, 2, 3, 4, 253, 254, 255, 256, 1000}) {
    int last = locals - 1;
    std::string types = std::string(last, 'T') + "I";
    Code code;
    code.op({kIload0}).op({kWide, kIstore, last >> 8, last}).label('a');
    divide(code).label('b').op({kIreturn});
    code.frame('c', types, "E").op({kPop}).op({kWide, kIinc, last >> 8, last, 1, 0});
    code.op({kWide, kIload, last >> 8, last}).op({kIreturn}).handler("abc");
    type.add(code, {.name = "locals" + std::to_string(locals), .max_locals = locals});
  }
}

void add_subroutine(ClassBuilder &type) {
  Code code;
  divide(code.label('a')).op({kPop}).label('b').jump(kJsr, 's').op({kIload0}).op({kIreturn});
  code.label('h').op({kAstore1}).jump(kJsr, 's').op({kAload1}).op({kAthrow});
  code.label('s').op({kAstore2}).op({kIinc, 0, 5}).op({kRet, 2}).handler("abh");
  type.add(code, {.name = "subroutine"});
}

void add_new_in_handler(ClassBuilder &type) {
  Code code;
  divide(code.label('a')).op({kIreturn});
  code.frame('n', "I", "E").op(kNew, type.type("java/lang/Object")).op({kIload0}).jump(kIfeq, 'c');
  code.op({kNop}).frame('c', "I", "En");
  code.op(kInvokespecial, type.method("java/lang/Object", "<init>", "()V")).op({kAthrow});
  type.add(code.handler("ann"), {.name = "new_in_handler"});
}

// Constructors differ in how many of these they take.
void add_constructor(ClassBuilder &type, const std::string &name, int ints, const Code &body) {
  std::string descriptor = "(" + std::string(ints, 'I') + ")V";
  type.add(body, {.name = "<init>", .descriptor = descriptor, .access = 1, .max_locals = 5});
  Code caller;
  caller.op(kNew, type.type(type.name));
  for (int i = 0; i < ints; i++) caller.op({kIload0});
  caller.op(kInvokespecial, type.method(type.name, "<init>", descriptor));
  type.add(give(caller, 1), {.name = name});
}

Code locking(ClassBuilder &type) {
  Code code;
  code.op(kNew, type.type("java/lang/Object")).op({kDup});
  code.op(kInvokespecial, type.method("java/lang/Object", "<init>", "()V"));
  return divide(code.op({kDup}).op({kAstore1}).op({kMonitorenter}).label('a'));
}

Code of_size(int size) {
  Code code;
  return divide(code.nops(size - 5)).op({kIreturn});
}

// The distance grows by an `exit` on the way.
Code jumping(Opcode opcode, int distance) {
  Code code;
  if (opcode == kIfeq) code.op({kIload0});
  code.jump(opcode, 'b');
  give(code.frame('a', "I").nops(distance - 6), 1);
  return divide(code.frame('b', "I")).op({kIreturn});
}

}  // namespace

ClassBuilder odd_flow(int version) {
  ClassBuilder type("sample/Flow" + std::to_string(version), version);
  add_switches(type);
  add_wide_locals(type);
  add_new_in_handler(type);
  if (version <= 50) add_subroutine(type);
  Code loop, handler_first, dead, lines;
  loop.frame('a', "I").op({kIinc, 0, -1}).op({kIload0}).jump(kIfgt, 'a');
  type.add(divide(loop).op({kIreturn}), {.name = "loop_at_start"});
  handler_first.op({kAconstNull}).frame('h', "I", "E").op({kPop}).op({kIinc, 0, 1}).label('a');
  divide(handler_first).label('b').op({kIreturn}).handler("abh");
  type.add(handler_first, {.name = "falls_into_handler"});
  dead.op({kLconst1}).jump(kGotoW, 'b').frame('a', "", "E").nops(2).op({kAthrow});
  type.add(give(dead.frame('b', "I", "J"), 3), {.name = "dead_code_and_leftovers"});
  type.add(Code().op({kAconstNull}).op({kAthrow}), {.name = "fail", .descriptor = "()I"});
  lines.op(kInvokestatic, type.method(type.name, "fail", "()I")).op({kIreturn});
  Bytes more_lines = type.attribute("LineNumberTable", u2({2, 0, 70, 1, 71}));
  return type.add(lines, {.name = "shared_line_start", .code_attributes = {more_lines}});
}

// The parent throws when its argument is negative.
ClassBuilder odd_constructors(int version) {
  const std::string parent = "java/util/ArrayList";
  ClassBuilder type("sample/Built" + std::to_string(version), version, parent);
  int sized = type.method(parent, "<init>", "(I)V"), plain = type.method(parent, "<init>", "()V");
  Code chosen, shuffled, caught, twin;

  // As Groovy picks a parent's constructor at run time.
  chosen.op({kAload0}).op({kIload1}).select(kLookupswitch, "acb");
  chosen.frame('a', "UI", "U").op({kIload1}).op(kInvokespecial, sized).jump(kGoto, 'z');
  chosen.frame('b', "UI", "U").op(kInvokespecial, plain).jump(kGoto, 'z');
  chosen.frame('c', "UI", "U").op({kAconstNull}).op({kAthrow});
  add_constructor(type, "chosen", 1, chosen.frame('z', "OI").op({kReturn}));

  shuffled.op({kAload0}).op({kAstore2}).op({kIload1}).op({kAload2}).op({kSwap}).op({kLconst1});
  shuffled.op({kDup2X1}).op({kPop2}).op({kDupX2}).op({kPop}).op({kPop2}).op({kDupX1}).op({kPop});
  shuffled.op({kSwap}).op(kInvokespecial, sized).op({kReturn});
  add_constructor(type, "shuffled", 2, shuffled);

  // Statements before `super(…)`, with a handler. The code after it comes first in the file.
  caught.jump(kGoto, 'a').frame('z', "OI").op({kIconst1}).op({kIload1}).op({kIdiv}).op({kReturn});
  caught.frame('a', "UI").op({kIconst1}).op({kIload1}).op({kIdiv}).op({kPop}).jump(kGoto, 'c');
  caught.frame('h', "UI", "E").op({kPop}).frame('c', "UI").op({kAload0}).op({kIload1});
  add_constructor(type, "caught", 3,
                  caught.op(kInvokespecial, sized).jump(kGoto, 'z').handler("ahh"));

  twin.op({kAload0}).op(kNew, type.type(parent)).op({kIload1}).op(kInvokespecial, sized);
  add_constructor(type, "twin", 4, twin.op(kInvokespecial, plain).op({kReturn}));
  return type;
}

ClassBuilder odd_monitors(int version) {
  ClassBuilder type("sample/Monitors" + std::to_string(version), version);
  // With a long way to its `athrow`, a handler gets a probe while it holds the monitor.
  for (int detour : {0, 1}) {
    std::string suffix = std::to_string(detour);
    Code kotlin = locking(type), scala = locking(type), eclipse = locking(type);
    kotlin.label('b').op({kAload1}).op({kMonitorexit}).op({kIreturn});
    kotlin.frame('h', "IO", "E").op({kAstore2}).label('i').nops(detour).op({kAload1});
    kotlin.op({kMonitorexit}).op({kAload2}).op({kAthrow}).handler("abh").handler("hih");
    type.add(kotlin, {.name = "kotlin" + suffix});
    scala.op({kAload1}).op({kMonitorexit}).op({kIreturn}).frame('h', "IO", "E").nops(detour);
    scala.op({kAload1}).op({kMonitorexit}).op({kAthrow}).handler("ahh");
    type.add(scala, {.name = "scala" + suffix});
    eclipse.op({kAload1}).op({kMonitorexit}).label('b').op({kIreturn}).frame('h', "IO", "E");
    eclipse.nops(detour).op({kAload1}).op({kMonitorexit}).label('i').op({kAthrow});
    type.add(eclipse.handler("abh").handler("hih"), {.name = "eclipse" + suffix});
  }
  return type;
}

ClassBuilder return_in_try() {
  Code code;
  give(code.label('a'), 1);
  give(code.frame('h', "I", "E"), 99);
  return ClassBuilder("sample/ReturnInTry").add(code.handler("ahh"));
}

ClassBuilder unpaired_monitor() {
  ClassBuilder type("sample/Unpaired");
  return type.add(locking(type).op({kAload1}).op({kMonitorexit}).op({kIreturn}));
}

ClassBuilder near_size_limits() {
  // What `enter`, `exit` and the last resort take, with the token in local 3.
  constexpr int kExit = 4, kAdded = 10 + kExit + 5;
  ClassBuilder type("sample/Large");
  type.add(of_size(65'535 - kAdded), {.name = "longest_fits"});
  type.add(of_size(65'536 - kAdded), {.name = "too_long"});
  type.add(of_size(8'000 - kAdded), {.name = "compiled_fits"});
  type.add(of_size(8'001 - kAdded), {.name = "barely_compiled"});
  type.add(of_size(8'000), {.name = "just_compiled"});
  type.add(of_size(8'001), {.name = "never_compiled_fits"});
  type.add(jumping(kIfeq, 32'767 - kExit), {.name = "branch_fits"});
  type.add(jumping(kIfeq, 32'768 - kExit), {.name = "too_far"});
  type.add(jumping(kGoto, 32'767), {.name = "goto_fits"});
  Code back;
  back.frame('a', "I").op({kIinc, 0, -1}).op({kIload0}).jump(kIfgt, 'b');
  give(back, 1).frame('b', "I").nops(32'768 - 10).jump(kGoto, 'a');
  type.add(back, {.name = "goto_back_fits"});
  type.add(of_size(5), {.name = "too_many_locals", .max_locals = 65'534});
  return type.add(of_size(5), {.name = "too_deep", .max_stack = 65'534});
}

ClassBuilder crowded_pool(int room) {
  ClassBuilder type("sample/Crowded" + std::to_string(room), 49);
  type.add(Code().op({kIload0}).op({kIreturn}), {.name = "fits"});
  type.add(of_size(5), {.name = "needs_more"});
  type.fill_pool(room);
  return type;
}
