#include "tests/jvm/harness/process.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace fs = std::filesystem;

namespace {

bool poll_for(long seconds, const std::function<bool()> &condition) {
  for (time_t deadline = time(nullptr) + seconds; !condition(); usleep(10'000)) {
    if (time(nullptr) > deadline) return false;
  }
  return true;
}

// JDK 8 prints a line and its end separately.
std::string whole_lines(const std::string &text) {
  return text.substr(0, text.rfind('\n') + 1);
}

[[noreturn]] void fail(const std::string &what, const Outcome &outcome) {
  std::ostringstream message;
  message << what << outcome;
  throw std::runtime_error(message.str());
}

[[noreturn]] void become(const Command &command, const std::string &logs, int input) {
  setpgid(0, 0);
  dup2(input, STDIN_FILENO);
  dup2(open((logs + "/out").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDOUT_FILENO);
  dup2(open((logs + "/err").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDERR_FILENO);
  unsetenv("JAVA_TOOL_OPTIONS");
  for (const std::string &setting : command.environment) putenv(const_cast<char *>(setting.data()));
  std::vector<char *> arguments;
  for (const std::string &word : command.arguments) {
    arguments.push_back(const_cast<char *>(word.data()));
  }
  arguments.push_back(nullptr);
  if (command.before_exec) command.before_exec();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const std::string &folder = command.folder.empty() ? logs : command.folder;
  if (chdir(folder.c_str()) == 0) execvp(arguments[0], arguments.data());
  perror(arguments[0]);
  _exit(127);
}

}  // namespace

long sized(long ordinary, long full) {
  return getenv("DUNLIN_FULL_SIZE") != nullptr ? full : ordinary;
}

std::string runfile(const std::string &path) {
  return fs::canonical(path);
}

std::string scratch_folder() {
  const char *base = getenv("TEST_TMPDIR");
  std::string path = std::string(base != nullptr ? base : "/tmp") + "/XXXXXX";
  if (mkdtemp(path.data()) == nullptr) throw std::runtime_error("cannot create " + path);
  return path;
}

std::string read_file(const std::string &path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

void write_file(const std::string &path, const std::string &content) {
  if (!(std::ofstream(path) << content)) throw std::runtime_error("cannot write " + path);
}

Strings files_in(const std::string &folder) {
  Strings paths;
  std::error_code missing;
  for (const auto &entry : fs::recursive_directory_iterator(folder, missing)) {
    if (entry.is_regular_file(missing)) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

Strings split(const std::string &text, char separator) {
  Strings parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

bool eventually(const std::function<bool()> &condition) {
  return poll_for(60, condition);
}

double Outcome::fact(const std::string &name) const {
  std::string lines = "\n" + whole_lines(out);
  size_t at = lines.rfind("\n" + name + " ");
  if (at == std::string::npos) fail("the program did not print " + name, *this);
  return std::stod(lines.substr(at + name.size() + 2));
}

Strings Outcome::warnings() const {
  Strings lines = split(err, '\n');
  std::erase_if(lines, [](const std::string &line) { return !line.starts_with("dunlin: "); });
  return lines;
}

std::ostream &operator<<(std::ostream &stream, const Outcome &outcome) {
  constexpr size_t kShown = 3000;
  return stream << "\n$" << outcome.command << "\nstatus " << outcome.status
                << (outcome.timed_out ? " (timed out)" : "") << "\nstdout:\n"
                << outcome.out.substr(0, kShown) << "\nstderr:\n"
                << outcome.err.substr(0, kShown);
}

Process::Process(const Command &command) : logs_(scratch_folder()) {
  for (const std::string &setting : command.environment) description_ += " " + setting;
  for (const std::string &word : command.arguments) description_ += " " + word;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0 || (pid_ = fork()) < 0) {
    throw std::runtime_error("cannot start" + description_);
  }
  if (pid_ == 0) become(command, logs_, ends[0]);
  setpgid(pid_, pid_);
  close(ends[0]);
  input_ = ends[1];
}

Process::~Process() {
  if (pid_ == 0) return;
  kill(-pid_, SIGKILL);
  finish();
}

void Process::signal(int number) const {
  if (pid_ != 0) kill(pid_, number);
}

void Process::send(const std::string &line) const {
  if (has_ended() || dprintf(input_, "%s\n", line.c_str()) < 0) fail("it ended early", so_far());
}

// Leaves the child unreaped, so that its id cannot pass to another process.
bool Process::has_ended() const {
  siginfo_t info = {};
  return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

Outcome Process::so_far() const {
  return {
      .command = description_, .out = read_file(logs_ + "/out"), .err = read_file(logs_ + "/err")};
}

void Process::await_output(const std::string &text) const {
  auto printed = [&] { return whole_lines(so_far().out).contains(text); };
  eventually([&] { return printed() || has_ended(); });
  if (!printed()) fail("the program did not print " + text, so_far());
}

Outcome Process::finish() {
  if (pid_ == 0) throw std::logic_error("finished twice:" + description_);
  close(input_);
  bool ended = poll_for(sized(180, 1800), [&] { return has_ended(); });
  kill(-pid_, SIGKILL);
  int status = 0;
  waitpid(pid_, &status, 0);
  pid_ = 0;
  Outcome outcome = so_far();
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  outcome.timed_out = !ended;
  return outcome;
}

Outcome run(const Command &command) {
  return Process(command).finish();
}

Outcome run(const Strings &arguments) {
  return run(Command{.arguments = arguments});
}

std::string output_of(const Strings &arguments) {
  Outcome outcome = run(arguments);
  if (outcome.status != 0) fail("a command failed:", outcome);
  return outcome.out;
}
