#include "tests/jvm/harness/profile.h"

#include <algorithm>
#include <ostream>
#include <stdexcept>

bool Stack::has(const std::string &frame) const {
  return std::find(frames.begin(), frames.end(), frame) != frames.end();
}

bool Stack::has_frame_containing(const std::string &text) const {
  return std::any_of(frames.begin(), frames.end(),
                     [&](const std::string &frame) { return frame.contains(text); });
}

bool Stack::has_calls(const Strings &calls) const {
  return std::search(frames.begin(), frames.end(), calls.begin(), calls.end()) != frames.end();
}

bool Stack::is_marked() const {
  const std::string &root = frames.front();
  return root == "[truncated]" || root == "[overflow]" || root.starts_with("[unknown: ");
}

Profile Profile::parse(const std::string &collapsed) {
  Profile profile;
  for (const std::string &line : split(collapsed, '\n')) {
    size_t space = line.rfind(' ');
    if (space == std::string::npos || space == 0 || space + 1 == line.size() ||
        line.find_first_not_of("0123456789", space + 1) != std::string::npos) {
      throw std::runtime_error("not a collapsed stack: " + line);
    }
    profile.stacks.push_back({split(line.substr(0, space), ';'), std::stod(line.substr(space))});
  }
  return profile;
}

Profile Profile::where(const std::function<bool(const Stack &)> &keep) const {
  Profile kept;
  std::copy_if(stacks.begin(), stacks.end(), std::back_inserter(kept.stacks), keep);
  return kept;
}

Profile Profile::under(const std::string &frame) const {
  return where([&](const Stack &stack) { return stack.has(frame); });
}

Profile Profile::sampled() const {
  return where([](const Stack &stack) { return !stack.has("[unknown: not sampled]"); });
}

double Profile::total() const {
  double sum = 0;
  for (const Stack &stack : stacks) sum += stack.value;
  return sum;
}

double Profile::share(const std::function<bool(const Stack &)> &matches) const {
  return where(matches).total() / total();
}

std::ostream &operator<<(std::ostream &stream, const Profile &profile) {
  constexpr size_t kStacksShown = 12;
  constexpr size_t kFramesShownAtEachEnd = 7;
  std::vector<Stack> stacks = profile.stacks;
  std::sort(stacks.begin(), stacks.end(),
            [](const Stack &a, const Stack &b) { return a.value > b.value; });
  stacks.resize(std::min(stacks.size(), kStacksShown));
  for (const auto &[frames, value] : stacks) {
    stream << '\n' << static_cast<long>(value) << ' ';
    for (size_t i = 0; i < frames.size(); i++) {
      if (i < kFramesShownAtEachEnd || frames.size() - i <= kFramesShownAtEachEnd) {
        stream << frames[i].substr(0, 100) << ';';
      } else if (i == kFramesShownAtEachEnd) {
        stream << "...;";
      }
    }
  }
  return stream;
}
