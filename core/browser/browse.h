#pragma once

// `borescope run --browser`: opens a page in a Chromium of its own, and follows it to its end.

#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/inspector/attach.h"

namespace borescope::browser {

// Tells a command where the browser is, for Playwright's connectOverCDP or Puppeteer's connect.
constexpr const char* kAddressVariable = "BORESCOPE_CDP_URL";

struct Options {
  std::string page;                  // A URL, or a file, which a query may follow.
  std::vector<std::string> command;  // If there is one, the run ends with it and not with the page.
  bool is_headed = false;
  bool records_wasm = false;
  std::optional<double> timeout_seconds;
  std::uint64_t timeline_bytes = record::kDefaultCapBytes;
  inspector::Options heaps;  // With a limit of zero, none is read.
};

// Prints the page's console, and adds all that happened to a spool that began before.
Result<trace::RunFacts> browse(const Options& options, trace::Spool& spool);

}  // namespace borescope::browser
