#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <string>
#include <string_view>

namespace borescope::record {

// From a `cmdline` file of /proc: the program's name, its options and its first other argument,
// which for an interpreter is the script. What follows may be secret, and is left out.
inline std::string short_command_line(const std::string& path) {
  char line[256] = {};
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  const bool has_text = read(descriptor, line, sizeof line - 2) > 0;
  ::close(descriptor);
  std::string_view word = line;
  std::string command(word.substr(word.rfind('/') + 1));
  while (has_text && !(word = word.data() + word.size() + 1).empty()) {
    command.append(" ").append(word);
    if (!word.starts_with('-')) break;
  }
  return command;
}

}  // namespace borescope::record
