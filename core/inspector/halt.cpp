#include "core/inspector/halt.h"

#include <algorithm>
#include <ranges>

#include "core/inspector/failure.h"

namespace borescope::inspector {
namespace {

using namespace std::chrono_literals;

// A hidden page's timers are a second apart.
constexpr auto kTurnTime = 2s;
constexpr auto kMicrotaskTime = 200ms;
constexpr auto kAnswerTime = 5s;
constexpr std::size_t kMaxWordBytes = 40;

std::string named(const std::string& code) {
  return code + "\n//# sourceURL=borescope:halt";
}

Json own_script(const std::string& code) {
  return {{"expression", named(code)}, {"silent", true}};
}

}  // namespace

Halt::Halt(Session& session) : session_(session) {
  session.listeners["Debugger.scriptParsed"] = [this](const Json& event) { add_script(event); };
  session.listeners["Debugger.paused"] = [this](const Json& event) { paused_at_ = event; };
  for (const Json& event : session.parsed_scripts) add_script(event);
  try {
    stop();
    // The debugger's copies of the scopes would be the shortest way to many a variable.
    session.post("Runtime.releaseObjectGroup", {{"objectGroup", "backtrace"}});
  } catch (...) {
    leave();
    throw;
  }
}

Halt::~Halt() {
  leave();
}

void Halt::leave() {
  session_.listeners.clear();
  try {
    session_.release_objects();
    session_.post("Debugger.disable");
  } catch (const Failure&) {
    // Losing the connection has done the same.
  }
}

void Halt::stop() {
  const auto is_paused = [&] { return paused_at_.has_value(); };
  session_.call("Debugger.enable");
  if (session_.busy_pause) return note_busy_stack(*session_.busy_pause);
  if (is_paused()) return;  // By another debugger, which is the one to let it go.
  stopped_by_us_ = true;
  session_.post("Runtime.evaluate",
                own_script("void (globalThis.setImmediate ?? setTimeout)(() => { debugger; })"));
  if (session_.wait_until(is_paused, kTurnTime)) return note_turn(*paused_at_);
  const Json probe = session_.evaluate(
      named("({ ran() { return this.done; }, async queue() { await 0; this.done = true; } })"),
      /*by_value=*/false);
  session_.call_method(probe, "queue");
  if (session_.wait_until(is_paused, kMicrotaskTime)) return note_turn(*paused_at_);
  runs_only_microtasks = session_.call_method(probe, "ran").value("value", false);
  // A busy thread evaluates this on top of its own frames. One whose timers are faked, or that has
  // none, may be idle.
  session_.post("Runtime.evaluate", own_script("debugger"));
  if (!session_.wait_until(is_paused, kAnswerTime)) throw Refusal("its thread cannot be stopped");
  note_busy_stack(*paused_at_);
}

// A `debugger` of the program's, or its fake timers, stop it in the middle of a turn.
void Halt::note_turn(const Json& pause) {
  is_between_turns = std::ranges::all_of(pause.at("callFrames"), [&](const Json& frame) {
    const Script* source = script(std::stoi(frame.at("location").value("scriptId", "")));
    return source && source->author == trace::Origin::kRuntime;
  });
}

void Halt::note_busy_stack(const Json& pause) {
  for (const Json& frame : pause.at("callFrames")) {
    const Json& at = frame.at("location");
    const Position position{std::stoi(at.value("scriptId", "")), at.at("lineNumber"),
                            at.value("columnNumber", 0)};
    // A frame of Wasm has no script to show, so the call into it stands for it.
    const Script* source = script(position.script);
    if (source == nullptr || source->url.starts_with("borescope:")) continue;
    busy_stack.push_back({position, frame.value("functionName", "")});
  }
}

void Halt::resume() {
  if (!std::exchange(stopped_by_us_, false)) return;
  session_.call("Debugger.setSkipAllPauses", {{"skip", true}});
  session_.call("Debugger.resume");
}

void Halt::add_script(const Json& event) {
  if (event.value("scriptLanguage", "") == "WebAssembly") return;
  const std::string url = event.value("url", "");
  scripts_[std::stoi(event.value("scriptId", ""))] = {
      url, event.value("sourceMapURL", ""), trace::origin_of(url), event.value("startLine", 0),
      event.value("startColumn", 0)};
}

const Script* Halt::script(int id) const {
  const auto found = scripts_.find(id);
  return found == scripts_.end() ? nullptr : &found->second;
}

std::vector<int> Halt::own_scripts() const {
  std::vector<int> ids;
  for (const auto& [id, script] : scripts_ | std::views::reverse) {
    if (!script.url.empty() && script.author == trace::Origin::kUser) ids.push_back(id);
  }
  return ids;
}

const std::string& Halt::source(int id) {
  std::optional<std::string>& text = scripts_.at(id).source;
  if (text) return *text;
  try {
    text = session_.call("Debugger.getScriptSource", {{"scriptId", std::to_string(id)}})
               .value("scriptSource", "");
  } catch (const Refusal&) {
    text = "";  // It has been collected.
  }
  const auto is_letter = [](unsigned char letter) {
    return std::isalnum(letter) || letter == '_' || letter == '$';
  };
  for (auto end = text->begin(); end != text->end();) {
    const auto start = std::find_if(end, text->end(), is_letter);
    end = std::find_if_not(start, text->end(), is_letter);
    if (static_cast<std::size_t>(end - start) <= kMaxWordBytes) words_.emplace(start, end);
  }
  return *text;
}

bool Halt::spells(const std::string& word) {
  // The program's own scripts were loaded last. More may be loaded meanwhile.
  for (auto next = scripts_.rbegin(); !words_.contains(word); ++next) {
    if (next == scripts_.rend() || has_read_all_) {
      has_read_all_ = true;
      return false;
    }
    source(next->first);
  }
  return true;
}

}  // namespace borescope::inspector
