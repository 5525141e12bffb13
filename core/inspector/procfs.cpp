#include "core/inspector/procfs.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <ranges>
#include <set>
#include <sstream>

namespace borescope::inspector::procfs {
namespace {

std::string path(pid_t pid, const std::string& name) {
  return fmt::format("/proc/{}/{}", pid, name);
}

std::vector<std::string> pieces(const std::string& file, char separator = '\n') {
  std::vector<std::string> all;
  std::ifstream stream(file);
  for (std::string piece; std::getline(stream, piece, separator);) all.push_back(piece);
  return all;
}

// The names in a folder that are numbers, in order.
std::set<int> numbered(const std::string& folder) {
  std::set<int> numbers;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (std::isdigit(static_cast<unsigned char>(name[0]))) numbers.insert(std::stoi(name));
  }
  return numbers;
}

// The kernel prints each 32 bits of an address as a native integer.
std::string host_of(const std::string& hex) {
  std::uint32_t parts[4] = {};
  for (std::size_t part = 0; part < std::min<std::size_t>(hex.size() / 8, 4); ++part) {
    parts[part] = std::stoul(hex.substr(part * 8, 8), nullptr, 16);
  }
  char text[INET6_ADDRSTRLEN] = {};
  const std::string host =
      inet_ntop(hex.size() == 8 ? AF_INET : AF_INET6, parts, text, sizeof text);
  return host == "0.0.0.0" ? "127.0.0.1" : host == "::" ? "::1" : host;
}

}  // namespace

std::string link(pid_t pid, const std::string& name) {
  std::error_code ignored;
  return std::filesystem::read_symlink(path(pid, name), ignored);
}

std::string status(pid_t pid, const std::string& key) {
  for (const std::string& line : pieces(path(pid, "status"))) {
    if (line.starts_with(key + ":\t")) return line.substr(key.size() + 2);
  }
  return {};
}

std::vector<std::string> words(pid_t pid, const std::string& name) {
  return pieces(path(pid, name), '\0');
}

std::vector<pid_t> children(pid_t pid) {
  std::vector<pid_t> found;
  for (const pid_t thread : numbered(path(pid, "task"))) {
    std::ifstream list(path(pid, fmt::format("task/{}/children", thread)));
    for (pid_t child = 0; list >> child;) found.push_back(child);
  }
  return found;
}

std::vector<Listener> listeners(pid_t pid) {
  // Node makes a loop for tracing, one for delayed tasks and its main one before any other.
  constexpr int kFirstLoops = 3;
  std::map<std::string, int> descriptors;
  std::set<int> watched_later;
  int loops = 0;
  for (const int descriptor : numbered(path(pid, "fd"))) {
    const std::string file = link(pid, fmt::format("fd/{}", descriptor));
    descriptors[file] = descriptor;
    if (file != "anon_inode:[eventpoll]" || ++loops <= kFirstLoops) continue;
    for (const std::string& line : pieces(path(pid, fmt::format("fdinfo/{}", descriptor)))) {
      if (line.starts_with("tfd:")) watched_later.insert(std::stoi(line.substr(4)));
    }
  }
  std::vector<Listener> found;
  for (const char* table : {"net/tcp", "net/tcp6"}) {
    for (const std::string& line : pieces(path(pid, table))) {
      std::istringstream stream(line);
      const auto columns =
          std::views::istream<std::string>(stream) | std::ranges::to<std::vector>();
      if (columns.size() < 10 || columns[3] != "0A") continue;
      const std::size_t colon = columns[1].find(':');
      const auto descriptor = descriptors.find("socket:[" + columns[9] + "]");
      const bool is_own = descriptor != descriptors.end();
      found.push_back({{host_of(columns[1].substr(0, colon)),
                        std::to_string(std::stoi(columns[1].substr(colon + 1), nullptr, 16))},
                       std::stoull(columns[9]),
                       is_own,
                       is_own && watched_later.contains(descriptor->second)});
    }
  }
  return found;
}

// A process's name is its own to choose. Node's entry point is in its table of symbols, near the
// start of the file, whether it defines that or takes it from libnode.
bool is_node(pid_t pid) {
  std::string start(16 << 20, '\0');
  std::ifstream(path(pid, "exe"), std::ios::binary).read(start.data(), std::ssize(start));
  // In two pieces, so that this program does not pass for Node.
  return start.contains(fmt::format("_ZN4node5{}EiPPc", "Start"));
}

std::uint64_t signal_thread_sleeps(pid_t pid) {
  constexpr std::uint64_t kBlockedOnlyThere = 1 << (SIGUSR2 - 1) | 1 << (SIGILL - 1);
  std::uint64_t sleeps = 0;
  for (const pid_t thread : numbered(path(pid, "task"))) {
    const std::uint64_t blocked = std::strtoull(status(thread, "SigBlk").c_str(), nullptr, 16);
    if ((blocked & kBlockedOnlyThere) != kBlockedOnlyThere) continue;
    sleeps += std::strtoull(status(thread, "voluntary_ctxt_switches").c_str(), nullptr, 10);
  }
  return sleeps;
}

}  // namespace borescope::inspector::procfs
