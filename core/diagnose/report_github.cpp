// GitHub Actions' workflow commands, which it shows on the lines of a pull request.

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/diagnose/annotation.h"
#include "core/diagnose/report.h"

namespace borescope::diagnose {
namespace {

// `special` holds what would end the text's part of a command.
std::string escaped(std::string_view text, std::string_view special = "") {
  std::string result;
  for (const char letter : text) {
    const bool is_special = letter == '%' || letter == '\n' || special.contains(letter);
    result += is_special ? fmt::format("%{:02X}", letter) : std::string(1, letter);
  }
  return printable(result);
}

std::string command_for(const Finding& finding, const std::string& checkout) {
  constexpr std::string_view kSeparators = ":,";
  constexpr const char* kLevels[] = {"notice", "warning", "error"};
  Annotation annotation = annotation_of(finding);
  const std::string title = fmt::format("{}[{}]", verdict_of(finding), name_of(finding.cause));
  std::string properties = "title=" + escaped(title, kSeparators);
  const auto file_of = [&](const Location& at) {
    const std::string inside = path_in(checkout, at);
    return inside.empty() ? at.file : inside;
  };
  if (const std::optional<Location>& at = annotation.at) {
    properties += fmt::format(",file={},line={},col={}", escaped(file_of(*at), kSeparators),
                              at->line, at->column);
  }
  for (const Clue& clue : annotation.related) {
    annotation.message +=
        fmt::format("\n{}:{}:{}: {}", file_of(*clue.at), clue.at->line, clue.at->column, clue.what);
  }
  return fmt::format("::{} {}::{}\n", kLevels[std::to_underlying(annotation.level)], properties,
                     escaped(annotation.message));
}

}  // namespace

std::string report_github(const Diagnosis& diagnosis, const std::string& checkout) {
  std::string commands;
  for (const Finding& finding : diagnosis.findings) commands += command_for(finding, checkout);
  const char* level = diagnosis.verdict == Verdict::kUnknown ? "warning" : "notice";
  for (const std::string& limit : diagnosis.limits) {
    commands += fmt::format("::{} title=Borescope's limit::{}\n", level, escaped(limit));
  }
  return commands;
}

}  // namespace borescope::diagnose
