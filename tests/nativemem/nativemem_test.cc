// Native allocation sites, against leaks of known size.
#include <algorithm>
#include <filesystem>

#include "tests/jvm/harness/jvm.h"

namespace {

const double MIB = 1 << 20;
const double BLOCK = 1000;  // as in NativeLeaks.java
const double FORM = 1024;   // as in leaky.c

const Strings PLANTED = {"--include", "libleaky.so",
                         "--include", "*Unsafe.allocateMemory0",
                         "--include", "sun.misc.Unsafe.allocateMemory",
                         "--include", "Inflater.init",
                         "--include", "Leaky.runPlugin",
                         "--include", "pthread_create"};

// The NativeSteps program under the agent.
struct Steps {
  Recording recording;
  Process process;
  int taken = 0;
  std::string pid;

  explicit Steps(const std::function<Command(const Recording &)> &command)
      : process(command(recording)) {}

  double take(const std::string &action, long amount = 0) {
    std::string name = "step" + std::to_string(++taken);
    process.send(action + " " + std::to_string(amount));
    process.await_output(name + " ");
    return process.so_far().fact(name);
  }

  // Each also has the agent write what it holds.
  void control(const std::string &command, const Strings &flags = {}) {
    if (pid.empty()) pid = std::to_string(static_cast<long>(take("pid")));
    Strings words = {dunlin_path(), command, pid};
    words.insert(words.end(), flags.begin(), flags.end());
    output_of(words);
  }

  void set(const std::string &mode) {
    control("set", {"--nativemem=" + mode});
  }

  void finish() {
    recording.jvm = process.finish();
    ASSERT_EQ(recording.jvm.status, 0) << recording.jvm;
    ASSERT_FALSE(recording.jvm.err.contains("LD_PRELOAD")) << recording.jvm;
  }

  // Reading all of the JVM's own stacks takes long, so by default only the planted ones are.
  Profile read(const std::string &value, Strings selectors = PLANTED) const {
    selectors.insert(selectors.end(), {"--event", "nativemem", "--value", value});
    return recording.collapsed(selectors);
  }

  // Until all that has been written so far is pruned.
  void outlive_segments() {
    control("status");
    std::string latest = files_in(recording.folder).back();
    ASSERT_TRUE(eventually([&] { return files_in(recording.folder).front() > latest; }));
  }

  double resident_bytes() const {
    std::string status = read_file("/proc/" + pid + "/status");
    return std::stod(status.substr(status.find("RssAnon:") + 8)) * 1024;
  }
};

Profile containing(const Profile &profile, const std::string &text) {
  return profile.where([&](const Stack &stack) { return stack.has_frame_containing(text); });
}

Profile ending_in(const Profile &profile, const Strings &calls) {
  return profile.where([&](const Stack &stack) {
    return stack.has_calls(calls) && stack.frames.back() == calls.back();
  });
}

// By the native method that allocates. Without what the JVM takes as it links that method.
double planted(const Profile &profile, const std::string &method, const std::string &native) {
  auto is_java = [](const std::string &frame) {
    return frame.contains('.') && !frame.contains(".so");
  };
  return profile.under("NativeLeaks." + method)
      .where([&](const Stack &stack) {
        return std::find_if(stack.frames.rbegin(), stack.frames.rend(), is_java)
                   ->contains(native) &&
               !stack.has_frame_containing("Runtime");
      })
      .total();
}

// `inflater` is the size of one. Gives that as the profile has it.
double expect_leaks(const Profile &live, double blocks, double percent, double inflater = 0) {
  EXPECT_WITHIN_PERCENT(planted(live, "leakUnsafe", "Unsafe.allocateMemory"), blocks * BLOCK,
                        percent)
      << live;
  EXPECT_WITHIN_PERCENT(planted(live, "leakBuffers", "Unsafe.allocateMemory"), blocks * BLOCK,
                        percent);
  EXPECT_WITHIN_PERCENT(planted(live, "leakJni", "Leaky.leak"), blocks * BLOCK, percent);
  double each = planted(live, "leakInflaters", "Inflater.init") / (blocks / 5);
  if (inflater > 0) {
    EXPECT_WITHIN_PERCENT(each, inflater, percent);
  }
  EXPECT_EQ(planted(live, "twinUnsafe", "Unsafe.allocateMemory"), 0);
  EXPECT_EQ(planted(live, "twinBuffers", "Unsafe.allocateMemory"), 0);
  EXPECT_EQ(planted(live, "twinInflaters", "Inflater.init"), 0);
  EXPECT_EQ(planted(live, "twinJni", "Leaky.churn"), 0);
  return each;
}

void expect_every_form(const Profile &live, const Profile &calls) {
  for (const char *form :
       {"malloc", "calloc", "realloc", "memalign", "aligned_alloc", "valloc", "posix_memalign"}) {
    EXPECT_EQ(ending_in(live, {"Java_Leaky_useEveryForm", "leak_forms", form}).total(), FORM)
        << form;
  }
  Profile forms = live.under("leak_forms");
  EXPECT_EQ(containing(forms, "strdup").total(), FORM) << forms;
  EXPECT_EQ(forms.share(
                [](const Stack &stack) { return stack.frames.back().starts_with("operator new"); }),
            0.2)
      << forms;
  EXPECT_EQ(forms.total(), 10 * FORM) << forms;
  EXPECT_EQ(calls.under("leak_forms").total(), 11);
  EXPECT_EQ(calls.under("twin_forms").total(), 11);
  for (const char *spot : {"leak_same_address", "leak_on_small_stack", "malloc_with_wild_frame",
                           "leak_at_thread_exit", "leak_in_handler"}) {
    EXPECT_EQ(live.under(spot).total(), FORM) << spot;
  }
  EXPECT_EQ(ending_in(live.under("leak_commit"), {"mmap"}).total(), 5 * MIB);
  EXPECT_EQ(ending_in(live, {"leak_remap", "mremap"}).total(), 3 * MIB);
  EXPECT_EQ(live.under("leak_remap").total(), 3 * MIB);
  for (const char *twin : {"twin_forms", "twin_unseen", "twin_map"}) {
    EXPECT_GT(calls.under(twin).total(), 0) << twin;
    EXPECT_EQ(live.under(twin).total(), 0) << live.under(twin);
  }
}

void expect_plugins(const Profile &live, double times) {
  auto of_plugin = [](const Stack &stack) {
    return stack.has("Java_Leaky_runPlugin") && !stack.has_frame_containing("dl");
  };
  Profile first = live.under("NativeSteps.runFirst").where(of_plugin);
  Profile other = live.under("NativeSteps.runOther").where(of_plugin);
  EXPECT_EQ(first.total(), times * FORM) << first;
  EXPECT_EQ(other.total(), times * FORM) << other;
  EXPECT_EQ(containing(first, "other").total(), 0) << first;
  EXPECT_EQ(containing(other, "first").total(), 0) << other;
  EXPECT_GT(first.under("leak_of_first").total(), 0) << first;
  EXPECT_GT(other.under("leak_of_other").total(), 0) << other;
}

class NativeMemory : public JdkTest {
 protected:
  Steps start(const std::string &options, const Strings &environment = {},
              const Strings &flags = {"-Xint"}) {
    return Steps([&](const Recording &recording) {
      return command({.options = options,
                      .flags = flags,
                      .program = {"NativeSteps"},
                      .environment = environment,
                      .jar = "tests/nativemem/programs/native_programs.jar"},
                     recording);
    });
  }
};
ON_EVERY_JDK(NativeMemory);

TEST_P(NativeMemory, IsExactFromTheStart) {
  const double blocks = 500;
  // Few, since a library that goes at once may stay unnamed, and would count as broken below.
  const long reloads = 20;
  Steps jvm = start("nativemem=exact", {}, {"-Xms16m"});
  jvm.take("plant", blocks);
  jvm.take("forms");
  jvm.take("hold", 4300);
  jvm.take("release");
  double metaspace = jvm.take("classes", 250);
  double stacks = jvm.take("threads", 8);
  jvm.take("heap", 64 << 20);
  EXPECT_GT(jvm.take("plugins", reloads), 0);
  EXPECT_EQ(jvm.take("forks", 2), 4);
  jvm.finish();
  EXPECT_EQ(warnings(jvm.recording.jvm), Strings{});
  EXPECT_EQ(jvm.recording.property("nativemem.exact"), "true");

  Profile live = jvm.read("live-bytes");
  Profile bytes = jvm.read("bytes");
  Profile calls = jvm.read("calls");
  Profile resident = jvm.read("resident-bytes");
  double inflater = expect_leaks(live, blocks, 0);
  EXPECT_EQ(inflater, static_cast<long>(inflater));
  EXPECT_GT(inflater, 7000);
  EXPECT_EQ(planted(bytes, "twinInflaters", "Inflater.init"), blocks / 5 * inflater);
  EXPECT_EQ(planted(bytes, "twinBuffers", "Unsafe.allocateMemory"), blocks * BLOCK);
  EXPECT_EQ(planted(jvm.read("live-blocks"), "leakJni", "Leaky.leak"), blocks);
  EXPECT_EQ(ending_in(live, {"NativeSteps.main", "NativeSteps.obey", "NativeLeaks.plant",
                             "NativeLeaks.leakJni", "Leaky.leak", "Java_Leaky_leak", "malloc"})
                .total(),
            blocks * BLOCK);
  expect_every_form(live, calls);
  expect_plugins(live, reloads);
  EXPECT_EQ(live.under("Java_Leaky_hold").total(), 0);
  EXPECT_EQ(jvm.read("peak-bytes").under("Java_Leaky_hold").total(), 4300 * BLOCK);
  EXPECT_EQ(calls.under("leak_in_child").total(), 0);
  EXPECT_EQ(jvm.read("calls", {"--thread", "passing"}).under("Java_Leaky_churn").total(), 8 * 3);

  EXPECT_EQ(resident.under("leak_commit").total(), 2 * MIB);
  EXPECT_EQ(resident.under("leak_remap").total(), 0);
  EXPECT_EQ(resident.under("Java_Leaky_leakLarge").total(), 2 * MIB);
  EXPECT_EQ(planted(resident, "leakJni", "Leaky.leak"), blocks * BLOCK);

  // The JVM's own growth, but not the heap's.
  Profile mapped = jvm.read("live-bytes", {"--include", "mmap"});
  Profile classes = containing(mapped.under("NativeSteps.defineClasses"), "Metaspace");
  EXPECT_GT(metaspace, MIB);
  EXPECT_WITHIN_PERCENT(classes.total(), metaspace, 25) << classes;
  EXPECT_LT(mapped.total() - classes.total(), 32 * MIB) << mapped;
  Profile staying = ending_in(live.under("NativeSteps.leakThread"), {"pthread_create"});
  EXPECT_WITHIN_PERCENT(staying.total(), stacks, 3);
  EXPECT_LT(resident.under("NativeSteps.leakThread").total(), stacks / 2);
  EXPECT_GE(ending_in(bytes.under("NativeSteps.twinThread"), {"pthread_create"}).total(), stacks);
  EXPECT_EQ(ending_in(live.under("NativeSteps.twinThread"), {"pthread_create"}).total(), 0);
  Profile arenas = jvm.read("bytes", {"--include", "Arena::grow"});
  EXPECT_GT(arenas.under("CompileBroker::compiler_thread_loop").total(), 0) << arenas;

  double broken = jvm.read("calls", {"--include", "[unknown: *"}).total();
  EXPECT_LT(broken, jvm.recording.counter("nativemem.samples") / 100);
  EXPECT_EQ(jvm.read("calls", {"--thread", "Dunlin"}).total(), 0);
}

TEST_P(NativeMemory, IsSwitchedLiveAndOutlastsPruning) {
  Steps jvm = start("keep=1s");
  jvm.take("hold", 700);
  jvm.set("4k");
  jvm.take("release");
  jvm.take("plant", 6000);
  jvm.outlive_segments();
  Profile sampled = jvm.read("live-bytes");
  EXPECT_EQ(jvm.recording.property("nativemem.exact"), "false");

  jvm.set("off");
  EXPECT_EQ(jvm.recording.property("nativemem.interval_bytes"), "0");
  jvm.take("plant", 50);
  jvm.set("exact");
  jvm.take("plant", 100);
  jvm.outlive_segments();
  jvm.finish();
  double inflater = expect_leaks(jvm.read("live-bytes"), 100, 0);
  expect_leaks(sampled, 6000, 15, inflater);
  EXPECT_EQ(jvm.recording.property("nativemem.exact"), "true");
  EXPECT_EQ(warnings(jvm.recording.jvm), Strings{});
}

// The oldest JVM binds its calls lazily, and the newest does not.
class NativeMemoryAtBothEnds : public NativeMemory {};
INSTANTIATE_TEST_SUITE_P(, NativeMemoryAtBothEnds,
                         testing::ValuesIn(sized(0, 1) || jdks().size() < 3
                                               ? jdks()
                                               : std::vector{jdks().front(), jdks().back()}),
                         jdk_name);

TEST_P(NativeMemoryAtBothEnds, IsExactUnderEitherAllocatorWhileLibrariesComeAndGo) {
  const long reloads = sized(100, 2000);
  for (const char *preload : {"LD_PRELOAD=", "LD_PRELOAD=libjemalloc.so.2"}) {
    SCOPED_TRACE(preload);
    Steps jvm = start("nativemem=exact", {preload});
    jvm.take("plant", 100);
    jvm.take("forms");
    jvm.take("start");
    jvm.take("plugins", reloads);
    jvm.take("stop");
    jvm.finish();
    Profile live = jvm.read("live-bytes");
    expect_leaks(live, 100, 0);
    expect_every_form(live, jvm.read("calls"));
    expect_plugins(live, reloads);
    EXPECT_EQ(live.under("twin_until_stopped").total(), 0) << live.under("twin_until_stopped");
    EXPECT_EQ(warnings(jvm.recording.jvm), Strings{});
  }
}

TEST_P(NativeMemoryAtBothEnds, IsHarmlessAmongSignalsForksAndSwitches) {
  Steps jvm = start("engine=perf,cpu=200us,nativemem=exact",
                    {"LD_PRELOAD=" + runfile("tests/jvm/programs/libmalloc_guard.so")});
  jvm.take("start");
  for (int round = 0; round < sized(2, 200); round++) {
    for (const char *mode : {"1k", "off", "exact"}) {
      EXPECT_EQ(jvm.take("forks", 1), 2);
      jvm.set(mode);
    }
    jvm.control("stop");
    jvm.control("set", {"--out", jvm.recording.folder, "--cpu=200us", "--nativemem=exact"});
  }
  jvm.take("churn", 2);
  jvm.take("stop");
  jvm.finish();
  EXPECT_GT(jvm.recording.jvm.fact("watched"), 100);
  Profile calls = jvm.read("calls");
  EXPECT_EQ(calls.under("Java_Leaky_churn").total(), 2000);
  EXPECT_GT(calls.under("twin_until_stopped").total(), 0);
  EXPECT_EQ(jvm.read("live-bytes").under("twin_until_stopped").total(), 0);
}

class NativeMemoryOnOneJdk : public NativeMemory {};
INSTANTIATE_TEST_SUITE_P(, NativeMemoryOnOneJdk, testing::Values(jdks().back()), jdk_name);

TEST_P(NativeMemoryOnOneJdk, HoldsTheCapWithTenMillionBlocks) {
  const double blocks = 1e7;
  const double cap = 32 * MIB;
  Steps jvm = start("memory=32m");
  jvm.control("status");
  double before = jvm.resident_bytes();
  jvm.set("exact");
  jvm.take("small", blocks);
  jvm.control("status");
  EXPECT_LT(jvm.resident_bytes() - before - blocks * 32, cap / 2);  // glibc adds 8 bytes to each
  jvm.finish();
  EXPECT_LT(jvm.recording.counter("memory.peak_bytes"), cap);
  for (const char *value : {"live-bytes", "bytes"}) {
    EXPECT_WITHIN_PERCENT(jvm.read(value).under("Java_Leaky_leak").total(), blocks * 24, 10);
  }
  EXPECT_WITHIN_PERCENT(jvm.read("live-blocks").under("Java_Leaky_leak").total(), blocks, 10);
  EXPECT_EQ(jvm.recording.property("nativemem.exact"), "false");
  EXPECT_GT(jvm.recording.counter("nativemem.thinnings"), 0);
  EXPECT_EQ(jvm.recording.counter("lost.native_unfollowed_bytes"), 0);
  Strings said = warnings(jvm.recording.jvm);
  ASSERT_EQ(said.size(), 1);
  EXPECT_TRUE(said[0].contains("more live native blocks than fit")) << said[0];
}

TEST_P(NativeMemoryOnOneJdk, RecyclesSitesAndThinsWhenTooManyStayLive) {
  Steps jvm = start("memory=24m");
  jvm.set("exact");
  auto wander = [&](long rounds, long stacks) {
    for (int i = 0; i < rounds; i++) {
      jvm.take("wander", stacks);
      jvm.control("status");
    }
  };
  // Each time, several times as many sites as fit.
  const long rounds = sized(16, 2000);
  wander(rounds, -500);
  // At its fullest the table may turn a few away.
  Profile calls = jvm.read("calls", {});
  double missing = rounds * 500.0 - calls.under("Java_Leaky_wander").total();
  EXPECT_GE(missing, 0);
  EXPECT_LE(missing, std::min(calls.under("[overflow]").total(), rounds * 5.0));
  EXPECT_EQ(jvm.recording.property("nativemem.exact"), "true");
  wander(16, 500);
  jvm.take("hold", 20000);
  jvm.finish();
  Profile live = jvm.read("live-bytes", {});
  EXPECT_WITHIN_PERCENT(live.under("Java_Leaky_wander").total(), 16 * 500 * FORM, 20);
  EXPECT_WITHIN_PERCENT(live.under("Java_Leaky_hold").total() + live.under("[overflow]").total(),
                        20000 * BLOCK, 15);
  EXPECT_TRUE(jvm.recording.property("note.nativemem").contains("more native sites"));
}

TEST_P(NativeMemoryOnOneJdk, GivesUpExactnessForTheBudget) {
  Steps jvm = start("nativemem=exact,budget=5%");
  EXPECT_TRUE(eventually([&] {
    jvm.take("churn", 10);
    return jvm.process.so_far().err.contains("broke the budget");
  }));
  jvm.finish();
  EXPECT_EQ(jvm.recording.property("nativemem.exact"), "false");
  EXPECT_GE(std::stod(jvm.recording.property("nativemem.interval_bytes")), 512 << 10);
  EXPECT_GT(jvm.recording.counter("cost.hook_ns"), 0);
}

TEST_P(NativeMemoryOnOneJdk, LeavesUnusualBindingsWorking) {
  std::string programs = runfile("tests/nativemem/programs");
  auto home = std::filesystem::canonical(java_path(jdk())).parent_path().parent_path();
  Steps jvm([&](const Recording &recording) {
    return Command{{programs + "/launcher",
                    home / (jdk() == 8 ? "jre/lib/amd64" : "lib") / "server/libjvm.so",
                    "-agentpath:" + agent_path() + "=nativemem=exact,out=" + recording.folder,
                    "-Xint", "-XX:-UsePerfData", "-Djava.library.path=" + programs,
                    "-Djava.class.path=" + programs + "/native_programs.jar", "NativeSteps"}};
  });
  jvm.take("deep");
  jvm.take("forms");
  jvm.finish();
  expect_every_form(jvm.read("live-bytes"), jvm.read("calls"));
  EXPECT_EQ(jvm.read("calls").under("plugin_run").total(), 0);
}

TEST_P(NativeMemoryOnOneJdk, KeepsNativeFramesWithoutItsWalkerAndSaysWhenThereIsNoRoom) {
  Steps jvm = start("nativemem=exact,walker=asgct", {}, {"-Xint", "-Xcheck:jni"});
  jvm.take("hold", 10);
  jvm.finish();
  EXPECT_EQ(ending_in(jvm.read("live-bytes"), {"Java_Leaky_hold", "malloc"}).total(), 10 * BLOCK);

  Steps small = start("nativemem=exact,memory=4m");
  small.take("hold", 10);
  small.finish();
  EXPECT_TRUE(small.recording.property("note.nativemem").contains("Raise `memory`"));
}

}  // namespace
