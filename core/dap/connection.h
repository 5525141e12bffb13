#pragma once

#include <mutex>

#include "core/dap/arguments.h"

namespace borescope::dap {

struct Request {
  std::int64_t number = 0;
  std::string command;
  Arguments arguments;
};

// The protocol's messages on two file descriptors. Any thread may send.
class Connection {
 public:
  Connection(int input, int output) : input_(input), output_(output) {}

  int input() const { return input_; }
  // Reads once, which waits if nothing has arrived. False at the end of the input.
  bool receive();
  // The next request that has arrived whole. After an error, no later message can be found.
  Result<std::optional<Request>> take_request();

  void respond(const Request& request, Json body = {});
  // The editor shows the message to the user only if `is_shown`.
  void refuse(const Request& request, const std::string& message, bool is_shown = false);
  void send_event(const char* name, Json body = {});
  // To the debug console. `category` is "console", "important", "stdout" or "stderr".
  void print(const std::string& text, const char* category = "console");

 private:
  void send(Json message, Json body);

  int input_;
  int output_;
  std::string received_;
  std::mutex sending_;
  std::int64_t sent_count_ = 0;
};

}  // namespace borescope::dap
