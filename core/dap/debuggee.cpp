#include "core/dap/debuggee.h"

#include "core/base/text.h"
#include "core/dap/addresses.h"
#include "core/debug/hover.h"
#include "core/debug/values/tokens.h"
#include "core/replay/state_report.h"

namespace borescope::dap {

using interp::StopReason;

Debuggee::Debuggee(replay::Program program, const replay::SourceFiles& files, Numbering numbering,
                   Connection& connection)
    : connection_(connection),
      session_(std::move(program)),
      sources_(session_.debugger().symbols(), files, numbering),
      breakpoints_(session_, sources_),
      prompt_(session_, [this](std::string_view text) { printed_ += text; }, files) {}

// What the user cannot see from the place alone. It is printable.
std::string Debuggee::explain(const replay::Stop& stop, replay::Direction direction) {
  const replay::Debugger& debugger = session_.debugger();
  if (!stop.problem.empty()) {
    return fmt::format("Breakpoint {}: {}", stop.point, printable(stop.problem));
  }
  if (const replay::Failure* failed = session_.failure()) {
    return failed->kind + ": " + printable(failed->message);
  }
  if (const replay::StopPoint* point = session_.points().find(stop.point); point && point->place) {
    const bool is_forward = direction == replay::Direction::kForward;
    std::string text =
        fmt::format("{} a write to {}", is_forward ? "After" : "Before", printable(point->label));
    if (!point->watched) return text;
    const auto [before, after] = session_.watched_change(*point->watched, direction);
    return fmt::format("{}: from {} to {}", text, before, after);
  }
  if (debugger.state() == interp::State::kFinished) return session_.describe_ending();
  return stop.reason == StopReason::kBeginning ? "This is the beginning of the run." : "";
}

void Debuggee::announce(const replay::Stop& stop, replay::Direction direction, const char* reason,
                        bool is_explained) {
  variables_.forget();
  console_frame_.reset();
  focus_ = session_.selected();
  const replay::Frame* frame = session_.frame();
  first_shown_ = frame != nullptr && frame->wasm_frame == 0 && !session_.failure() ? focus_ : 0;
  is_at_throw_ = stop.reason == StopReason::kThrown;

  if (stop.reason == StopReason::kInterrupted) reason = "pause";
  if (stop.reason == StopReason::kBeginning) reason = "entry";
  if (session_.debugger().state() == interp::State::kFinished) reason = "end";
  if (stop.reason == StopReason::kWatchpoint) reason = "data breakpoint";
  if (stop.reason == StopReason::kBreakpoint) reason = breakpoints_.reason_for(stop.point);
  if (session_.failure() != nullptr || is_at_throw_) reason = "exception";
  Json body = {{"reason", reason}, {"threadId", kThreadId}, {"allThreadsStopped", true}};
  if (stop.point != 0) body["hitBreakpointIds"] = Json::array({stop.point});
  if (const std::string text = explain(stop, direction); !text.empty()) {
    body["text"] = text;
    const char* hint = session_.failure() ? "\n`origin` goes back to where that came from." : "";
    if (!is_explained) connection_.print(text + hint + "\n");
  }
  connection_.send_event("stopped", std::move(body));
}

// Ids count from 1. The end of a run has one frame that stands for nothing.
std::size_t Debuggee::frame_of(const Arguments& arguments) const {
  const std::uint64_t index = arguments.count("frameId").value_or(focus_ + 1) - 1;
  if (index >= std::max<std::size_t>(session_.frames().size(), 1)) {
    throw Refusal{"there is no such frame"};
  }
  return index;
}

Json Debuggee::describe_frame(std::size_t index) {
  Json json = {{"id", index + 1}, {"line", 0}, {"column", 0}, {"presentationHint", "label"}};
  if (session_.frames().empty()) {
    json["name"] = "The end of the run";
    return json;
  }
  const replay::Frame& frame = session_.frames()[index];
  json["name"] = printable(frame.name()) + (frame.module == nullptr ? " (host)"
                                            : frame.is_inlined()    ? " (inlined)"
                                                                    : "");
  if (frame.module == nullptr) return json;
  json.update(sources_.place_of(frame));
  json["presentationHint"] = index < focus_ ? "subtle" : "normal";
  // The editor opens the first frame whose source is not marked so.
  if (index < focus_) json["source"]["presentationHint"] = "deemphasize";
  json["instructionPointerReference"] =
      code_reference(session_.debugger().symbols(), *frame.module, frame.offset);
  return json;
}

Json Debuggee::stack_trace(const Arguments& arguments) {
  const std::size_t total = std::max<std::size_t>(session_.frames().size(), 1) - first_shown_;
  const std::size_t first = std::min(arguments.count("startFrame").value_or(0), total);
  std::size_t count = total - first;
  if (const auto levels = arguments.count("levels"); levels > 0U) count = std::min(count, *levels);
  Json frames = Json::array();
  for (std::size_t index = first; index < first + count; ++index) {
    frames.push_back(describe_frame(first_shown_ + index));
  }
  return {{"stackFrames", std::move(frames)}, {"totalFrames", total}};
}

Json Debuggee::scopes(const Arguments& arguments) {
  return variables_.scopes(session_.scope_of(frame_of(arguments)));
}

Json Debuggee::evaluate(const Arguments& arguments) {
  const replay::Scope scope = session_.scope_of(frame_of(arguments));
  const std::string expression(replay::trimmed(arguments.text("expression")));
  // A name under the pointer may be another function's variable, which this frame cannot show.
  if (arguments.text("context") == "hover" && arguments.find("line") != nullptr &&
      !expression.empty() && replay::Tokens::is_letter(expression.back())) {
    for (const Sources::File& file : sources_.files_of(arguments.object("source"))) {
      if (file.module == scope.code().module &&
          !hover_text(scope, file.name, sources_.line_of(arguments), expression,
                      expression.size() - 1)) {
        throw Refusal{"this frame does not see that variable"};
      }
    }
  }
  return variables_.result(scope, expression, arguments);
}

Json Debuggee::exception_info(const Arguments& /*arguments*/) {
  if (const replay::Failure* failed = session_.failure()) {
    const bool is_caught = failed->kind.ends_with("caught by the host");
    return {{"exceptionId", failed->kind},
            {"description", printable(failed->message)},
            {"breakMode", is_caught ? "always" : "unhandled"}};
  }
  if (!is_at_throw_) throw Refusal{"the run is not at an exception"};
  const replay::Debugger& debugger = session_.debugger();
  return {{"exceptionId", "Throw"},
          {"description",
           effect_text(debugger.store(), debugger.symbols(), *debugger.thread().preview())},
          {"breakMode", "always"}};
}

Json Debuggee::data_breakpoint_info(const Arguments& arguments) {
  const std::string name = arguments.text("name");
  if (arguments.count("variablesReference") > 0U) {
    const auto [scope, datum] = variables_.find(arguments);
    return breakpoints_.offer_data(scope, name, scope.target(datum));
  }
  const replay::Scope scope = session_.scope_of(frame_of(arguments));
  const std::optional<std::uint64_t> size = arguments.count("bytes");
  return breakpoints_.offer_data(scope, name,
                                 scope.target(size ? fmt::format("{} {}", name, *size) : name));
}

Json Debuggee::read_memory(const Arguments& arguments) {
  return dap::read_memory(session_.debugger().store(), arguments);
}

Json Debuggee::disassemble(const Arguments& arguments) {
  return dap::disassemble(session_.debugger().symbols(), sources_, arguments);
}

// `n` and `n + 1` are about a variable if there is one, but `p *n` never multiplies.
bool Debuggee::is_command(std::string_view line) const {
  if (!replay::Prompt::begins_with_command(line)) return false;
  const std::string_view rest =
      replay::trimmed(line.substr(std::min(line.find_first_of(" \t"), line.size())));
  const bool is_prefixed =
      rest.size() > 1 && std::string_view("*&-+").contains(rest[0]) && rest[1] != ' ';
  return is_prefixed || !session_.scope().evaluate(line);
}

Json Debuggee::execute(const Arguments& arguments) {
  // `up` and `down` hold until the user picks another frame in the editor.
  const std::size_t frame = frame_of(arguments);
  if (std::exchange(console_frame_, frame) != frame) session_.select(frame);
  std::string line(replay::trimmed(arguments.text("expression")));
  if (line.starts_with('`')) {
    line.erase(0, 1);
  } else if (!line.empty() && !is_command(line)) {
    return variables_.result(session_.scope(), line, arguments);
  }
  printed_.clear();
  const Result<> done = prompt_.execute(line);
  console_stop_ = prompt_.last_stop();
  needed(done);
  if (printed_.ends_with('\n')) printed_.pop_back();
  return {{"result", printed_}, {"variablesReference", 0}};
}

void Debuggee::announce_changes(bool seems_running) {
  for (const std::uint32_t id : breakpoints_.take_deleted()) {
    connection_.send_event(
        "breakpoint", {{"reason", "removed"}, {"breakpoint", {{"id", id}, {"verified", false}}}});
  }
  const std::optional<replay::Stop> stop = std::exchange(console_stop_, std::nullopt);
  if (!stop && !seems_running) return;
  if (!seems_running) announce_running();
  if (!stop) focus();
  announce(stop.value_or(replay::Stop()), prompt_.direction(), "goto", true);
}

void Debuggee::announce_running() {
  connection_.send_event("continued", {{"threadId", kThreadId}, {"allThreadsContinued", true}});
}

}  // namespace borescope::dap
