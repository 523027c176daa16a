// Runs the commands of the systemd and Kubernetes examples, with paths and addresses of its own.
#include <regex>

#include "tests/command/fixture.h"
#include "tests/serve/served.h"

namespace {

class Examples : public CommandTest {
 protected:
  // The words after `dunlin COMMAND FOLDER`.
  Strings FlagsIn(const std::string &file, const std::string &command) {
    std::string text = read_file(runfile("examples/" + file));
    std::smatch line;
    EXPECT_TRUE(std::regex_search(
        text, line, std::regex("(?:ExecStart=/usr/bin/|\\[)dunlin,? " + command + ",? \\S+ (.*)")));
    Strings flags = split(std::regex_replace(line.str(1), std::regex("[,\"\\]]"), ""), ' ');
    const std::map<std::string, std::string> values = {{"--listen", "127.0.0.1:0"},
                                                       {"--token-file", own_ + "/token"},
                                                       {"--state", own_},
                                                       {"--to", sink_.url}};
    for (size_t i = 0; i + 1 < flags.size(); i += 2) flags[i + 1] = values.at(flags[i]);
    return flags;
  }

  std::string own_ = scratch_folder();
  Served sink_{scratch_folder()};  // it refuses what is pushed
};

TEST_F(Examples, ServeAsksForItsToken) {
  Jvm(folder_).Cpu(Calls("a.A.main"), 1);
  write_file(own_ + "/token", "0123456789abcdef0123456789abcdef\n");
  for (const char *file : {"systemd/dunlin-serve.service", "kubernetes/sidecar.yaml"}) {
    Served served(folder_, FlagsIn(file, "serve"));
    EXPECT_EQ(served.get("/metrics").status, 401) << file;
    EXPECT_EQ(
        served.get("/metrics", {"Authorization: Bearer 0123456789abcdef0123456789abcdef"}).status,
        200)
        << file;
  }
}

TEST_F(Examples, PushWritesNothingToTheRecording) {
  Jvm(folder_).Cpu(Calls("a.A.main"), 1);
  Strings recorded = files_in(folder_);
  for (const char *file : {"systemd/dunlin-push.service", "kubernetes/sidecar.yaml"}) {
    own_ = scratch_folder();
    Outcome push = Ask("push", With(FlagsIn(file, "push"), {"--once", "--retry-for", "0"}));
    EXPECT_THAT(push.err, HasSubstr("405")) << file;
    EXPECT_EQ(files_in(folder_), recorded) << file;
    EXPECT_FALSE(files_in(own_).empty()) << file;
  }
}

}  // namespace
