#include "core/debug/state_json.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/interp/value_text.h"
#include "core/replay/state_report.h"

namespace borescope::replay {

std::string state_json(const Debugger& debugger) {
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
  append_trap_json(json, debugger.symbols(), debugger.trap());
  return json + "}";
}

}  // namespace borescope::replay
