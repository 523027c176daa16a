// Frames and threads keep their true names, whatever those are and however long their classes live.
#include <iconv.h>

#include <algorithm>

#include "tests/jvm/harness/json.h"
#include "tests/jvm/harness/jvm.h"

namespace {

bool is_utf8(std::string text) {
  iconv_t decoder = iconv_open("UTF-32", "UTF-8");
  std::string decoded(4 * text.size() + 4, '\0');
  char *in = text.data(), *out = decoded.data();
  size_t in_left = text.size(), out_left = decoded.size();
  iconv(decoder, &in, &in_left, &out, &out_left);
  iconv_close(decoder);
  return in_left == 0;
}

bool is_plain_text(const std::string &text) {
  return is_utf8(text) && std::none_of(text.begin(), text.end(),
                                       [](unsigned char c) { return c < ' ' && c != '\n'; });
}

// Victim N is called by `even` or `odd`, and its methods are `execute` and `workN`.
bool misnames_a_victim(const Stack &stack) {
  std::string serial;
  for (const std::string &frame : stack.frames) {
    size_t dot = frame.find('.');
    if (!frame.starts_with("Victim") || dot == std::string::npos) continue;
    if (serial.empty()) serial = frame.substr(6, dot - 6);
    if (frame == "Victim" + serial + ".<init>") return false;
    if (frame != "Victim" + serial + ".execute" && frame != "Victim" + serial + ".work" + serial) {
      return true;
    }
    if (stack.has(std::stoi(serial) % 2 == 0 ? "ClassChurn.odd" : "ClassChurn.even")) return true;
  }
  return false;
}

class Names : public JdkTest {};
ON_EVERY_JDK(Names);

TEST_P(Names, OfUnloadedClassesAreTrueOrMarked) {
  long classes = sized(150, 5000);
  Recording recording = profile({.options = "engine=perf,cpu=200us,alloc=64k",
                                 .program = {"ClassChurn", "run", std::to_string(classes)}});
  EXPECT_GE(recording.jvm.fact("unloaded"), 0.9 * classes);
  std::vector<Profile> profiles = {recording.cpu_samples()};
  if (jdk() > 8) profiles.push_back(recording.allocated_bytes());
  for (const Profile &profile : profiles) {
    EXPECT_EQ(profile.where(misnames_a_victim).total(), 0) << profile.where(misnames_a_victim);
    Profile steps = profile.under("ClassChurn.step");
    auto is_named = [](const Stack &stack) { return stack.has_frame_containing("Victim"); };
    Profile vanished = steps.where([&](const Stack &stack) {
      return !is_named(stack) && !stack.has_frame_containing("[unknown: ") && !stack.is_marked();
    });
    EXPECT_GT(steps.where(is_named).total(), 0) << steps;
    EXPECT_EQ(vanished.total(), 0) << vanished;
  }
}

TEST_P(Names, OfLambdasAreTheSameInEveryRunAndLoader) {
  for (int attempt = 0; attempt < 2; attempt++) {
    Recording recording = profile({.options = "engine=perf,cpu=500us", .program = {"Lambdas"}});
    Profile burning = recording.cpu_samples().under("Lambdas.run").under("Work.spin");
    auto share_of = [&](const char *body) {
      return burning.share([&](const Stack &stack) {
        return stack.has_calls({"Lambdas.run", "Lambdas$$Lambda.run", body, "Work.burn"});
      });
    };
    double longer = share_of("Lambdas.lambda$run$0");
    double shorter = share_of("Lambdas.lambda$run$1");
    EXPECT_GT(longer + shorter, 0.99) << burning;
    EXPECT_GT(longer, shorter) << burning;
    EXPECT_GT(shorter, 0.1) << burning;
  }
}

TEST_P(Names, StayTextInEveryOutput) {
  Recording recording = profile({.options = "cpu=1ms", .program = {"OddNames"}});
  Profile cpu = recording.collapsed({"--by", "thread"});
  for (std::string name : {"漢字", "𝒳𝒴", "a \"b\" 1"}) {
    EXPECT_GT(cpu.under("Odd" + name + ".odd" + name).total(), 0) << name << cpu;
  }
  for (std::string start : {"nul", "line", "esc", "wwwwwwww"}) {
    // No name adds a frame: the thread's is followed by its first method.
    Profile named = cpu.where([&](const Stack &stack) {
      return stack.frames[0].contains("</script>" + start) && stack.has("OddNames.work");
    });
    EXPECT_EQ(named.share([&](const Stack &stack) {
      return stack.frames[1] == "java.lang.Thread.run" && stack.has_frame_containing("Odd" + start);
    }),
              1)
        << start << named;
  }
  EXPECT_GT(recording.cpu_samples("second name, longer than the kernel keeps").total(), 0);

  EXPECT_TRUE(is_plain_text(recording.ask("info")));
  EXPECT_TRUE(is_plain_text(recording.ask("export", {"--format", "collapsed", "--by", "thread"})));
  for (const char *view : {"flat", "tree", "callers"}) {
    EXPECT_TRUE(is_plain_text(recording.ask("report", {"--view", view, "--by", "thread"}))) << view;
    EXPECT_NO_THROW(Json(recording.ask("report", {"--view", view, "--by", "thread", "--json"})));
  }
  if (jdk() > 8) {
    EXPECT_TRUE(is_plain_text(recording.ask("report", {"--event", "alloc", "--view", "sites"})));
  }
  std::string pprof = scratch_folder() + "/odd.pb.gz";
  recording.ask("export", {"--format", "pprof", "-o", pprof});
  std::string top = output_of({pprof_path(), "-top", "-nodefraction=0", pprof});
  EXPECT_TRUE(is_utf8(top) && top.contains("Odd𝒳𝒴.odd𝒳𝒴"));
}

}  // namespace
