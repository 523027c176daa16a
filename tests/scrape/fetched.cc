#include "tests/scrape/fetched.h"

#include <regex>
#include <sstream>

#include "dunlin_paths.h"

Fetched::Fetched(const Served &served, const std::string &path) {
  Outcome pprof =
      run(Command{.arguments = {DUNLIN_PPROF, "-raw", served.url + "/debug/pprof/" + path},
                  .environment = {"PPROF_TMPDIR=" + scratch_folder(), "NO_PROXY=*"}});
  if (pprof.status != 0) throw std::runtime_error(pprof.err);
  text = pprof.out;
  size_t samples_at = text.find("Samples:\n"), locations_at = text.find("Locations\n");

  std::map<int64_t, std::string> names;
  const std::regex location(R"( *(\d+): 0x(\w+) (?:M=\d+ )?(.*) \S*:\d+:\d+ s=.*)");
  for (const std::string &line : split(text.substr(locations_at), '\n')) {
    std::smatch parts;
    if (!std::regex_match(line, parts, location)) continue;
    names[std::stoll(parts[1])] = parts[3];
    addresses[parts[3]] = std::stoull(parts[2], nullptr, 16);
  }

  Strings lines = split(text.substr(samples_at, locations_at - samples_at), '\n');
  types = lines.at(1);
  for (size_t i = 2; i < lines.size(); i++) {
    std::istringstream numbers(lines[i].substr(0, lines[i].find(':')));
    std::istringstream ids(lines[i].substr(lines[i].find(':') + 1));
    std::string stack;
    for (int64_t id; ids >> id;) stack.insert(0, names.at(id) + (stack.empty() ? "" : ";"));
    for (int64_t value; numbers >> value;) stacks[stack].push_back(value);
  }
}

int64_t Fetched::total(size_t value, const std::string &part) const {
  int64_t sum = 0;
  for (const auto &[stack, values] : stacks) sum += stack.contains(part) ? values.at(value) : 0;
  return sum;
}
