#include "core/browser/threads.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/browser/timeline.h"
#include "core/inspector/failure.h"
#include "core/record/clock.h"
#include "core/record/wasm_log_limit.h"

extern const char kPageRecorderScript[];
extern const char kPreludeScript[];

namespace borescope::browser {
namespace {

using inspector::Clock;
using inspector::Json;
using inspector::Refusal;
using inspector::Session;
using namespace std::chrono_literals;

constexpr const char* kBinding = "borescopeSend";
constexpr std::size_t kMostLinesKept = 100'000;
constexpr auto kTimeToBeIdle = 2s;
constexpr auto kTimeToPause = 5s;

// The zero of the trace's clock, in milliseconds since 1970.
double clock_offset() {
  const std::chrono::nanoseconds since = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<double>(since.count() - static_cast<std::int64_t>(record::now())) / 1e6;
}

}  // namespace

Threads::Threads(inspector::Client& client, bool records_wasm, bool page_ends_run)
    : client_(client),
      browser_(client.sessions[0]),
      records_wasm_(records_wasm),
      page_ends_run_(page_ends_run) {
  browser_.listeners["Target.targetCrashed"] = [this](const Json& event) {
    for (Thread& thread : all) {
      if (thread.target != event.value("targetId", "")) continue;
      thread.session.end();
      crashed.push_back(thread.url);
      // The code is a status of waitpid(), whose low bits are the signal.
      if (&thread == page_) page_crash_status = 128 + (event.value("errorCode", 0) & 0x7f);
    }
  };
  browser_.listeners["Target.targetInfoChanged"] = [this](const Json& event) {
    const Json& target = event.at("targetInfo");
    for (Thread& thread : all) {
      if (thread.target == target.value("targetId", "")) thread.url = target.value("url", "");
    }
  };
  browser_.post("Target.setDiscoverTargets", {{"discover", true}});
  follow_children(browser_, {"page", "service_worker", "shared_worker"});
  if (!browser_.wait_until([&] { return page_ != nullptr; }, Session::kPatience)) {
    throw inspector::Failure("the browser opened no page");
  }
  page_->session.call("Runtime.getIsolateId");
}

void Threads::follow_children(Session& parent, const std::vector<std::string>& types) {
  Json filter = Json::array();
  for (const std::string& type : types) filter.push_back({{"type", type}});
  parent.listeners["Target.attachedToTarget"] = [this](const Json& event) { attach(event); };
  parent.post("Target.setAutoAttach", {{"autoAttach", true},
                                       {"waitForDebuggerOnStart", true},
                                       {"flatten", true},
                                       {"filter", filter}});
}

std::string Threads::prelude_for(const Thread& thread) const {
  const Json settings = {{"mark", Timeline::mark(thread.number)},
                         {"endsRun", page_ends_run_ && &thread == page_},
                         {"limitBytes", record::wasm_log_limit_bytes()},
                         {"clockOffset", clock_offset()}};
  return fmt::format("{}({}, {})\n//# sourceURL=borescope:recorder", kPreludeScript,
                     settings.dump(), records_wasm_ ? kPageRecorderScript : "undefined");
}

// Nothing is awaited, since a thread may not answer until it has been let go.
void Threads::attach(const Json& event) {
  const Json& target = event.at("targetInfo");
  const std::string url = target.value("url", "");
  Session& session = client_.sessions.emplace_back(client_, url, event.at("sessionId"));
  Thread& thread =
      all.emplace_back(session, all.size(), target.at("type"), target.at("targetId"), url);
  if (page_ == nullptr && thread.type == "page") page_ = &thread;
  listen(thread);
  session.post("Runtime.addBinding", {{"name", kBinding}});
  session.post("Runtime.enable");
  session.post("Log.enable");
  if (records_wasm_) session.post("Debugger.enable");
  if (thread.type.ends_with("worker")) {
    session.post("Runtime.evaluate", {{"expression", prelude_for(thread)}});
  } else {
    session.post("Page.enable");
    session.post("Page.addScriptToEvaluateOnNewDocument",
                 {{"source", prelude_for(thread)}, {"runImmediately", true}});
  }
  follow_children(session, {"iframe", "worker"});
  session.post("Runtime.runIfWaitingForDebugger");
}

void Threads::listen(Thread& thread) {
  auto& listeners = thread.session.listeners;
  listeners["Runtime.bindingCalled"] = [&](const Json& event) { take_message(thread, event); };
  listeners["Runtime.consoleAPICalled"] = [&](const Json& event) {
    say(thread, ConsoleLine::of_call(event));
  };
  listeners["Runtime.exceptionThrown"] = [&](const Json& event) {
    say(thread, ConsoleLine::of_exception(event));
  };
  listeners["Log.entryAdded"] = [&](const Json& event) {
    // A worker's own lines are sent to its page as well.
    const Json& entry = event.at("entry");
    if (entry.value("level", "") == "error" && entry.value("source", "") != "worker") {
      say(thread, ConsoleLine::of_entry(event));
    }
  };
  listeners["Runtime.executionContextCreated"] = [&](const Json& event) {
    if (event.value("/context/auxData/isDefault"_json_pointer, true))
      thread.contexts.insert(event.at("context").value("id", 0));
  };
  listeners["Runtime.executionContextDestroyed"] = [&](const Json& event) {
    thread.contexts.erase(event.value("executionContextId", 0));
  };
  listeners["Runtime.executionContextsCleared"] = [&](const Json&) {
    thread.contexts.clear();
    thread.session.parsed_scripts.clear();
  };
  listeners["Debugger.scriptParsed"] = [&](const Json& event) {
    if (event.value("scriptLanguage", "") == "WebAssembly") {
      thread.last_module = event.at("scriptId");
    } else {
      thread.session.parsed_scripts.push_back(event);
    }
  };
  listeners["Debugger.paused"] = [&](const Json& event) { pauses_.emplace_back(&thread, event); };
}

void Threads::say(const Thread& thread, ConsoleLine line) {
  line.print();
  if (said.size() == kMostLinesKept) said.pop_front();
  said.emplace_back(thread.number, record::now(), std::move(line));
}

void Threads::take_message(Thread& thread, const Json& event) {
  if (event.at("name") != kBinding) return;
  const std::string_view message = event.at("payload").get_ref<const std::string&>();
  const std::string_view kind = message.substr(0, message.find(' '));
  const std::string_view text = message.substr(std::min(kind.size() + 1, message.size()));
  if (kind == "close") is_page_closing = true;
  if (kind == "ask") thread.question = text;
  recorder.take({thread.number, event.at("executionContextId")}, kind, text);
}

// The page's own `debugger` statements are passed over.
void Threads::answer(Thread& thread, const Json& pause) {
  const bool is_asking = !thread.question.empty() &&
                         pause.value("/callFrames/0/functionName"_json_pointer, "") == "ask";
  if (thread.is_being_stopped && !is_asking) {
    thread.session.busy_pause = pause;
    return;
  }
  try {
    if (is_asking) {
      recorder.answer(thread.session, pause.at("callFrames").at(0),
                      std::exchange(thread.question, ""), thread.last_module);
    }
  } catch (const Refusal&) {
    // It has ended meanwhile, or else it runs the module untouched and says so.
  }
  thread.session.post("Debugger.resume");
}

void Threads::serve(Clock::duration time) {
  browser_.wait_until([&] { return !pauses_.empty(); }, time);
  while (!pauses_.empty()) {
    const auto [thread, pause] = std::move(pauses_.front());
    pauses_.pop_front();
    answer(*thread, pause);
  }
}

bool Threads::is_answered(Thread& thread, int ticket, Clock::time_point deadline) {
  try {
    while (!thread.session.await(ticket, {})) {
      if (Clock::now() > deadline) return false;
      serve(5ms);
    }
  } catch (const Refusal&) {
    // It has ended.
  }
  return true;
}

void Threads::finish_recording() {
  if (!records_wasm_) return;
  using Tickets = std::vector<std::pair<Thread*, int>>;
  // Only a thread that is between tasks evaluates this.
  Tickets greetings;
  for (Thread& thread : all) {
    if (thread.session.has_ended()) continue;
    thread.session.busy_since = record::now();
    greetings.emplace_back(&thread, thread.session.post("Runtime.evaluate", {{"expression", "0"}}));
  }
  Clock::time_point deadline = Clock::now() + kTimeToBeIdle;
  for (const auto& [thread, ticket] : greetings) {
    thread->is_being_stopped = !is_answered(*thread, ticket, deadline);
    if (thread->is_being_stopped) thread->session.post("Debugger.pause");
  }
  Tickets farewells;
  for (const auto& [thread, greeting] : greetings) {
    const std::string expression = fmt::format("WebAssembly.Memory[Symbol.for('borescope')].{}()",
                                               thread->is_being_stopped ? "flush" : "finish");
    for (const int context : thread->contexts) {
      farewells.emplace_back(
          thread, thread->session.post(
                      "Runtime.evaluate",
                      {{"expression", expression}, {"contextId", context}, {"silent", true}}));
    }
  }
  deadline = Clock::now() + kTimeToPause;
  for (const auto& [thread, ticket] : farewells) {
    is_answered(*thread, ticket,
                thread->is_being_stopped ? deadline : deadline + Session::kPatience);
  }
  serve({});
}

}  // namespace borescope::browser
