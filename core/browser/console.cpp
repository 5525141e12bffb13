#include "core/browser/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <ranges>

#include "core/base/text.h"

namespace borescope::browser {
namespace {

using inspector::Json;

// Of a RemoteObject.
std::string text_of(const Json& object) {
  const Json value = object.value("value", Json());
  if (value.is_string()) return value;
  const std::string subtype = object.value("subtype", "");
  if (object.contains("preview") && (subtype.empty() || subtype.ends_with("array"))) {
    std::string members;
    for (const Json& member : object["preview"].value("properties", Json::array())) {
      members += members.empty() ? "" : ", ";
      if (subtype.empty()) members += member.value("name", "") + ": ";
      members += member.value("value", "");
    }
    if (object["preview"].value("overflow", false)) members += ", …";
    return subtype.empty() ? "{" + members + "}" : "[" + members + "]";
  }
  return object.value("description", object.contains("value") ? value.dump() : "undefined");
}

}  // namespace

ConsoleLine ConsoleLine::of_call(const Json& event) {
  const std::string type = event.value("type", "");
  ConsoleLine line{type == "error" || type == "warning" || type == "assert" ? Kind::kError
                                                                            : Kind::kLog};
  for (const char* gap = ""; const Json& argument : event.at("args")) {
    line.text += std::exchange(gap, " ") + text_of(argument);
  }
  return line;
}

ConsoleLine ConsoleLine::of_exception(const Json& event) {
  const Json& details = event.at("exceptionDetails");
  const std::string heading = details.value("text", "");
  return {heading.contains("(in promise)") ? Kind::kUnhandledRejection : Kind::kUncaught,
          details.contains("exception") ? text_of(details["exception"]) : heading};
}

ConsoleLine ConsoleLine::of_entry(const Json& event) {
  const Json& entry = event.at("entry");
  const std::string url = entry.value("url", "");
  return {Kind::kError, entry.value("text", "") + (url.empty() ? "" : " (" + url + ")")};
}

void ConsoleLine::print() const {
  std::FILE* stream = kind == Kind::kLog ? stdout : stderr;
  const bool is_terminal = isatty(fileno(stream)) != 0;
  std::string shown = kind >= Kind::kUncaught && !text.starts_with("Uncaught") ? "Uncaught " : "";
  for (const char* gap = ""; const auto part : std::views::split(text, '\n')) {
    const std::string_view line(part);
    shown.append(std::exchange(gap, "\n")).append(is_terminal ? printable(line) : line);
  }
  shown += '\n';
  std::fwrite(shown.data(), 1, shown.size(), stream);
  std::fflush(stream);
}

}  // namespace borescope::browser
