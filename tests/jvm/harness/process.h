// Child processes that cannot outlive a test or hang it.
#ifndef DUNLIN_TESTS_JVM_HARNESS_PROCESS_H
#define DUNLIN_TESTS_JVM_HARNESS_PROCESS_H

#include <sys/types.h>

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

using Strings = std::vector<std::string>;

// The first in ordinary runs, the second under `tools/dev soak`.
long sized(long ordinary, long full);

// The absolute path of a data dependency, given from the root of the project.
std::string runfile(const std::string &path);
// A new, empty folder.
std::string scratch_folder();
std::string read_file(const std::string &path);
void write_file(const std::string &path, const std::string &content);
// The paths of the regular files below `folder`, sorted.
Strings files_in(const std::string &folder);

Strings split(const std::string &text, char separator);

// Polls until `condition` holds. False after a minute.
bool eventually(const std::function<bool()> &condition);

struct Command {
  Strings arguments;
  Strings environment = {};                // NAME=VALUE, on top of the test's own
  std::function<void()> before_exec = {};  // runs in the child
  std::string folder = {};                 // the working folder; a new one when empty
};

struct Outcome {
  std::string command;
  int status = -1;  // as a shell gives it: 128 + N after signal N
  bool timed_out = false;
  std::string out;
  std::string err;

  // The number on the last line of output that reads "NAME NUMBER". Throws when there is none.
  double fact(const std::string &name) const;
  // The lines of standard error that start with "dunlin: ".
  Strings warnings() const;
};

std::ostream &operator<<(std::ostream &stream, const Outcome &outcome);

class Process {
 public:
  explicit Process(const Command &command);
  Process(const Process &) = delete;
  ~Process();

  void signal(int number) const;
  // Writes a line to its standard input.
  void send(const std::string &line) const;
  // What it has printed until now.
  Outcome so_far() const;
  // Throws when the process ends, or a minute passes, without printing `text`.
  void await_output(const std::string &text) const;
  // Closes its standard input and waits. A process that takes minutes too long is killed.
  Outcome finish();

 private:
  bool has_ended() const;

  std::string description_;
  std::string logs_;
  pid_t pid_;
  int input_;
};

Outcome run(const Command &command);
Outcome run(const Strings &arguments);
// The standard output of a command. Throws unless it succeeds.
std::string output_of(const Strings &arguments);

#endif
