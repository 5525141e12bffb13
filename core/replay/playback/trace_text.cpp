#include "core/replay/playback/recorded_trace.h"
#include "core/trace/json_cursor.h"
#include "core/trace/metadata.h"

namespace borescope::replay {

Result<TraceText> TraceText::load(const std::string& path) {
  TraceText text;
  Result<std::string> metadata = trace::read_metadata(path, [&](std::string_view event) {
    if (!event.contains("script.error") ||
        trace::json_member(event, "name") != R"("script.error")") {
      return;
    }
    const std::string_view error = trace::json_member(trace::json_member(event, "args"), "text");
    text.uncaught_errors.push_back(trace::unescaped(trace::unquoted(error)));
  });
  if (!metadata) return std::unexpected(metadata.error());
  text.storage = std::make_shared<std::string>(std::move(*metadata));
  text.metadata = *text.storage;
  return text;
}

}  // namespace borescope::replay
