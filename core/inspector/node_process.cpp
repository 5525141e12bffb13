#include "core/inspector/node_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <ranges>
#include <thread>

#include "core/inspector/failure.h"
#include "core/inspector/procfs.h"

namespace borescope::inspector {
namespace {

using namespace std::chrono_literals;

constexpr auto kOpeningTime = 5s;
constexpr std::uint16_t kDefaultPort = 9229;

bool is_alive(pid_t pid) {
  return !procfs::link(pid, "exe").empty();
}

// The port that Node's options give its inspector. Zero lets the system choose.
std::uint16_t configured_port(pid_t pid) {
  std::vector<std::string> words;
  for (const std::string& variable : procfs::words(pid, "environ")) {
    if (!variable.starts_with("NODE_OPTIONS=")) continue;
    words = variable | std::views::drop(std::strlen("NODE_OPTIONS=")) | std::views::split(' ') |
            std::ranges::to<std::vector<std::string>>();
  }
  words.append_range(procfs::words(pid, "cmdline"));
  std::uint16_t port = kDefaultPort;
  for (std::size_t index = 0; index < words.size(); ++index) {
    std::string option = words[index];
    if (option == "--inspect-port" && index + 1 < words.size()) option += "=" + words[++index];
    if (!option.starts_with("--inspect") || !option.contains('=')) continue;
    const std::string digits = option.substr(option.find_last_of(":=") + 1);
    if (!digits.empty() && digits.find_first_not_of("0123456789") == digits.npos) {
      port = static_cast<std::uint16_t>(std::strtoul(digits.c_str(), nullptr, 10));
    }
  }
  return port;
}

// Only sockets that the process itself listens on are tried, and none that its main loop serves.
std::optional<Target> find_inspector(pid_t pid, std::vector<std::uint64_t>& passed_over) {
  for (const procfs::Listener& listener : procfs::listeners(pid)) {
    if (!listener.on_later_loop || std::ranges::contains(passed_over, listener.inode)) continue;
    try {
      const std::vector<Target> targets = list_targets(listener.address);
      if (!targets.empty()) return targets[0];
    } catch (const Failure&) {
      // A worker's server.
    }
    passed_over.push_back(listener.inode);
  }
  return {};
}

void check_that_it_is_node(pid_t pid) {
  const std::string state = procfs::status(pid, "State");
  if (state.empty() || state[0] == 'Z') throw Failure(fmt::format("there is no process {}", pid));
  if (!is_alive(pid)) throw Failure(fmt::format("process {} is another user's", pid));
  if (!procfs::is_node(pid)) {
    std::string message = fmt::format("process {} is {}, not Node, and SIGUSR1 might kill it", pid,
                                      procfs::link(pid, "exe"));
    for (const pid_t child : procfs::children(pid)) {
      if (procfs::is_node(child)) throw Failure(fmt::format("{}: its child {} is", message, child));
    }
    throw Failure(message + ": if it serves an inspector, give that address");
  }
  if (state[0] == 'T' || state[0] == 't') {
    throw Failure(fmt::format("process {} is stopped, and cannot answer until it goes on", pid));
  }
  if (procfs::link(pid, "ns/net") != procfs::link(getpid(), "ns/net")) {
    throw Failure(fmt::format(
        "process {0} has a network of its own, as in a container: attach from inside it, as with "
        "`nsenter --net --target {0} borescope attach {0}`",
        pid));
  }
}

std::string why_it_is_blocked(pid_t pid) {
  const std::vector<pid_t> children = procfs::children(pid);
  if (children.empty()) return "its main thread is blocked in a synchronous call";
  return fmt::format(
      "its main thread is blocked in a synchronous call, such as execSync of its child {} ({})",
      children.back(), fmt::join(procfs::words(children.back(), "cmdline"), " "));
}

}  // namespace

NodeInspector::NodeInspector(pid_t pid, Tell tell) : pid_(pid), tell_(std::move(tell)) {
  check_that_it_is_node(pid);
  if (std::optional<Target> already_open = find_inspector(pid, other_sockets_)) {
    target_ = std::move(*already_open);
    return;
  }
  try {
    open();
  } catch (...) {
    close();
    throw;
  }
}

NodeInspector::~NodeInspector() {
  close();
}

void NodeInspector::open() {
  const std::uint64_t caught = std::strtoull(procfs::status(pid_, "SigCgt").c_str(), nullptr, 16);
  if ((caught & 1 << (SIGUSR1 - 1)) == 0) {
    throw Failure(fmt::format(
        "Node {} does not open its inspector on SIGUSR1: it runs with --disable-sigusr1 or "
        "--permission, or has only just started",
        pid_));
  }
  const std::string port = std::to_string(configured_port(pid_));
  for (const procfs::Listener& listener : procfs::listeners(pid_)) {
    if (listener.address.port != port) continue;
    throw Failure(fmt::format("Node {} would open its inspector on port {}, which {} has taken",
                              pid_, port, listener.is_own ? "it" : "another process"));
  }
  const std::uint64_t sleeps = procfs::signal_thread_sleeps(pid_);
  if (kill(pid_, SIGUSR1) != 0) {
    throw Failure(fmt::format("cannot signal process {}: {}", pid_, std::strerror(errno)));
  }
  asked_to_open_ = true;
  for (const auto deadline = Clock::now() + kOpeningTime; Clock::now() < deadline;) {
    std::this_thread::sleep_for(20ms);
    Interruptible::check();
    if (!is_alive(pid_)) throw Failure(fmt::format("process {} has ended", pid_));
    if (std::optional<Target> opened = find_inspector(pid_, other_sockets_)) {
      target_ = std::move(*opened);
      return;
    }
  }
  if (procfs::signal_thread_sleeps(pid_) == sleeps) {
    asked_to_open_ = false;
    throw Failure(fmt::format(
        "the program in Node {} has a SIGUSR1 handler of its own, which ran in place of the "
        "inspector: start it with --inspect, or under `borescope run`",
        pid_));
  }
  throw Failure(
      fmt::format("Node {} did not open its inspector: {}", pid_, why_it_is_blocked(pid_)));
}

bool NodeInspector::try_to_close(Clock::duration patience) {
  bool was_open = !target_.address.path.empty();
  for (const auto deadline = Clock::now() + patience; is_alive(pid_);) {
    try {
      if (const std::optional<Target> open = find_inspector(pid_, other_sockets_)) {
        was_open = true;
        Client client(*open);
        // It hangs up in place of an answer.
        client.sessions[0].call("Runtime.evaluate", {{"expression", "process._debugEnd()"}},
                                deadline - Clock::now());
      } else if (was_open) {
        return true;
      }
    } catch (const std::exception&) {
      // Only the port tells whether that worked.
    }
    if (Clock::now() >= deadline) return false;
    std::this_thread::sleep_for(was_open ? 10ms : 200ms);
  }
  return true;
}

void NodeInspector::close() {
  if (!std::exchange(asked_to_open_, false) || try_to_close(2s)) return;
  // Node will act on the signal, or on our request, only once its thread is free.
  const pid_t closer = fork();
  if (closer != 0) {
    tell_(closer > 0 ? fmt::format("process {} stays behind to close the inspector as soon as Node "
                                   "{} can answer",
                                   closer, pid_)
                     : fmt::format("the inspector of Node {} may be left open", pid_));
    return;
  }
  setsid();
  const int nowhere = ::open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
  try_to_close(std::chrono::years(1));
  _exit(0);
}

}  // namespace borescope::inspector
