// Arguments, clocks, random bytes, and waiting.

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/random.h>

#include <cerrno>
#include <ctime>

#include "core/replay/standalone/wasi/process.h"

namespace borescope::replay::wasi {
namespace {

constexpr std::uint64_t kNanosecondsPerSecond = 1'000'000'000;
constexpr clockid_t kClocks[] = {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID,
                                 CLOCK_THREAD_CPUTIME_ID};

std::uint64_t read_clock(std::uint64_t clock) {
  timespec now{};
  clock_gettime(kClocks[clock], &now);
  return now.tv_sec * kNanosecondsPerSecond + now.tv_nsec;
}

template <auto kList>
Errno get_list_sizes(Call& call, Process& process) {
  std::uint32_t size = 0;
  for (const std::string& item : process.*kList) size += item.size() + 1;
  call.put_u32(call[0], (process.*kList).size());
  return call.put_u32(call[1], size);
}

template <auto kList>
Errno get_list(Call& call, Process& process) {
  std::uint64_t pointer = call[0];
  std::uint64_t text = call[1];
  for (const std::string& item : process.*kList) {
    call.put_u32(pointer, text);
    call.put(text, {item.c_str(), item.size() + 1});
    pointer += sizeof(std::uint32_t);
    text += item.size() + 1;
  }
  return Errno::kSuccess;
}

Errno get_resolution(Call& call, Process&) {
  return call[0] < std::size(kClocks) ? call.put_u64(call[1], 1) : Errno::kInvalid;
}

Errno get_time(Call& call, Process&) {
  return call[0] < std::size(kClocks) ? call.put_u64(call[2], read_clock(call[0]))
                                      : Errno::kInvalid;
}

Errno get_random_bytes(Call& call, Process&) {
  std::string bytes(call.view(call[0], call[1]).size(), '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    done += std::max<ssize_t>(getrandom(&bytes[done], bytes.size() - done, 0), 0);
  }
  return call.put(call[0], bytes);
}

// The layouts of the specification.
struct Subscription {
  enum Kind : std::uint8_t { kClock, kRead, kWrite };

  std::uint64_t user_data;
  Kind kind;
  alignas(8) std::uint32_t subject;  // A clock or a descriptor.
  std::uint64_t timeout;
  std::uint64_t precision;
  std::uint16_t is_absolute;
};

struct Event {
  std::uint64_t user_data;
  Errno error;
  Subscription::Kind kind;
  std::uint8_t padding[5];
  std::uint64_t bytes_ready;
  std::uint64_t has_hung_up;
};

// One call of poll_oneoff: each subscription is due after a delay, or when its file is ready.
class Poll {
 public:
  Errno add(const Subscription& wait, Process& process) {
    pollfd& file = files_.emplace_back(pollfd{.fd = -1});
    std::uint64_t& delay = delays_.emplace_back(0);
    if (wait.kind == Subscription::kClock) {
      if (wait.subject >= std::size(kClocks)) return Errno::kInvalid;
      const std::uint64_t now = (wait.is_absolute & 1) != 0 ? read_clock(wait.subject) : 0;
      delay = wait.timeout - std::min(now, wait.timeout);
      return Errno::kSuccess;
    }
    if (wait.kind > Subscription::kWrite) return Errno::kInvalid;
    const Descriptor* descriptor = process.find(wait.subject);
    const bool reads = wait.kind == Subscription::kRead;
    if (!descriptor || !(reads ? descriptor->can_read : descriptor->can_write)) {
      return Errno::kBadDescriptor;
    }
    file = {.fd = descriptor->file.number(),
            .events = static_cast<short>(reads ? POLLIN : POLLOUT)};
    if (descriptor->file) delay = UINT64_MAX;
    return Errno::kSuccess;
  }

  Errno wait() {
    const std::uint64_t longest = std::ranges::min(delays_);
    const timespec patience = {static_cast<time_t>(longest / kNanosecondsPerSecond),
                               static_cast<long>(longest % kNanosecondsPerSecond)};
    const std::uint64_t start = read_clock(1);
    int ready = 0;
    // Ctrl-C at the debugger's prompt cuts a sleep short.
    while ((ready = ppoll(files_.data(), files_.size(), &patience, nullptr)) < 0) {
      if (errno != EINTR) return from_errno();
      if (longest != UINT64_MAX) break;
    }
    waited_ = std::max(read_clock(1) - start, ready > 0 ? 0 : longest);
    return Errno::kSuccess;
  }

  std::optional<Event> event_of(const Subscription& wait, std::size_t index) const {
    const pollfd& file = files_[index];
    if (file.revents == 0 && delays_[index] > waited_) return std::nullopt;
    int bytes = wait.kind == Subscription::kWrite ? 1 : 0;
    if ((file.revents & POLLIN) != 0) ioctl(file.fd, FIONREAD, &bytes);
    return Event{.user_data = wait.user_data,
                 .kind = wait.kind,
                 .bytes_ready = static_cast<std::uint64_t>(std::max(bytes, 0)),
                 .has_hung_up = (file.revents & (POLLHUP | POLLERR)) != 0};
  }

 private:
  std::vector<pollfd> files_;
  std::vector<std::uint64_t> delays_;
  std::uint64_t waited_ = 0;
};

Errno poll_once(Call& call, Process& process) {
  const auto waits = call.array<Subscription>(call[0], call[2]);
  if (waits.empty()) return Errno::kInvalid;
  Poll poll;
  for (const Subscription& wait : waits) {
    if (const Errno error = poll.add(wait, process); error != Errno::kSuccess) return error;
  }
  if (const Errno error = poll.wait(); error != Errno::kSuccess) return error;
  std::string events;
  for (std::size_t index = 0; index < waits.size(); ++index) {
    if (const auto event = poll.event_of(waits[index], index)) events += bytes_of(*event);
  }
  call.put(call[1], events);
  return call.put_u32(call[3], events.size() / sizeof(Event));
}

constexpr Definition kCalls[] = {
    {"args_get", "ii", get_list<&Process::command_line>},
    {"args_sizes_get", "ii", get_list_sizes<&Process::command_line>},
    {"environ_get", "ii", get_list<&Process::environment>},
    {"environ_sizes_get", "ii", get_list_sizes<&Process::environment>},
    {"clock_res_get", "ii", get_resolution},
    {"clock_time_get", "ili", get_time},
    {"poll_oneoff", "iiii", poll_once},
    {"sched_yield", "", [](Call&, Process&) { return Errno::kSuccess; }},
    {"random_get", "ii", get_random_bytes},
    {"proc_raise", "i", [](Call&, Process&) { return Errno::kNotSupported; }},
    {"proc_exit", "i", nullptr},
};

}  // namespace

std::span<const Definition> process_calls() {
  return kCalls;
}

}  // namespace borescope::replay::wasi
