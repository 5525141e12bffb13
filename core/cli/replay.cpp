#include <fmt/format.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/cli/command.h"
#include "core/replay/playback/playback.h"

namespace borescope::cli {
namespace {

using nlohmann::ordered_json;
using replay::Divergence;
using replay::ReplayReport;

ordered_json or_null(const std::optional<std::uint64_t>& number) {
  return number ? ordered_json(*number) : ordered_json();
}

std::string to_json(const ReplayReport& report) {
  ordered_json diverged = ordered_json::array();
  for (const Divergence& each : report.divergences) {
    diverged.push_back({{"instance", or_null(each.instance)},
                        {"call", or_null(each.call)},
                        {"step", each.step},
                        {"message", each.message}});
  }
  const ordered_json json = {{"instances", report.instances},
                             {"calls", report.calls},
                             {"steps", report.steps},
                             {"divergences", report.divergences.size()},
                             {"skipped", report.skipped},
                             {"import_calls", report.import_calls},
                             {"checked_memories", report.checked_memories},
                             {"engine_dependent_steps", report.engine_dependent_steps},
                             {"diverged", diverged},
                             {"notes", report.notes}};
  return json.dump(-1, ' ', false, ordered_json::error_handler_t::replace) + '\n';
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string to_text(const ReplayReport& report) {
  std::string text =
      fmt::format("replayed {} into {}: {}, {}\n", counted(report.calls, "call"),
                  counted(report.instances, "instance"), counted(report.steps, "step"),
                  counted(report.import_calls, "import call"));
  for (const std::string& reason : report.skipped) text += "skipped: " + printable(reason) + '\n';
  for (const std::string& note : report.notes) text += "note: " + printable(note) + '\n';
  for (const Divergence& each : report.divergences) {
    text += fmt::format("diverged {} at step {}: {}\n",
                        each.call ? fmt::format("in call {}", *each.call) : "before any call",
                        each.step, printable(each.message));
    if (!each.instance) continue;
    text += fmt::format("  see it with: borescope step TRACE --instance {} --at {}\n",
                        *each.instance, each.step - std::min<std::uint64_t>(each.step, 1));
  }
  if (report.divergences.empty()) {
    text += fmt::format("no divergence; {} checked\n",
                        counted(report.checked_memories, "final memory state"));
  }
  return text;
}

class Replay : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{.names = "TRACE", .target = &path_, .help = "Made by run --wasm", .required = true},
            {.names = "--max-steps",
             .target = &max_steps_,
             .help = "Give up after this many steps",
             .value_name = "N"},
            {.names = "--json", .target = &json_, .help = "Print one JSON object"}};
  }

  Result<int> run() override {
    const Result<replay::RecordedTrace> trace = replay::RecordedTrace::load(path_);
    if (!trace) return std::unexpected(trace.error());
    if (trace->recordings.empty() && trace->skipped.empty()) {
      return failure(path_ + " holds no Wasm recording; make one with `borescope run --wasm`");
    }
    const Result<ReplayReport> report =
        replay::verify(*trace, max_steps_.value_or(interp::Thread::kNoLimit));
    if (!report) return failure(path_ + ": " + report.error().message);
    std::fputs((json_ ? to_json(*report) : to_text(*report)).c_str(), stdout);
    return report->divergences.empty() ? kExitClean : kExitFinding;
  }

 private:
  std::string path_;
  std::optional<std::uint64_t> max_steps_;
  bool json_ = false;
};

const Registration<Replay> registration(
    "replay", "Run a trace's Wasm again, and check it against the recording",
    "borescope replay trace.json");

}  // namespace
}  // namespace borescope::cli
