#pragma once

#include <string>

#include "core/inspector/client.h"

namespace borescope::browser {

struct ConsoleLine {
  enum class Kind : std::uint8_t { kLog, kError, kUncaught, kUnhandledRejection };

  // From Runtime.consoleAPICalled, Runtime.exceptionThrown and Log.entryAdded.
  static ConsoleLine of_call(const inspector::Json& event);
  static ConsoleLine of_exception(const inspector::Json& event);
  static ConsoleLine of_entry(const inspector::Json& event);

  // To standard output or standard error. A terminal gets control characters as escapes.
  void print() const;

  Kind kind = Kind::kLog;
  std::string text;
};

}  // namespace borescope::browser
