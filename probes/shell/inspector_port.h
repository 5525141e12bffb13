#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace borescope::shell {

// The port of an inspector with one target, on loopback. It has a thread of its own, on which it
// calls `Events`, and serves one client at a time.
class InspectorPort {
 public:
  struct Events {
    std::function<void(std::string)> on_message;
    std::function<void()> on_hang_up;
  };

  // Zero lets the system choose the port. Throws if it cannot listen.
  InspectorPort(std::uint16_t port, const std::string& title, Events events);
  ~InspectorPort();

  std::string url() const;
  void send(std::string message);

 private:
  class Server;
  std::unique_ptr<Server> server_;
};

}  // namespace borescope::shell
