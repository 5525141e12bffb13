#include "core/inspector/client.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/inspector/failure.h"

namespace borescope::inspector {
namespace {

constexpr const char* kObjectGroup = "borescope";
constexpr std::string_view kScriptTargets[] = {"node",    "deno",           "page",
                                               "webview", "shared_worker",  "service_worker",
                                               "iframe",  "background_page"};

// 'h' where the escape of a high surrogate begins, and 'l' for a low one.
char surrogate_at(std::string_view text, std::size_t at) {
  if (at + 6 > text.size() || text.substr(at, 2) != "\\u" || (text[at + 2] | 0x20) != 'd') return 0;
  const char digit = static_cast<char>(text[at + 3] | 0x20);
  return digit >= 'c' ? 'l' : digit >= '8' ? 'h' : 0;
}

Json value_of(Json answer) {
  if (!answer.contains("exceptionDetails")) return std::move(answer.at("result"));
  throw Refusal(answer.value("/result/description"_json_pointer, "a script threw"));
}

}  // namespace

Json parse_message(std::string_view text) {
  Json message = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!message.is_discarded()) return message;
  std::string mended(text);
  for (std::size_t at = 0; (at = mended.find('\\', at)) != mended.npos; at += 2) {
    if (surrogate_at(mended, at) == 'h' && surrogate_at(mended, at + 6) == 'l') {
      at += 6;
    } else if (surrogate_at(mended, at) != 0) {
      mended.replace(at + 2, 4, "fffd");
    }
  }
  return Json::parse(mended, nullptr, /*allow_exceptions=*/false);
}

std::vector<Target> list_targets(const Address& address) {
  const Json list = parse_message(http_get({address.host, address.port, "/json/list"}));
  if (!list.is_array() || !std::ranges::all_of(list, &Json::is_object)) {
    throw Failure(address.authority() + " is not an inspector: it lists no targets");
  }
  std::vector<Target> targets;
  for (const Json& entry : list) {
    const std::string url = entry.value("webSocketDebuggerUrl", "");
    const std::size_t path = url.find('/', sizeof "ws://");
    if (path == url.npos || !std::ranges::contains(kScriptTargets, entry.value("type", ""))) {
      continue;
    }
    // Behind a forwarded port, the address that it knows for itself is not ours.
    targets.push_back({entry.at("type"), entry.value("title", ""), entry.value("url", ""),
                       Address{address.host, address.port, url.substr(path)}});
  }
  return targets;
}

int Session::post(const std::string& method, Json parameters) {
  const int ticket = ++client_.last_ticket_;
  client_.unanswered_.insert(ticket);
  Json message = {{"id", ticket}, {"method", method}, {"params", std::move(parameters)}};
  if (wrapped_) {
    client_.sessions[0].post("NodeWorker.sendMessageToWorker",
                             {{"sessionId", id_}, {"message", message.dump()}});
    return ticket;
  }
  if (!id_.empty()) message["sessionId"] = id_;
  client_.socket_.send(message.dump());
  return ticket;
}

bool Session::wait_until(const std::function<bool()>& done, Clock::duration patience) {
  for (const Clock::time_point deadline = Clock::now() + patience; !done();) {
    if (ended_) throw Refusal("it has ended");
    if (!client_.handle_next(deadline)) return false;
  }
  return true;
}

std::optional<Json> Session::await(int ticket, Clock::duration patience) {
  if (!wait_until([&] { return answers_.contains(ticket); }, patience)) return {};
  Json answer = std::move(answers_.extract(ticket).mapped());
  if (answer.contains("error")) throw Refusal(answer["error"].value("message", "refused"));
  return std::move(answer["result"]);
}

Json Session::call(const std::string& method, Json parameters, Clock::duration patience) {
  std::optional<Json> answer = await(post(method, std::move(parameters)), patience);
  if (!answer) throw Refusal("it did not answer " + method);
  return std::move(*answer);
}

double Session::heap_bytes() {
  const std::optional<Json> usage = await(post("Runtime.getHeapUsage"), std::chrono::seconds(5));
  if (!usage) throw Refusal("its thread is blocked in a synchronous call, and does not answer");
  return usage->at("usedSize");
}

Json Session::evaluate(const std::string& expression, bool by_value) {
  return value_of(call("Runtime.evaluate", {{"expression", expression},
                                            {"returnByValue", by_value},
                                            {"objectGroup", kObjectGroup},
                                            {"silent", true}}));
}

Json Session::call_method(const Json& object, const std::string& method,
                          const std::vector<Json>& arguments, bool by_value) {
  Json references = Json::array();
  for (const Json& each : arguments) {
    references.push_back(each.is_object() ? Json{{"objectId", each.at("objectId")}}
                                          : Json{{"value", each}});
  }
  return value_of(call("Runtime.callFunctionOn",
                       {{"objectId", object.at("objectId")},
                        {"functionDeclaration",
                         fmt::format("function () {{ return this.{}(...arguments); }}", method)},
                        {"arguments", references},
                        {"returnByValue", by_value},
                        {"silent", true}}));
}

Json Session::object_with_heap_id(std::uint32_t id) {
  return value_of(call("HeapProfiler.getObjectByHeapObjectId",
                       {{"objectId", std::to_string(id)}, {"objectGroup", kObjectGroup}}));
}

void Session::release_objects() {
  post("Runtime.releaseObjectGroup", {{"objectGroup", kObjectGroup}});
}

Client::Client(const Target& target) : socket_(target.address) {
  sessions.emplace_back(*this, target.title.empty() ? target.address.authority() : target.title);
}

// Node crashes if it writes to a connection just as that closes, so it is left with nothing to say.
Client::~Client() {
  constexpr std::chrono::seconds kParting{3};
  const auto is_quiet = [&] { return unanswered_.empty(); };
  try {
    for (Session& session : sessions) session.listeners.clear();
    sessions[0].wait_until(is_quiet, kParting);
    if (follows_node_workers_) sessions[0].await(sessions[0].post("NodeWorker.disable"), kParting);
  } catch (...) {
    // It has hung up first.
  }
}

void Client::find_workers() {
  Session& own = sessions[0];
  own.heap_bytes();
  own.listeners["NodeWorker.attachedToWorker"] = [this](const Json& event) {
    sessions.emplace_back(*this, event.at("workerInfo").value("title", ""), event.at("sessionId"),
                          /*is_node_worker=*/true);
  };
  own.listeners["Target.attachedToTarget"] = [this](const Json& event) {
    const Json& target = event.at("targetInfo");
    if (target.at("type") != "worker") return;
    sessions.emplace_back(*this, target.value("url", ""), event.at("sessionId"));
  };
  // Each host knows one of the two ways, and announces its workers before it answers.
  try {
    own.call("NodeWorker.enable", {{"waitForDebuggerOnStart", false}});
    follows_node_workers_ = true;
  } catch (const Refusal&) {
    try {
      own.call("Target.setAutoAttach",
               {{"autoAttach", true}, {"waitForDebuggerOnStart", false}, {"flatten", true}});
    } catch (const Refusal&) {
      // A bare V8 has no workers.
    }
  }
  own.listeners.clear();
}

bool Client::handle_next(Clock::time_point deadline) {
  const std::optional<std::string> text = socket_.receive(deadline);
  if (!text) return false;
  const Json message = parse_message(*text);
  if (!message.is_object()) throw Failure("the inspector sent something that is not JSON");
  handle(message.value("sessionId", ""), message);
  return true;
}

void Client::handle(const std::string& id, const Json& message) {
  const auto session = std::ranges::find(sessions, id, &Session::id_);
  if (session == sessions.end()) return;
  if (message.contains("id")) {
    unanswered_.erase(message.at("id").get<int>());
    session->answers_[message.at("id")] = message;
    return;
  }
  const std::string event = message.value("method", "");
  if (event == "NodeWorker.receivedMessageFromWorker") {
    const Json& wrapper = message.at("params");
    handle(wrapper.at("sessionId"), parse_message(wrapper.at("message").get<std::string>()));
  } else if (event == "NodeWorker.detachedFromWorker" || event == "Target.detachedFromTarget") {
    const std::string ended = message.at("params").at("sessionId");
    for (Session& each : sessions) each.ended_ |= each.id_ == ended;
  } else if (const auto found = session->listeners.find(event); found != session->listeners.end()) {
    found->second(message.at("params"));
  }
}

}  // namespace borescope::inspector
