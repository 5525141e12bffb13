#pragma once

#include <sys/types.h>

#include <set>
#include <string>
#include <vector>

namespace borescope::cli {

// Finds the Nodes that cannot say for themselves that they run untraced: those whose environment
// was emptied where the shim could not follow, as by a statically linked launcher.
class Strays {
 public:
  // Among `pid` and its descendants. One counts when two looks in a row have seen it, since a
  // process has no environment for a moment while it starts.
  void look(pid_t pid);
  std::vector<std::string> limits() const;

 private:
  std::set<pid_t> suspects_;
  std::set<std::string> commands_;
};

}  // namespace borescope::cli
