#include "core/replay/standalone/wasi/first_log.h"

namespace borescope::replay::wasi {
namespace {

constexpr std::uint64_t kClockCount = 4;
constexpr std::uint64_t kMostSubscriptions = 1024;
constexpr std::uint64_t kSubscriptionBytes = 48;

constexpr std::string_view kUnchanged[] = {"args_get",       "args_sizes_get",
                                           "environ_get",    "environ_sizes_get",
                                           "clock_res_get",  "sched_yield",
                                           "proc_exit",      "fd_sync",
                                           "fd_seek",        "fd_tell",
                                           "fd_fdstat_get",  "fd_filestat_get",
                                           "fd_prestat_get", "fd_prestat_dir_name"};
constexpr std::string_view kIgnored[] = {"fd_close", "fd_fdstat_set_flags"};
constexpr std::string_view kLogged[] = {"clock_time_get", "poll_oneoff", "random_get", "fd_read",
                                        "fd_write"};

template <typename Next>
Errno repeat_transfer(bool reads, Call& call, Next next) {
  if (reads ? call[0] != 0 : call[0] != 1 && call[0] != 2) return Errno::kBadDescriptor;
  const auto [vectors, size] = call.io_vectors();
  if (call.has_fault()) return Errno::kFault;
  if (!reads && size > UINT32_MAX) return Errno::kInvalid;
  const std::string_view logged = next();
  if (!reads) return logged.empty() ? call.put_u32(call[3], size) : Errno::kInputOutput;
  call.put_u32(call[3], logged.size());
  return call.scatter(vectors, logged);
}

template <typename Next>
Errno repeat(std::string_view name, Call& call, Next next) {
  if (name == "random_get") return call.put(call[0], next());
  if (name == "clock_time_get")
    return call[0] < kClockCount ? call.put(call[2], next()) : Errno::kInvalid;
  if (name != "poll_oneoff") return repeat_transfer(name == "fd_read", call, next);
  if (call[2] == 0 || call[2] > kMostSubscriptions) return Errno::kInvalid;
  call.view(call[0], call[2] * kSubscriptionBytes);
  if (call.has_fault()) return Errno::kFault;
  call.put(call[1], next());
  return call.put_u32(call[3], 1);
}

}  // namespace

bool was_answered_in_first_log(const Definition& definition) {
  return std::ranges::contains(kUnchanged, definition.name) ||
         std::ranges::contains(kIgnored, definition.name) ||
         std::ranges::contains(kLogged, definition.name);
}

std::optional<Errno> answer_from_first_log(const Definition& definition, Call& call,
                                           Process& process, OutsideWorld& log) {
  if (std::ranges::contains(kUnchanged, definition.name)) return definition.run(call, process);
  if (std::ranges::contains(kIgnored, definition.name)) {
    return process.find(call[0]) ? Errno::kSuccess : Errno::kBadDescriptor;
  }
  bool has_ended = false;
  const Errno result = repeat(definition.name, call, [&] {
    const std::optional<std::string_view> logged = log.ask({});
    has_ended = !logged;
    return logged.value_or("");
  });
  return has_ended ? std::nullopt : std::optional(result);
}

}  // namespace borescope::replay::wasi
