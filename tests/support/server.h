#pragma once

// A server of tests/suites/programs, and a client for it that is cheap enough to load it.

#include <arpa/inet.h>
#include <unistd.h>

#include <csignal>
#include <sstream>

#include "tests/support/traced.h"

namespace borescope::testing {

class Connection {
 public:
  explicit Connection(std::uint16_t port)
      : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      throw std::runtime_error("the server does not listen");
    }
  }
  Connection(const Connection&) = delete;
  ~Connection() { close(socket_); }

  void ask(const std::string& path, int times = 1) const {
    std::string requests;
    while (times-- > 0) requests += "GET " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n";
    if (send(socket_, requests.data(), requests.size(), MSG_NOSIGNAL) < 0) {
      throw std::runtime_error("the server hung up");
    }
  }

  // Each answer has one closing brace, at its end.
  void await_answers(long count = 1) const {
    for (char buffer[1 << 14]; count > 0;) {
      const ssize_t size = read(socket_, buffer, sizeof buffer);
      if (size <= 0) throw std::runtime_error("the server hung up");
      count -= std::count(buffer, buffer + size, '}');
    }
  }

 private:
  int socket_;
};

class Server {
 public:
  // `launcher` ends in the word that runs Node.
  Server(Words launcher, const std::string& framework, int heap_megabytes = 0) {
    launcher.append_range(Words{source_path("tests/suites/programs/server.mjs"), framework,
                                scratch.path("address"), std::to_string(heap_megabytes)});
    finished_ = std::async(std::launch::async,
                           [=, this] { return run(launcher, {.folder = scratch.folder()}); });
    std::istringstream(await_line(scratch.path("address"))) >> pid >> port;
  }
  ~Server() { kill(pid, SIGUSR2); }

  Scratch scratch;
  int pid = 0;
  std::uint16_t port = 0;

 private:
  std::future<Outcome> finished_;
};

}  // namespace borescope::testing
