#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "fuzz/program/difference.h"

namespace borescope::fuzz {

// A fault, and all that is needed to send it to those who can fix it.
struct Report {
  struct Verdict {
    std::string subject;
    std::string side;  // "valid", "invalid", "crash", "hang" or "excused".
    std::string message;
  };

  std::string subject;
  std::string description;  // Of the subject.
  std::string kind;
  std::string summary;
  std::string known_as;
  std::string rule;     // A sentence.
  std::string details;  // Lines.
  std::vector<Verdict> verdicts;
  std::optional<std::uint32_t> offset;
  std::string input;
  // Other files, by name. In the commands FOLDER stands for the finding's own.
  std::vector<std::pair<std::string, std::string>> files;
  std::vector<std::string> reproduce;
  std::vector<std::vector<std::string>> open;
};

// The command that opens the report's module.wasm in the viewer, at the byte at fault.
std::vector<std::string> view_command(const Report& finding);

// Twelve hexadecimal digits, the same on every machine.
std::string name_for(std::string_view text);

// Describes a difference that `input` shows, with a script that shows it without Borescope.
Report report_on(const Subject& subject, const Difference& difference, std::string input);

// Writes the files, and finding.json last, so that a folder which has that is complete.
Result<> save_finding(const Report& finding, const std::string& folder);
// Empty while the folder is not complete.
std::optional<nlohmann::ordered_json> load_finding(const std::string& folder);

}  // namespace borescope::fuzz
