#include <fmt/format.h>

#include <cstdio>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/cli/command.h"
#include "core/replay/playback/playback.h"
#include "core/replay/recorded_program.h"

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
            {.names = "--steps",
             .target = &steps_,
             .help = "Write these steps as wasm.step events",
             .value_name = "FROM:TO"},
            {.names = "-o,--output",
             .target = &output_path_,
             .help = "The trace to write them to",
             .value_name = "TRACE"},
            {.names = "--instance",
             .target = &choice_.instance,
             .help = "Take them from the thread that ran this instance",
             .value_name = "ID"},
            {.names = "--max-steps",
             .target = &max_steps_,
             .help = "Give up after this many steps",
             .value_name = "N"},
            {.names = "--json", .target = &json_, .help = "Print one JSON object"}};
  }

  Result<int> run() override {
    if (steps_.empty() != output_path_.empty() || (steps_.empty() && choice_.instance)) {
      return failure("--steps and -o go together, and --instance needs both");
    }
    const Result<replay::RecordedTrace> trace = replay::RecordedTrace::load(path_);
    if (!trace) return std::unexpected(trace.error());
    if (trace->recordings.empty() && trace->skipped.empty()) {
      return failure(path_ + " holds no Wasm recording; make one with `borescope run --wasm`");
    }
    if (const Result<> written = write_steps(*trace); !written) {
      return std::unexpected(written.error());
    }
    const Result<ReplayReport> report =
        replay::verify(*trace, max_steps_.value_or(interp::Thread::kNoLimit));
    if (!report) return failure(path_ + ": " + report.error().message);
    std::fputs((json_ ? to_json(*report) : to_text(*report)).c_str(), stdout);
    if (std::fflush(stdout) != 0) return system_failure("standard output");
    return report->divergences.empty() ? kExitClean : kExitFinding;
  }

 private:
  Result<> write_steps(const replay::RecordedTrace& trace) const {
    if (steps_.empty()) return {};
    const Result<replay::StepRange> range = replay::parse_step_range(steps_);
    if (!range) return std::unexpected(range.error());
    if (range->to == interp::Thread::kNoLimit) {
      return failure("--steps needs its end, since a recording may have billions");
    }
    if (std::error_code error; std::filesystem::equivalent(path_, output_path_, error)) {
      return failure("-o names the trace that is being replayed, whose timeline would be lost");
    }
    Result<OutputFile> file = OutputFile::create(output_path_);
    if (!file) return std::unexpected(file.error());
    trace::TraceWriter writer([&](std::string_view text) { file->write(text); });
    return write_replay_trace(writer, trace, choice_, *range).and_then([&](replay::StepRange) {
      return file->commit();
    });
  }

  std::string path_;
  std::string steps_;
  std::string output_path_;
  replay::ReplayChoice choice_;
  std::optional<std::uint64_t> max_steps_;
  bool json_ = false;
};

const Registration<Replay> registration(
    "replay", "Run a trace's Wasm again, and check it against the recording",
    "borescope replay trace.json");

}  // namespace
}  // namespace borescope::cli
