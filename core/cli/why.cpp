#include <filesystem>

#include "core/cli/command.h"
#include "core/cli/session/outcome.h"
#include "core/diagnose/report.h"
#include "core/trace/metadata.h"

namespace borescope::cli {
namespace {

// Code hosts name files from the top of the repository, wherever in it the program ran.
std::string checkout_of(const std::string& folder) {
  std::error_code ignored;
  for (std::filesystem::path at = folder; at.has_relative_path(); at = at.parent_path()) {
    if (std::filesystem::exists(at / ".git", ignored)) return at;
  }
  return folder;
}

class Why : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{.names = "TRACE", .target = &path_, .help = "A trace or a spool", .required = true},
            {"--json", &json_, "Print one JSON object"},
            {.names = "--format",
             .target = &format_,
             .help = "Print text, JSON, SARIF or GitHub's annotations",
             .value_name = "FORMAT",
             .choices = {"text", "json", "sarif", "github"}},
            {"--all", &all_, "Also list the pending promises that block no root"},
            {"--tree", &tree_, "Print every suspended call, from waiter to awaited"},
            {"--older-than", &older_than_, "Leave out roots that are younger", "SECONDS"}};
  }

  Result<int> run() override {
    if (json_ && !format_.empty() && format_ != "json")
      return failure("give --json or --format " + format_ + ", not both");
    if (tree_ && (format_ == "sarif" || format_ == "github"))
      return failure("--tree is printed only as text or JSON");
    const Result<std::string> metadata = trace::read_metadata(path_);
    if (!metadata) return std::unexpected(metadata.error());
    const Result<diagnose::Diagnosis> diagnosis =
        diagnose::diagnose(*metadata, {all_, older_than_.value_or(0), tree_});
    if (!diagnosis) return failure(path_ + ": " + diagnosis.error().message);
    if (json_ || format_ == "json") {
      std::puts(diagnose::report_json(*diagnosis).c_str());
    } else if (format_ == "sarif") {
      std::puts(diagnose::report_sarif(*diagnosis, checkout_of(diagnosis->folder)).c_str());
    } else if (format_ == "github") {
      std::fputs(diagnose::report_github(*diagnosis, checkout_of(diagnosis->folder)).c_str(),
                 stdout);
    } else {
      print_report(*diagnosis, stdout);
    }
    if (diagnosis->verdict == diagnose::Verdict::kUnknown) return kExitFailed;
    return diagnosis->verdict == diagnose::Verdict::kOk ? kExitClean : kExitFinding;
  }

 private:
  std::string path_;
  std::string format_;
  bool json_ = false;
  bool all_ = false;
  bool tree_ = false;
  std::optional<double> older_than_;
};

const Registration<Why> registration("why", "Say why a promise hung", "borescope why trace.json");

}  // namespace
}  // namespace borescope::cli
