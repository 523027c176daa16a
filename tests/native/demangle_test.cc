#include <gtest/gtest.h>

extern "C" {
#include "agent/native/demangle.h"
}

namespace {

std::string Demangled(std::string symbol) {
  char name[100];
  demangle(symbol.data(), name, sizeof name);
  return name;
}

TEST(Demangle, DropsArguments) {
  EXPECT_EQ(Demangled("_ZN13CompileBroker20compiler_thread_loopEv"),
            "CompileBroker::compiler_thread_loop");
  EXPECT_EQ(Demangled("_ZNK4Node2inEj"), "Node::in");
  EXPECT_EQ(Demangled("_Z3maxIiET_S0_S0_"), "max<int>");
  EXPECT_EQ(Demangled("_ZThn8_N12LIRGenerator8block_doEP10BlockBegin"), "LIRGenerator::block_do");
  EXPECT_EQ(Demangled("_ZTv0_n24_N4NodeD1Ev"), "Node::~Node");
}

TEST(Demangle, ReadsBothOfRustsSchemes) {
  EXPECT_EQ(Demangled("_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
  EXPECT_EQ(Demangled("_RNvCs1234_7mycrate3run.llvm.77"), "mycrate::run");
}

TEST(Demangle, MergesClones) {
  EXPECT_EQ(Demangled("inflate.cold"), "inflate");
  EXPECT_EQ(Demangled("inflate.part.0.isra.1"), "inflate");
  EXPECT_EQ(Demangled("_ZN4Node4growEj.constprop.3.cold"), "Node::grow");
}

TEST(Demangle, LeavesOtherNamesAlone) {
  for (const char *name : {"malloc", "main.partition", "_Z", "_ZN9short", ".cold", ""}) {
    EXPECT_EQ(Demangled(name), name);
  }
}

TEST(Demangle, CutsANameThatDoublesThirtyTimes) {
  std::string symbol = "_Z1fI1pIiiE";
  for (char earlier : std::string("123456789ABCDEFGHIJKLMNOPQRSTU")) {
    symbol += std::string("S0_IS") + earlier + "_S" + earlier + "_E";
  }
  std::string name = Demangled(symbol + "Evv");
  EXPECT_EQ(name.size(), 99U);
  EXPECT_TRUE(name.starts_with("f<p<int, int>, p<p<int, int>, p<int, int> >, ")) << name;
}

}  // namespace
