#pragma once

// The inspector protocol. Everything here throws Failure.

#include <deque>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/inspector/socket.h"

namespace borescope::inspector {

using Json = nlohmann::json;

// Half a surrogate pair, which JavaScript allows in any string, becomes U+FFFD.
Json parse_message(std::string_view text);

struct Target {
  std::string type;  // Such as "node", "page" or "service_worker".
  std::string title;
  std::string url;
  Address address;
};

// The targets that run JavaScript behind an inspector's port.
std::vector<Target> list_targets(const Address& address);

class Client;

// A conversation with one thread.
class Session {
 public:
  static constexpr std::chrono::seconds kPatience{30};
  using Listener = std::function<void(const Json& parameters)>;

  Session(Client& client, std::string title, std::string id = {}, bool is_node_worker = false)
      : title(std::move(title)), client_(client), id_(std::move(id)), wrapped_(is_node_worker) {}

  // Returns a ticket for await().
  int post(const std::string& method, Json parameters = Json::object());
  // Nothing, if the answer has not come in time. It can then be awaited again.
  std::optional<Json> await(int ticket, Clock::duration patience);
  Json call(const std::string& method, Json parameters = Json::object(),
            Clock::duration patience = kPatience);
  // Handles events until `done`, and says whether that came in time.
  bool wait_until(const std::function<bool()>& done, Clock::duration patience);

  // Any thread that is idle or in JavaScript answers this at once.
  double heap_bytes();
  // Both return a RemoteObject, and throw Refusal if the script does. What they refer to is kept
  // until release_objects(). An argument is a RemoteObject too, or a plain value.
  Json evaluate(const std::string& expression, bool by_value = true);
  Json call_method(const Json& object, const std::string& method,
                   const std::vector<Json>& arguments = {}, bool by_value = true);
  Json object_with_heap_id(std::uint32_t id);
  void release_objects();

  bool has_ended() const { return ended_; }
  // For a thread that is known to have died, and will answer nothing.
  void end() { ended_ = true; }

  std::string title;
  std::map<std::string, Listener> listeners;  // By event.
  // For a Halt, from an owner that has had the debugger on: the Debugger.scriptParsed events, and
  // the Debugger.paused of a thread that it has stopped in the middle of a task.
  std::vector<Json> parsed_scripts;
  std::optional<Json> busy_pause;
  std::uint64_t busy_since = 0;  // At the latest, by the trace's clock.

 private:
  friend Client;

  Client& client_;
  std::string id_;
  bool wrapped_;
  bool ended_ = false;
  std::map<int, Json> answers_;
};

// A connection to a target, and through it to that target's workers.
class Client {
 public:
  explicit Client(const Target& target);
  Client(const Client&) = delete;
  ~Client();

  // Adds a session for each worker. Throws Refusal if the target's thread does not answer.
  void find_workers();

  std::deque<Session> sessions;  // The target's own is the first.

 private:
  friend Session;

  bool handle_next(Clock::time_point deadline);
  void handle(const std::string& session, const Json& message);

  WebSocket socket_;
  int last_ticket_ = 0;
  std::set<int> unanswered_;
  bool follows_node_workers_ = false;
};

}  // namespace borescope::inspector
