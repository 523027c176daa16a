// The man page, the completions and the notices.
#include <regex>
#include <set>

#include "tests/package/user.h"

namespace {

using Words = std::set<std::string>;

std::string dunlin() {
  return unpacked_tarball() + "/bin/dunlin";
}

std::string shared(const std::string &path) {
  return unpacked_tarball() + "/share/" + path;
}

// The first group of the pattern, for each line that has it.
Words words_in(const std::string &text, const std::string &pattern) {
  Words found;
  std::regex expression(pattern);
  for (const std::string &line : split(text, '\n')) {
    std::smatch match;
    if (std::regex_search(line, match, expression)) found.insert(match[1]);
  }
  return found;
}

Words commands() {
  Words names = words_in(output_of({dunlin(), "--help"}), "^  ([a-z]+) +[A-Z]");
  EXPECT_TRUE(names.contains("run") && names.contains("report"));
  return names;
}

std::string help(const std::string &command) {
  return output_of({dunlin(), command, "--help"});
}

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
  return text;
}

TEST(Manual, HasEveryWordOfEveryHelp) {
  Outcome page =
      run(Strings{"groff", "-man", "-ww", "-Tascii", "-P-cbou", shared("man/man1/dunlin.1")});
  ASSERT_EQ(page.status, 0) << page;
  EXPECT_EQ(page.err, "");
  for (const std::string &command : commands()) {
    std::string expected = without_spaces(help(command).substr(sizeof "Usage:"));
    EXPECT_TRUE(without_spaces(page.out).contains(expected)) << command << "\n" << page.out;
  }
}

class Completion : public testing::TestWithParam<std::string> {
 protected:
  // What the shell offers at the end of the line.
  Words offers(const std::string &line) const {
    Strings bash = {"bash", "-c",
                    R"(source "$0"; read -ra COMP_WORDS <<<"$1."
                       COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) word=${COMP_WORDS[-1]%.}
                       _dunlin dunlin "$word" "${COMP_WORDS[-2]}"; printf '%s\n' "${COMPREPLY[@]}")",
                    shared("bash-completion/completions/dunlin"), line};
    Strings fish = {"fish",
                    "--no-config",
                    "-c",
                    "source $argv[1]; complete -C $argv[2]",
                    shared("fish/vendor_completions.d/dunlin.fish"),
                    line};
    Outcome outcome = run(Command{
        .arguments = GetParam() == "bash" ? bash : fish,
        .environment = {"PATH=" + unpacked_tarball() + "/bin:/usr/bin:/bin",
                        "HOME=" + scratch_folder()},
    });
    EXPECT_EQ(outcome.err, "");
    Words words = words_in(outcome.out, "^(\\S+)");
    words.erase("--help");
    words.erase("--version");
    return words;
  }
};

INSTANTIATE_TEST_SUITE_P(, Completion, testing::Values("bash", "fish"),
                         [](const auto &shell) { return shell.param; });

TEST_P(Completion, OffersEveryCommand) {
  EXPECT_EQ(offers("dunlin "), commands());
  EXPECT_EQ(offers("dunlin rep"), Words{"report"});
}

TEST_P(Completion, OffersEveryFlag) {
  for (const std::string &command : commands()) {
    EXPECT_EQ(offers("dunlin " + command + " --"), words_in(help(command), "^  (?:-., )?(--\\S+)"));
  }
}

TEST_P(Completion, OffersChoicesButNoPlaceholders) {
  EXPECT_EQ(offers("dunlin report rec --sort "), (Words{"self", "total"}));
  EXPECT_EQ(offers("dunlin report rec --view tr"), Words{"tree"});
  EXPECT_EQ(offers("dunlin run --cpu "), Words{"off"});
}

TEST(Notices, CoverEveryLibrary) {
  const std::pair<const char *, const char *> holders[] = {
      {"libck-dev", "Samy Al Bahra"},
      {"libiberty-dev", "Free Software Foundation"},
      {"libjansson-dev", "Petri Lehtinen"},
      {"libncurses-dev", "Thomas E. Dickey"},
      {"libprotobuf-c-dev", "Dave Benson"},
      {"liburcu", "LGPLv2.1"},
      {"liburcu-dev", "Mathieu Desnoyers"},
      {"libutf8proc-dev", "Public Software Group"},
      {"libxxhash-dev", "Yann Collet"},
      {"libzstd-dev", "Yann Collet"},
      {"uplot", "Leon Sorokin"},
      {"zlib1g-dev", "Mark Adler"},
      {"common-licenses/LGPL-2.1", "GNU LESSER GENERAL PUBLIC LICENSE"},
  };
  for (auto [file, holder] : holders) {
    EXPECT_TRUE(read_file(shared("doc/dunlin/licences/") + file).contains(holder)) << file;
  }
}

}  // namespace
