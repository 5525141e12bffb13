#include "core/cli/command.h"
#include "core/cli/session/outcome.h"
#include "core/diagnose/report.h"
#include "core/trace/metadata.h"

namespace borescope::cli {
namespace {

class Why : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{.names = "TRACE", .target = &path_, .help = "A trace or a spool", .required = true},
            {"--json", &json_, "Print one JSON object"},
            {"--all", &all_, "Also list the pending promises that block no root"},
            {"--tree", &tree_, "Print every suspended call, from waiter to awaited"},
            {"--older-than", &older_than_, "Leave out roots that are younger", "SECONDS"}};
  }

  Result<int> run() override {
    const Result<std::string> metadata = trace::read_metadata(path_);
    if (!metadata) return std::unexpected(metadata.error());
    const Result<diagnose::Diagnosis> diagnosis =
        diagnose::diagnose(*metadata, {all_, older_than_.value_or(0), tree_});
    if (!diagnosis) return failure(path_ + ": " + diagnosis.error().message);
    if (json_) {
      std::puts(diagnose::report_json(*diagnosis).c_str());
    } else {
      print_report(*diagnosis, stdout);
    }
    if (diagnosis->verdict == diagnose::Verdict::kUnknown) return kExitFailed;
    return diagnosis->verdict == diagnose::Verdict::kOk ? kExitClean : kExitFinding;
  }

 private:
  std::string path_;
  bool json_ = false;
  bool all_ = false;
  bool tree_ = false;
  std::optional<double> older_than_;
};

const Registration<Why> registration("why", "Say why a promise hung", "borescope why trace.json");

}  // namespace
}  // namespace borescope::cli
