#pragma once

// HTTP and WebSocket, as a client. Everything here throws Failure.

#include <chrono>
#include <memory>
#include <optional>
#include <string>

namespace borescope::inspector {

using Clock = std::chrono::steady_clock;

struct Address {
  // Takes "HOST:PORT", or an http:// or ws:// URL.
  static Address parse(std::string_view text);

  std::string authority() const;
  std::string websocket_url() const { return "ws://" + authority() + path; }

  std::string host;
  std::string port;
  std::string path;  // Empty unless it names one target.
};

std::string http_get(const Address& address);

class WebSocket {
 public:
  explicit WebSocket(const Address& address);
  ~WebSocket();

  void send(const std::string& text);
  // Nothing, if no whole message has come by `deadline`.
  std::optional<std::string> receive(Clock::time_point deadline);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace borescope::inspector
