#include <cstdio>

#include "core/cli/command.h"
#include "core/trace/summary.h"

namespace borescope::cli {
namespace {

class Info : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{.names = "TRACE", .target = &path_, .help = "A trace or a spool", .required = true},
            {.names = "--json", .target = &json_, .help = "Print one JSON object"}};
  }

  Result<int> run() override {
    const Result<trace::Trace> trace = trace::load(path_);
    if (!trace) return std::unexpected(trace.error());
    std::fputs((json_ ? summary_json(*trace) : summary_text(*trace)).c_str(), stdout);
    return kExitClean;
  }

 private:
  std::string path_;
  bool json_ = false;
};

const Registration<Info> registration("info", "Summarise a trace", "borescope info trace.json");

}  // namespace
}  // namespace borescope::cli
