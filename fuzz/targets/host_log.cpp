// The reader and the player of host logs. An input is a module with a custom section
// that holds a log of it. Only the log is mutated.

#include <fmt/format.h>

#include <algorithm>

#include "core/base/base64.h"
#include "core/replay/playback/playback.h"
#include "fuzz/support/sections.h"
#include "fuzz/support/target.h"

namespace borescope::fuzz {
namespace {

constexpr std::uint64_t kStepLimit = 10'000;
constexpr std::string_view kSectionName = "\x03log";

std::string* find_log(Sections& sections) {
  const auto found = std::ranges::find_if(sections.list, [](const Sections::Section& section) {
    return section.id == wasm::SectionId::kCustom && section.payload.starts_with(kSectionName);
  });
  return found == sections.list.end() ? nullptr : &found->payload;
}

void check(std::string_view bytes) {
  Sections sections(bytes);
  const std::string* section = find_log(sections);
  if (section == nullptr) return;
  const std::string log = to_base64(section->substr(kSectionName.size()));
  sections.erase(wasm::SectionId::kCustom);
  const std::string metadata =
      fmt::format(R"({{"format_version":1,"attachments":[{{"name":"module-0.wasm","base64":"{}"}},)"
                  R"({{"name":"host-log-0","base64":"{}"}}]}})",
                  to_base64(sections.encode()), log);
  announce(R"({"traceEvents":[],"metadata":{"borescope":)" + metadata + "}}", "replay FILE");

  const Result<replay::RecordedTrace> trace = replay::RecordedTrace::parse({metadata});
  if (!trace) return tally("refused on reading");
  const Result<replay::ReplayReport> report = replay::verify(*trace, kStepLimit);
  if (!report) return tally("refused on playing");
  tally(report->divergences.empty() ? "played" : "diverged");
  if (trace->recordings.empty()) return;
  std::ignore = replay::first_step_of_call(*trace, trace->recordings.front(), report->calls / 2);
}

std::size_t mutate(std::uint8_t* data, std::size_t size, std::size_t most) {
  constexpr std::size_t kMostGrowth = 32;
  Sections sections(as_text(data, size));
  std::string* section = find_log(sections);
  if (section == nullptr) return std::min(size, most);
  std::string log = section->substr(kSectionName.size());
  mutate_text(log, kMostGrowth);
  *section = std::string(kSectionName) + log;
  const std::string bytes = sections.encode();
  if (bytes.size() > most) return std::min(size, most);
  std::ranges::copy(bytes, data);
  return bytes.size();
}

}  // namespace
}  // namespace borescope::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  borescope::fuzz::check(borescope::fuzz::as_text(data, size));
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned /*seed*/) {
  return borescope::fuzz::mutate(data, size, most);
}
