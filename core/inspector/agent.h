#pragma once

#include "core/inspector/client.h"
#include "core/inspector/scopes.h"

namespace borescope::inspector {

// js/agent.js, running in a thread: what only the host's own objects can tell.
class Agent {
 public:
  // The thread should be halted, and its heap's snapshot taken.
  explicit Agent(Session& session);

  // The fields of rows of `objects`, from `relation` on, with text in place of interned strings.
  // Empty if it is nothing known. `event` is what the promise listens for there, and `sources` are
  // the streams that feed it, the nearest first. Each object costs a walk over the heap.
  Json describe(const Object& holder, const std::string& event,
                const std::vector<const Object*>& sources);
  // Likewise, for a client's socket. Empty if no answer can come over it.
  Json describe_connection(const Object& socket);

  bool is_node = false;
  std::uint32_t pid = 0;
  std::string folder;
  std::vector<Scope> requests;

 private:
  // Calls a method of the agent with `arguments`, and then `objects`.
  Json rows_from(const std::string& method, std::vector<Json> arguments,
                 const std::vector<const Object*>& objects);
  void read_requests(const Json& listed);

  Session& session_;
  Json agent_;
};

}  // namespace borescope::inspector
