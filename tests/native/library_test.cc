#include <dlfcn.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <sstream>

#include "tests/native/harness.h"

namespace fs = std::filesystem;

namespace shapes {
template <typename T>
struct Box {
  __attribute__((noinline)) static T Twice(T value) {
    return value + value;
  }
};
}  // namespace shapes

namespace {

std::string Hex(uintptr_t number) {
  std::ostringstream text;
  text << "0x" << std::hex << number;
  return text.str();
}

std::string InnerOf(const Chain &chain) {
  return FunctionsOf(chain.WalkInside()).at(1);
}

class Library : public testing::Test {
 protected:
  void SetUp() override {
    StartNative();
    native_refresh();
  }

  // Puts a new file at the one scratch path.
  static std::string Install(const std::string &variant) {
    std::string path = testing::TempDir() + "libscratch.so";
    fs::copy_file(ChainPath(variant), path + ".new");
    fs::permissions(path + ".new", fs::perms::owner_all);
    fs::rename(path + ".new", path);
    return path;
  }
};

TEST_F(Library, NamesTheProgramsOwnFunctions) {
  native_site site = SiteOf(reinterpret_cast<void *>(shapes::Box<int>::Twice));
  EXPECT_EQ(FunctionAt(site), "shapes::Box<int>::Twice");
  EXPECT_EQ(LibraryAt(site), fs::read_symlink("/proc/self/exe").filename());
}

TEST_F(Library, PrefersPublicAliases) {
  Chain chain(ChainPath("framed"));
  EXPECT_EQ(FunctionAt(SiteOf(chain.Find("__chain_pub"))), "chain_public");
  void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
  EXPECT_EQ(FunctionAt(SiteOf(dlsym(libc, "__libc_malloc"))), "malloc");
  EXPECT_EQ(FunctionAt(SiteOf(dlsym(libc, "__libc_free"))), "free");
}

TEST_F(Library, NamesTheVdso) {
  void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
  ASSERT_NE(vdso, nullptr);
  EXPECT_EQ(FunctionAt(SiteOf(dlsym(vdso, "__vdso_clock_gettime"))), "clock_gettime");
}

TEST_F(Library, NamesAStrippedFunctionByItsStart) {
  Chain chain(ChainPath("stripped"));
  native_refresh();
  Walk walk = chain.WalkInside();
  Dl_info info;
  ASSERT_NE(dladdr(chain.Find("chain_enter"), &info), 0);
  auto start = reinterpret_cast<uintptr_t (*)()>(chain.Find("chain_inner_address"))();
  std::string inner = "libstripped.so+" + Hex(start - reinterpret_cast<uintptr_t>(info.dli_fbase));
  EXPECT_EQ(FunctionsOf(walk), (std::vector<std::string>{"chain_realigned", inner, "chain_enter"}));
}

TEST_F(Library, KeepsTheNamesOfWhatWasJustUnloaded) {
  Walk walk;
  {
    Chain chain(ChainPath("frameless"));
    native_refresh();
    walk = chain.WalkInside();
    native_refresh();
  }
  Chain successor(ChainPath("twin"));
  native_refresh();
  EXPECT_EQ(FunctionAt(walk.sites[1]), "inner_a");
}

TEST_F(Library, FallsBackToExportedNamesWhenTheFileIsDeleted) {
  Chain chain(Install("frameless"));
  fs::remove(Install("frameless"));
  auto names = FunctionsOf(chain.WalkInside());
  EXPECT_TRUE(names.at(1).starts_with("libscratch.so+0x")) << names[1];
  EXPECT_EQ(names.at(2), "chain_enter");
}

// Each pair differs only in the name of a static function.
class Twins : public Library,
              public testing::WithParamInterface<std::pair<const char *, const char *>> {};

INSTANTIATE_TEST_SUITE_P(WithAndWithoutBuildId, Twins,
                         testing::Values(std::pair{"frameless", "twin"},
                                         std::pair{"no_id", "no_id_twin"}));

TEST_P(Twins, AReusedAddressNeverGetsTheOldSymbolFromAStaleList) {
  void *address;
  native_site old_site;
  {
    Chain first(ChainPath(GetParam().first));
    native_refresh();
    address = first.Find("chain_enter");
    old_site = first.WalkInside().sites[1];
    ASSERT_EQ(FunctionAt(old_site), "inner_a");
  }
  Chain second(ChainPath(GetParam().second));
  ASSERT_EQ(second.Find("chain_enter"), address);
  EXPECT_EQ(InnerOf(second), "inner_b");
  EXPECT_EQ(FunctionAt(old_site), "inner_a");
}

TEST_P(Twins, AReloadFromTheSamePathGetsTheNewNames) {
  {
    Chain first(Install(GetParam().first));
    native_refresh();
    ASSERT_EQ(InnerOf(first), "inner_a");
  }
  Chain second(Install(GetParam().second));
  native_refresh();
  EXPECT_EQ(InnerOf(second), "inner_b");
}

TEST_P(Twins, AFileReplacedOnDiskLendsNoNames) {
  for (bool listed_first : {false, true}) {
    native_refresh();
    Chain chain(Install(GetParam().first));
    if (listed_first) native_refresh();
    Install(GetParam().second);
    EXPECT_NE(InnerOf(chain), "inner_b");
    EXPECT_TRUE(InnerOf(chain).starts_with("libscratch.so+0x")) << InnerOf(chain);
  }
}

TEST_P(Twins, AnUnnamedSiteDoesNotTakeItsSuccessorsName) {
  native_site site;
  {
    Chain first(Install(GetParam().first));
    native_refresh();
    site = first.WalkInside().sites[1];
  }
  Chain second(Install(GetParam().second));
  EXPECT_EQ(FunctionAt(site), "?");
}

}  // namespace
