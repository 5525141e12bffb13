#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <fstream>
#include <ranges>

#include "core/base/file.h"
#include "fuzz/subjects/subject.h"

namespace borescope::fuzz {
namespace {

constexpr Seconds kLongestStart(60);
// V8 never frees the types that it has seen, so a shell is replaced now and then.
constexpr std::size_t kBytesForOneShell = 128 << 20;
constexpr double kBytesInOneTimeout = 1 << 20;

std::pair<Descriptor, Descriptor> make_pipe() {
  std::array<int, 2> ends = {-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace

Connection::Connection(const Subject& subject, const SharedBlockTable* blocks)
    : subject_(subject), blocks_(blocks), printed_(memfd_create("printed", MFD_CLOEXEC)) {}

Result<std::vector<std::string>> Connection::greet() {
  shell_.reset();
  unread_.clear();
  bytes_sent_ = 0;
  take_printed();
  auto [input, requests] = make_pipe();
  auto [replies, output] = make_pipe();
  requests_ = std::move(requests);
  replies_ = std::move(replies);
  Launch launch{.words = subject_.command_for(subject_.scratch + "/driver.js"),
                .input = input.number(),
                .output = output.number(),
                .errors = printed_.number()};
  Descriptor library;
  if (blocks_ != nullptr) {
    const std::string path = installed_folder("lib/borescope") + "/fuzz-breakpoints.so";
    library = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    launch.inherited = {blocks_->file().number(), library.number()};
    launch.environment = {fmt::format("{}={}", kBlockTableVariable, blocks_->file().path())};
    const char* others = std::getenv("LD_PRELOAD");
    if (!subject_.is_library) {
      launch.environment.push_back(
          fmt::format("LD_PRELOAD={} {}", others != nullptr ? others : "", library.path()));
    }
  }
  auto process = Process::start(launch);
  if (!process) return std::unexpected(process.error());
  shell_.emplace(std::move(*process));
  output = Descriptor();
  const std::string greeting = receive(after(kLongestStart)).value_or("");
  reads_lines_ = greeting.starts_with("lines");
  return std::views::split(greeting, '\t') | std::ranges::to<std::vector<std::string>>();
}

void Connection::send(std::string_view module, bool wants_reason) {
  std::string request(1, wants_reason ? 'e' : 'v');
  if (reads_lines_) {
    for (const unsigned char byte : module) {
      request += static_cast<char>('a' + (byte >> 4));
      request += static_cast<char>('a' + (byte & 15));
    }
    request += '\n';
  } else {
    for (const int shift : {0, 8, 16, 24}) request += static_cast<char>(module.size() >> shift);
    request += module;
  }
  bytes_sent_ += module.size();
  for (std::string_view left = request; !left.empty();) {
    const ssize_t count = write(requests_.number(), left.data(), left.size());
    if (count < 0 && errno != EINTR) return;
    left.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

// An engine's flags may make it print lines of its own.
std::optional<std::string> Connection::receive(Clock::time_point deadline) {
  while (true) {
    for (std::size_t end = 0; (end = unread_.find('\n')) != std::string::npos;) {
      const std::string line = unread_.substr(0, end);
      unread_.erase(0, end + 1);
      if (line.starts_with('@')) return line.substr(1);
    }
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (left.count() <= 0) return std::nullopt;
    pollfd waited{replies_.number(), POLLIN};
    if (poll(&waited, 1, static_cast<int>(left.count())) <= 0) continue;
    std::array<char, 4096> chunk;
    const ssize_t count = read(replies_.number(), chunk.data(), chunk.size());
    if (count <= 0) return std::nullopt;
    unread_.append(chunk.data(), count);
  }
}

std::string Connection::take_printed() {
  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(0, pread(printed_.number(), text.data(), text.size(), 0)));
  if (ftruncate(printed_.number(), 0) == 0) lseek(printed_.number(), 0, SEEK_SET);
  text.erase(text.find_last_not_of(" \r\n") + 1);
  return text;
}

Answer Connection::ending(std::optional<int> status) {
  if (!status) {
    return {Answer::Kind::kHung, fmt::format("no answer in {} s", subject_.timeout.count())};
  }
  const std::string printed = take_printed();
  return {Answer::Kind::kCrashed,
          describe_status(*status) + (printed.empty() ? "" : "\n" + printed)};
}

Result<Answer> Connection::ask_command(std::string_view module, Clock::time_point deadline) {
  const std::string path = fmt::format("{}/{}.wasm", subject_.scratch, getpid());
  // Some file systems flush a file that is truncated and written again.
  unlink(path.c_str());
  if (!(std::ofstream(path, std::ios::binary) << module << std::flush)) {
    return system_failure("cannot write " + path);
  }
  take_printed();
  auto process = Process::start({.words = subject_.command_for(path),
                                 .output = printed_.number(),
                                 .errors = printed_.number()});
  if (!process) return std::unexpected(process.error());
  const std::optional<int> status = process->wait(deadline);
  // A script passes a signal on as 128+N, and a Rust program that panics exits with 101.
  if (!status || WIFSIGNALED(*status) || WEXITSTATUS(*status) == 101 ||
      (WEXITSTATUS(*status) > 128 && WEXITSTATUS(*status) < 160)) {
    return ending(status);
  }
  if (*status == 0) return Answer();
  std::string message = take_printed();
  for (std::size_t at = 0; (at = message.find(path)) != std::string::npos;) {
    message.replace(at, path.size(), "module.wasm");
  }
  return Answer{Answer::Kind::kInvalid, message.substr(0, message.find('\n'))};
}

Result<Answer> Connection::ask(std::string_view module, bool wants_reason) {
  const Seconds allowed = subject_.timeout * (1 + module.size() / kBytesInOneTimeout);
  if (!subject_.is_shell) return ask_command(module, after(allowed));
  if (!shell_ || bytes_sent_ > kBytesForOneShell) {
    const auto facts = greet();
    if (!facts) return std::unexpected(facts.error());
    if (facts->empty()) return failure(subject_.name + " no longer starts: " + take_printed());
  }
  send(module, wants_reason);
  const Clock::time_point deadline = after(allowed);
  if (const std::optional<std::string> reply = receive(deadline); reply && !reply->empty()) {
    return *reply == "1" ? Answer() : Answer{Answer::Kind::kInvalid, reply->substr(1)};
  }
  const Answer answer = ending(shell_->wait(deadline));
  shell_.reset();
  return answer;
}

}  // namespace borescope::fuzz
