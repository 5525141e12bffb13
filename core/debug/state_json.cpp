#include "core/debug/state_json.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/interp/value_text.h"
#include "core/replay/state_report.h"

namespace borescope::replay {

namespace {

void append_variables_json(std::string& json, const Scope& scope) {
  json += '[';
  for (const auto& [name, datum] : scope.variables()) {
    json += json.ends_with('[') ? R"({"name":)" : R"(,{"name":)";
    append_json_string(json, name);
    json += R"(,"type":)";
    append_json_string(json, datum.type->full_name());
    json += R"(,"value":)";
    append_json_string(json, datum_text(scope.reader(), datum));
    json += '}';
  }
  json += ']';
}

void append_inlined_json(std::string& json, std::span<const Frame> frames) {
  json += '[';
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const Frame& frame = frames[index];
    if (!frame.is_inlined()) continue;
    json +=
        fmt::format(R"({}{{"frame":{},"name":)", json.ends_with('[') ? "" : ",", frame.wasm_frame);
    append_json_string(json, frame.name());
    json += R"(,"source":)";
    append_source_json(json, frame.source(), frame.name());
    json += R"(,"call":)";
    append_source_json(json, frames[index + 1].source(), frames[index + 1].name());
    json += '}';
  }
  json += ']';
}

}  // namespace

std::string state_json(const Session& session) {
  const Debugger& debugger = session.debugger();
  const interp::Thread& thread = debugger.thread();
  const bool has_frame = thread.depth() != 0;
  const interp::FrameInfo frame = has_frame ? thread.frame(0) : interp::FrameInfo{};
  std::string json =
      fmt::format(R"({{"step":{},"state":"{}",)", debugger.step(), to_string(debugger.state()));
  append_place_json(json, debugger.symbols(), frame.function, frame.offset);
  json += R"(,"instruction":)";
  if (has_frame && !frame.function->is_host()) {
    append_json_string(json, debugger.symbols().instruction(*frame.function, frame.offset));
  } else {
    json += "null";
  }
  json += R"(,"stack":)";
  append_json(json, debugger.store(), has_frame ? thread.stack(0) : thread.results());
  json += R"(,"locals":)";
  append_json(json, debugger.store(), has_frame ? thread.locals(0) : std::vector<interp::Value>());
  json += R"(,"frames":)";
  append_frames_json(json, thread, debugger.symbols());
  json += R"(,"trap":)";
  std::optional<interp::Trap> trap;
  const Failure* failure = session.failure();
  if (failure != nullptr) trap = *debugger.trap();
  if (trap && trap->message.empty()) trap->message = failure->message;
  append_trap_json(json, debugger.symbols(), trap ? &*trap : nullptr);
  json += R"(,"failure":)";
  if (failure != nullptr) {
    append_json_string(json, failure->kind + ": " + failure->message);
  } else {
    json += "null";
  }
  json += R"(,"inlined":)";
  append_inlined_json(json, session.frames());
  json += fmt::format(R"(,"selected_frame":{},"variables":)", session.scope().frame());
  append_variables_json(json, session.scope());
  return json + "}";
}

}  // namespace borescope::replay
