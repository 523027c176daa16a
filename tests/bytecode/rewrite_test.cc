#include <gtest/gtest.h>

#include <fstream>
#include <random>
#include <sstream>
#include <utility>

#include "tests/bytecode/crafted.h"
#include "tests/bytecode/rewriting.h"

// The linker sends the rewriter's requests for memory through these.
extern "C" {
static int requests_until_failure = -1;
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);

static bool is_granted() {
  return requests_until_failure < 0 || requests_until_failure-- > 0;
}

void *__wrap_malloc(size_t size) {
  return is_granted() ? __real_malloc(size) : nullptr;
}

void *__wrap_calloc(size_t count, size_t size) {
  return is_granted() ? __real_calloc(count, size) : nullptr;
}

void *__wrap_realloc(void *memory, size_t size) {
  return is_granted() ? __real_realloc(memory, size) : nullptr;
}
}

namespace {

using Obstacles = std::vector<rewrite_obstacle>;

const Method kConstructor = {.name = "<init>", .descriptor = "(I)V", .access = 1};

Code identity() {
  return Code().op({kIload0}).op({kIreturn});
}

Bytes compiled(const std::string &name) {
  std::ostringstream bytes;
  bytes << std::ifstream("tests/bytecode/" + name + ".class").rdbuf();
  return bytes.str();
}

Obstacles obstacles_of(const Code &code, const Method &method = {}) {
  return Rewriting(ClassBuilder("A").add(code, method).bytes()).obstacles;
}

TEST(Rewrite, ProbesAConstructionOnlyWhereEveryReturnWouldCount) {
  auto ending_with = [](const Code &(*end)(Code &)) {
    ClassBuilder type("A");
    Code code;
    code.op({kAload0}).op(kInvokespecial, type.method("java/lang/Object", "<init>", "()V"));
    Rewriting rewriting(type.add(end(code), kConstructor).bytes(),
                        {.style = PROBES_OF_CONSTRUCTION});
    EXPECT_EQ(rewriting.fault(), "");
    return rewriting.probed_methods;
  };
  EXPECT_EQ(ending_with([](Code &code) -> const Code & { return code.op({kReturn}); }), 1);
  EXPECT_EQ(ending_with([](Code &code) -> const Code & {
              code.op({kIload1}).jump(kIfeq, 'e').op({kReturn});
              return code.frame('e', "OI").op({kReturn});
            }),
            0);
  EXPECT_EQ(ending_with([](Code &code) -> const Code & {
              return code.op({kAconstNull}).op({kAstore0}).op({kReturn});
            }),
            0);
}

TEST(Rewrite, PutsWaitingProbesOnlyWhereTheyFitAndBesideThoseOfTiming) {
  ClassBuilder type("A");
  Code code;
  code.op({kIconst1}).op({kIreturn});
  type.add(code, {.name = "fits", .descriptor = "(I)Z", .access = 0x1});
  type.add(code, {.name = "isStatic"});
  type.add(code, {.name = "returnsAnother", .descriptor = "(I)J", .access = 0x1});
  type.add(code, {.name = "givesObject", .descriptor = "(I)LA;", .access = 0x1});
  Rewriting waiting(type.bytes(), {.style = PROBES_OF_WAITING});
  EXPECT_EQ(waiting.fault(), "");
  ASSERT_EQ(waiting.probed.size(), 1);
  EXPECT_EQ(string_of(waiting.probed[0].name), "fits");
  EXPECT_EQ(Rewriting(waiting.output).probed_methods, 4);
  EXPECT_EQ(Rewriting(Rewriting(type.bytes()).output, {.style = PROBES_OF_WAITING}).probed_methods,
            1);
}

TEST(Rewrite, DescribesEachMethod) {
  ClassBuilder type("a/B", 52, "a/Parent");
  Code constructor;
  constructor.op({kAload0}).op(kNew, type.type("a/Other"));
  constructor.op(kInvokespecial, type.method("a/Other", "<init>", "()V")).op({kLconst1});
  constructor.op(kInvokespecial, type.method("a/Parent", "<init>", "(J)V")).op({kReturn});
  type.add(constructor, kConstructor).add({}, {.name = "abstract", .access = 0x401});
  Rewriting done(type.add({}, {.name = "native", .access = 0x101}).bytes());
  ASSERT_EQ(done.offered.size(), 2);
  ASSERT_EQ(done.probed.size(), 1);
  const class_method &method = done.probed[0];
  EXPECT_EQ(string_of(method.holder), "a/B");
  EXPECT_EQ(string_of(method.name), "<init>");
  EXPECT_EQ(string_of(method.descriptor), "(I)V");
  EXPECT_EQ(string_of(method.source_file), "Crafted.java");
  EXPECT_EQ(string_of(method.delegate_holder), "a/Parent");
  EXPECT_EQ(string_of(method.delegate_descriptor), "(J)V");
  EXPECT_EQ(method.access, 1);
  EXPECT_EQ(done.offered[0].first_line, 1);
  EXPECT_EQ(done.offered[1].first_line, 0);
  EXPECT_EQ(done.obstacles, Obstacles{OBSTACLE_NATIVE});
  EXPECT_EQ(string_of(class_file_name(done.output.data(), done.output.size())), "a/B");
}

TEST(Rewrite, ObjectsConstructorHasNoDelegate) {
  Rewriting done(ClassBuilder("java/lang/Object").add(Code().op({kReturn}), kConstructor).bytes());
  ASSERT_EQ(done.probed.size(), 1);
  EXPECT_EQ(done.probed[0].delegate_holder.size, 0);
}

TEST(Rewrite, FindsTheIntrinsicAnnotationsBehindOthers) {
  for (std::string name : {"HotSpotIntrinsicCandidate", "vm/annotation/IntrinsicCandidate", "No"}) {
    ClassBuilder type("A");
    int other = type.text("LOther;");
    Bytes nested = u2({other, 1, other}) + "[" + u2({2}) + "e" + u2({other, other}) + "@" +
                   u2({other, 1, other}) + "s" + u2({other});
    Bytes body = u2({2}) + nested + u2({type.text("Ljdk/internal/" + name + ";"), 0});
    type.add(identity(), {.attributes = {type.attribute("RuntimeVisibleAnnotations", body)}});
    EXPECT_EQ(Rewriting(type.bytes()).offered.at(0).is_intrinsic, name != "No");
  }
}

TEST(Rewrite, LeavesMethodsThatThePlanDeclines) {
  ClassBuilder type("A");
  type.add(identity(), {.name = "a"}).add(identity(), {.name = "b"});
  EXPECT_EQ(Rewriting(type.bytes(), {.unwanted = "a", .without_id = "b"}).status,
            REWRITE_UNCHANGED);
  Rewriting first(type.add(identity()).bytes(), {.unwanted = "a", .without_id = "b"});
  EXPECT_EQ(first.probed_methods, 1);
  Rewriting second(first.output);
  EXPECT_EQ(second.probed_methods, 2);
  EXPECT_EQ(second.obstacles, Obstacles{OBSTACLE_ALREADY_PROBED});
}

TEST(Rewrite, AddsFourteenBytesToCodeThatCannotThrow) {
  Bytes output = Rewriting(ClassBuilder("A").add(identity(), {.max_locals = 1}).bytes()).output;
  size_t at = output.find(u4(2 + 14) + u1({kSipush, 1, 2, kSipush, 3, 4, kInvokestatic}));
  ASSERT_NE(at, Bytes::npos);
  EXPECT_EQ(output.substr(at + 13, 4), u1({kLstore1, kIload0, kLload1, kInvokestatic}));
  EXPECT_EQ(output.substr(at + 19, 3), u1({kIreturn, 0, 0}));
}

TEST(Rewrite, MovesVariablesAndTypeAnnotations) {
  ClassBuilder type("A");
  int name = type.text("n"), mark = type.text("LMark;");
  // Its three parts move from 0, 2 and 4 to 10, 16 and 22. The last gets 12 bytes in front.
  Code code = identity().label('a').op({kIload0}).label('b').op({kIreturn});
  code.frame('h', "I", "E").op({kIload0}).op({kIreturn}).handler("abh");
  auto tables = [&](int second, int third, int end, int handler) {
    Bytes rest = u1({0}) + u2({mark, 0});
    Bytes ranges = u2({2, 0, end, name, name, 0, second, third - second, name, name, 1});
    return std::vector<Bytes>{
        type.attribute("LocalVariableTable", ranges),
        type.attribute("LocalVariableTypeTable", ranges),
        type.attribute("RuntimeVisibleTypeAnnotations",
                       u2({3}) + u1({0x40}) + u2({1, second, third - second, 1}) + rest +
                           u1({0x42}) + u2({handler}) + rest + u1({0x47}) + u2({second}) + u1({0}) +
                           rest)};
  };
  std::vector<Bytes> before = tables(2, 4, 6, 0);
  before.push_back(type.attribute("Unknown", "stale offsets"));
  Bytes output = Rewriting(type.add(code, {.code_attributes = before}).bytes()).output;
  for (const Bytes &table : tables(16, 22, 40, 1)) EXPECT_TRUE(output.contains(table));
  EXPECT_FALSE(output.contains("stale offsets"));
}

TEST(Rewrite, InventsNoStackMapWhereOneWasDropped) {
  Code code;
  code.op({kIload0}).jump(kIfeq, 'a').label('a').op({kIload0}).op({kIreturn});
  Rewriting done(ClassBuilder("A").add(code).bytes());
  EXPECT_EQ(done.status, REWRITE_DONE);
  EXPECT_FALSE(done.output.contains("StackMapTable"));
}

TEST(Rewrite, ReadsVersionsThatDoNotExistYet) {
  EXPECT_EQ(Rewriting(odd_flow(200).bytes()).status, REWRITE_DONE);
  EXPECT_EQ(Rewriting(odd_flow(44).bytes()).status, REWRITE_UNREADABLE);
}

TEST(Rewrite, LeavesEmptyFinalizersEmpty) {
  Method finalize = {.name = "finalize", .descriptor = "()V", .access = 4};
  EXPECT_EQ(obstacles_of(Code().op({kReturn}), finalize), Obstacles{OBSTACLE_EMPTY_FINALIZER});
  EXPECT_EQ(obstacles_of(Code().op({kNop, kReturn}), finalize), Obstacles{});
}

TEST(Rewrite, RefusesMalformedCode) {
  for (const Code &code :
       {Code(), Code().op({0xfe}), Code().op({kSipush, 0}), Code().op({kNop}),
        Code().op({kGoto, 0, 1}), Code().op({kGoto, -1, -1}),
        Code().op({kWide, kNop, 0, 0, kReturn}), Code().op({kTableswitch, 0}),
        Code().label('a').op({kReturn}).handler("aaa"), Code().frame('a', "IIII").op({kReturn})}) {
    EXPECT_EQ(obstacles_of(code), Obstacles{OBSTACLE_UNUSUAL_CODE});
  }
}

TEST(Rewrite, RefusesConstructorsThatNoHandlerCouldCover) {
  ClassBuilder type("A");
  int parent = type.method("java/lang/Object", "<init>", "()V");
  Code moved, covered, mixed;
  moved.op({kAload0}).op({kIconst0}).op({kAstore0}).op(kInvokespecial, parent).op({kReturn});
  covered.label('a').op({kAload0}).op(kInvokespecial, parent).op({kReturn});
  covered.label('h').op({kAthrow}).handler("ahh");
  mixed.op({kIload1}).jump(kIfeq, 'a').op({kAload0}).op(kInvokespecial, parent);
  mixed.label('a').op({kAconstNull}).op({kAthrow});
  for (const Code &code : {moved, covered, mixed}) type.add(code, kConstructor);
  EXPECT_EQ(Rewriting(type.bytes()).obstacles, Obstacles(3, OBSTACLE_UNUSUAL_CODE));
}

// Each of these three-byte frames would have to spell out all the locals.
TEST(Rewrite, RefusesStackMapsThatWouldGrowOutOfProportion) {
  ClassBuilder type("A");
  Bytes frames = u2({10'000});
  for (int i = 0; i < 5'000; i++) frames += u1({250, 0, 0, 252, 0, 0, 1});
  Method method = {.max_locals = 60'000,
                   .code_attributes = {type.attribute("StackMapTable", frames)}};
  type.add(Code().nops(10'000).op({kReturn}), method);
  EXPECT_EQ(Rewriting(type.bytes()).obstacles, Obstacles{OBSTACLE_FRAME_TOO_LARGE});
}

TEST(Rewrite, ACutOrPaddedFileIsUnreadable) {
  Bytes whole = compiled("Exceptions");
  ASSERT_EQ(Rewriting(whole).status, REWRITE_DONE);
  EXPECT_EQ(Rewriting(whole + '\0').status, REWRITE_UNREADABLE);
  for (size_t size = 0; size < whole.size(); size++) {
    ASSERT_EQ(Rewriting(whole.substr(0, size)).status, REWRITE_UNREADABLE) << size;
  }
}

TEST(Rewrite, ReportsEachLackOfMemory) {
  Bytes file = odd_constructors(52).bytes();
  EXPECT_EQ(Rewriting(file, {.has_memory = false}).status, REWRITE_NO_MEMORY);
  for (int granted = 0;; granted++) {
    requests_until_failure = granted;
    Rewriting done(file);
    bool has_failed = std::exchange(requests_until_failure, -1) < 0;
    ASSERT_EQ(done.status, has_failed ? REWRITE_NO_MEMORY : REWRITE_DONE) << granted;
    EXPECT_EQ(done.obstacles, Obstacles{});
    if (has_failed) continue;
    EXPECT_GT(granted, 20);
    break;
  }
}

TEST(Rewrite, KeepsItsPromisesOnDamagedFiles) {
  std::mt19937 random(1);
  int rewritten = 0, refused = 0, unreadable = 0;
  for (const Bytes &file : {compiled("Shapes"), compiled("Exceptions"), odd_flow(49).bytes(),
                            odd_flow(52).bytes(), odd_constructors(52).bytes()}) {
    for (int round = 0; round < 1000; round++) {
      Bytes mutant = file;
      for (size_t changes = 1 + random() % 4; changes > 0; changes--) {
        char &byte = mutant[random() % mutant.size()];
        byte = static_cast<char>(random() % 2 == 0 ? random() : byte + random() % 5 - 2);
      }
      Rewriting done(mutant);
      ASSERT_EQ(done.fault(), "") << round;
      rewritten += done.status == REWRITE_DONE;
      unreadable += done.status == REWRITE_UNREADABLE;
      refused += !done.obstacles.empty();
    }
  }
  EXPECT_GT(std::min({rewritten, refused, unreadable}), 500);
}

}  // namespace
