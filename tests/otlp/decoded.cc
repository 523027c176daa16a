#include "tests/otlp/decoded.h"

#include "dunlin_paths.h"

Strings DecodedSample::names() const {
  Strings names;
  for (const std::string &frame : frames) names.push_back(frame.substr(0, frame.find('|')));
  return names;
}

Decoded Decode(const std::string &format, const Strings &messages) {
  Strings command = {DUNLIN_CACHE "/otel/decoder", format};
  std::string folder = scratch_folder();
  for (const std::string &message : messages) {
    command.push_back(folder + "/" + std::to_string(command.size()));
    write_file(command.back(), message);
  }
  Decoded resources;
  size_t count = 0;
  for (const std::string &line : split(output_of(command), '\n')) {
    Strings fields = split(line, '\t');
    if (fields[0] == "message") {
      count++;
    } else if (fields[0] == "resource") {
      resources.push_back({count - 1, {fields.begin() + 1, fields.end()}});
    } else if (fields[0] == "profile") {
      resources.back().profiles.push_back({fields[1], fields[2], std::stoull(fields[3]),
                                           std::stoull(fields[4]), std::stoull(fields[5]),
                                           fields[6]});
    } else {
      if (fields.size() < 3) fields.emplace_back();
      resources.back().profiles.back().samples.push_back(
          {std::stoull(fields[1]), fields[2], {fields.begin() + 3, fields.end()}});
    }
  }
  return resources;
}

Sums TotalsOf(const Decoded &resources) {
  Sums totals;
  for (const DecodedResource &resource : resources) {
    for (const DecodedProfile &profile : resource.profiles) {
      for (const DecodedSample &sample : profile.samples) totals[profile.type] += sample.value;
    }
  }
  return totals;
}

Sums StacksOf(const Decoded &resources, const std::string &type) {
  Sums stacks;
  for (const DecodedResource &resource : resources) {
    for (const DecodedProfile &profile : resource.profiles) {
      if (profile.type != type) continue;
      for (const DecodedSample &sample : profile.samples) {
        std::string stack;
        for (const std::string &name : sample.names()) stack += (stack.empty() ? "" : ";") + name;
        stacks[stack] += sample.value;
      }
    }
  }
  return stacks;
}
