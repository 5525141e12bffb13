#pragma once

#include <sys/types.h>

#include <functional>

#include "core/inspector/client.h"

namespace borescope::inspector {

// The inspector of a Node on this machine, open for as long as this lives. One that was open
// already stays so. Throws Failure, with the cause, if the process cannot be asked.
class NodeInspector {
 public:
  using Tell = std::function<void(const std::string&)>;

  NodeInspector(pid_t pid, Tell tell);
  NodeInspector(const NodeInspector&) = delete;
  ~NodeInspector();

  const Target& target() const { return target_; }

 private:
  void open();
  void close();
  bool try_to_close(Clock::duration patience);

  pid_t pid_;
  Tell tell_;
  Target target_;
  bool asked_to_open_ = false;
  std::vector<std::uint64_t> other_sockets_;
};

}  // namespace borescope::inspector
