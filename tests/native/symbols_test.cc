#include <elf.h>
#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

extern "C" {
#include "agent/native/symbols.h"
}

namespace {

constexpr uint64_t kCodeBegin = 0x10000;
constexpr uint32_t kCodeSize = 1 << 20;

class Symbols : public testing::Test {
 protected:
  void TearDown() override {
    symbols_release(&index_, &allowance_);
    EXPECT_EQ(allowance_.used, 0U);
  }

  void Add(const std::string &name, uint32_t start, uint32_t size, int binding = STB_GLOBAL,
           int type = STT_FUNC) {
    entries_.push_back({static_cast<uint32_t>(strings_.size()),
                        static_cast<uint8_t>(ELF64_ST_INFO(binding, type)), 0, 1,
                        kCodeBegin + start, size});
    strings_ += name + '\0';
  }

  // So many that their names stay in the file.
  void AddMany() {
    for (uint32_t i = 10000; i-- > 0;) Add("function_" + std::to_string(i), i * 100, 60);
  }

  bool Load() {
    size_t size = entries_.size() * sizeof(Elf64_Sym);
    std::ofstream(path_).write(reinterpret_cast<char *>(entries_.data()), size) << strings_;
    symbol_table table = {{}, 0, entries_.size(), size, strings_.size()};
    return file_open(&table.file, path_.c_str()) &&
           symbols_load(&index_, table, kCodeBegin, kCodeSize, &allowance_);
  }

  std::string At(uint32_t offset) {
    uint32_t start = 0;
    char name[SYMBOL_NAME_CAPACITY];
    return symbols_find(&index_, offset, &start) && symbols_name(&index_, start, name) ? name : "?";
  }

  std::string path_ = testing::TempDir() + "symbols";
  std::vector<Elf64_Sym> entries_;
  std::string strings_{'\0'};
  allowance allowance_ = {1 << 20, 0};
  symbols index_ = {};
};

TEST_F(Symbols, RespectSizes) {
  AddMany();
  ASSERT_TRUE(Load());
  for (uint32_t i = 0; i < 10000; i += 7) {
    ASSERT_EQ(At(i * 100), "function_" + std::to_string(i));
    ASSERT_EQ(At(i * 100 + 59), "function_" + std::to_string(i));
    ASSERT_EQ(At(i * 100 + 60), "?");
  }
  EXPECT_EQ(At(UINT32_MAX), "?");
}

TEST_F(Symbols, TakeTheInnermostFunctionAndNoData) {
  for (uint32_t i = 0; i < 100; i++) Add("inner", 1000 + i * 5000, 10);
  Add("outer", 0, 900000);
  Add("table", 950000, 100, STB_GLOBAL, STT_OBJECT);
  Add("unsized", 960000, 0);
  ASSERT_TRUE(Load());
  EXPECT_EQ(At(6005), "inner");
  EXPECT_EQ(At(6010), "outer");
  EXPECT_EQ(At(899999), "outer");
  EXPECT_EQ(At(950001), "?");
  EXPECT_EQ(At(960000), "unsized");
  EXPECT_EQ(At(960001), "?");
}

TEST_F(Symbols, PreferThePublicAliasWithoutItsVersion) {
  Add("f", 0, 10, STB_LOCAL);
  Add("__libc_free", 0, 10);
  Add("cfree@GLIBC_2.2.5", 0, 10);
  Add("free@@GLIBC_2.2.5", 0, 10, STB_WEAK);
  Add(std::string(1000, 'x'), 10, 10);
  ASSERT_TRUE(Load());
  EXPECT_EQ(At(5), "free");
  EXPECT_EQ(At(15), std::string(1000, 'x'));
}

TEST_F(Symbols, GiveNothingPastTheAllowance) {
  AddMany();
  allowance_.limit = 64 << 10;
  EXPECT_FALSE(Load());
  EXPECT_EQ(At(0), "?");
}

TEST_F(Symbols, GiveNothingOnceTheFileIsCut) {
  AddMany();
  ASSERT_TRUE(Load());
  std::filesystem::resize_file(path_, std::filesystem::file_size(path_) - 1000);
  EXPECT_EQ(At(0), "?");
  EXPECT_EQ(At(500000), "?");
}

TEST_F(Symbols, OutliveTheDeletionOfTheFile) {
  AddMany();
  ASSERT_TRUE(Load());
  std::filesystem::remove(path_);
  EXPECT_EQ(At(100), "function_1");
}

TEST_F(Symbols, LeaveAloneADescriptorThatTheApplicationReused) {
  AddMany();
  ASSERT_TRUE(Load());
  int reused = index_.table.file.descriptor;
  int other = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  ASSERT_EQ(dup2(other, reused), reused);
  EXPECT_EQ(At(100), "?");
  symbols_release(&index_, &allowance_);
  EXPECT_EQ(close(reused), 0);
  close(other);
}

}  // namespace
