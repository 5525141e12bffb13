#pragma once

#include "core/inspector/attach.h"
#include "core/inspector/client.h"

namespace borescope::inspector {

struct ThreadId {
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;

  auto operator<=>(const ThreadId&) const = default;
};

// Reads one thread's heap, and writes its facts. Throws Failure.
class Observer {
 public:
  // `process` is for one on this machine, whose memory can be checked.
  Observer(Session& session, const Options& options, std::optional<pid_t> process = {})
      : session_(session), options_(options), process_(process) {}

  // Notes which objects there are, so that record() can tell those that have not moved.
  void glance();
  // `ordinal` is zero for the target's own thread. `known` is for one that cannot tell its own ids.
  // Returns the process's working directory.
  std::string record(trace::Spool& spool, std::size_t ordinal, std::optional<ThreadId> known = {});

  const std::string& title() const { return session_.title; }

 private:
  std::uint64_t check_size();
  void check_memory(std::uint64_t heap_bytes);

  Session& session_;
  const Options& options_;
  std::optional<pid_t> process_;
  std::uint64_t glanced_at_ = 0;
  std::vector<std::uint32_t> earlier_;  // The ids of the objects that were there then.
};

}  // namespace borescope::inspector
