#include "gui/stepper/model/traced_wasm.h"

#include <ranges>

#include "core/replay/numbers.h"
#include "core/replay/playback/playback.h"
#include "core/replay/recorded_program.h"
#include "core/replay/standalone/run_trace.h"
#include "core/trace/json_cursor.h"

namespace borescope::gui {
namespace {

using replay::Recording;

std::optional<std::uint64_t> number_in(const trace::Trace& trace, EventId event,
                                       std::string_view key) {
  return trace.argument(event, key).and_then(replay::parse_number);
}

std::vector<std::string> uncaught_errors(const trace::Trace& trace) {
  std::vector<std::string> errors;
  for (const trace::Lane& lane : trace.lanes) {
    if (lane.role != trace::LaneRole::kConsole) continue;
    for (const EventId event : std::views::iota(
             trace.row_starts[lane.first_row], trace.row_starts[lane.first_row + lane.row_count])) {
      if (trace.name_of(event) == "script.error")
        errors.push_back(trace.argument(event, "text").value_or(""));
    }
  }
  return errors;
}

bool has_instance(const Recording& recording, std::optional<std::uint64_t> instance) {
  return std::ranges::contains(recording.instances, instance, &Recording::Instance::id);
}

// A thread numbers its calls in order, so each row of its lane can be searched by halves.
EventId event_of_call(const trace::Trace& trace, const Recording& recording, std::uint64_t call) {
  for (const trace::Lane& lane : trace.lanes) {
    if (lane.role != trace::LaneRole::kWasmCalls) continue;
    for (trace::RowId row = lane.first_row; row < lane.first_row + lane.row_count; ++row) {
      const auto events = std::views::iota(trace.row_starts[row], trace.row_starts[row + 1]);
      const auto found = std::ranges::partition_point(
          events, [&](EventId event) { return number_in(trace, event, "call") < call; });
      if (found != events.end() && number_in(trace, *found, "call") == call &&
          has_instance(recording, number_in(trace, *found, "instance"))) {
        return *found;
      }
    }
  }
  return kNone;
}

}  // namespace

bool is_wasm_event(const trace::Trace& trace, EventId event) {
  return trace.kind_of(event).role == trace::LaneRole::kWasmCalls;
}

bool TracedWasm::is_in(const trace::Trace& trace) {
  return std::ranges::contains(trace.lanes, trace::LaneRole::kWasmCalls, &trace::Lane::role);
}

Result<std::shared_ptr<const TracedWasm>> TracedWasm::load(
    std::shared_ptr<const Document> document) {
  const auto traced = std::make_shared<TracedWasm>();
  const trace::Trace& trace = document->trace;
  traced->document_ = std::move(document);
  traced->is_timed_by_step_ = replay::is_run_trace(trace.metadata);
  if (traced->is_timed_by_step_) return traced;
  Result<replay::RecordedTrace> recorded =
      replay::RecordedTrace::parse({trace.metadata, uncaught_errors(trace)});
  if (!recorded) return std::unexpected(recorded.error());
  traced->recorded_ = std::make_shared<replay::RecordedTrace>(std::move(*recorded));
  traced->is_timed_by_step_ = std::ranges::any_of(trace.kinds, [&](const trace::Kind& kind) {
    return trace.strings[kind.name] == "wasm.step";
  });
  return traced;
}

bool TracedWasm::has_trap() const {
  if (recorded_) return std::ranges::any_of(recorded_->recordings, &Recording::has_failure);
  return trace::json_member(trace::json_member(document_->trace.metadata, "wasm_run"), "trapped") ==
         "true";
}

Result<TracedWasm::Target> TracedWasm::opening() const {
  if (!recorded_) return Target{nullptr, &Run::go_to_opening};
  return replay::choose_recording(*recorded_).transform([](const Recording* recording) {
    return Target{recording, &Run::go_to_opening};
  });
}

Result<TracedWasm::Target> TracedWasm::target_of(EventId event) const {
  const trace::Trace& trace = document_->trace;
  if (const auto step = number_in(trace, event, "step")) {
    return opening().transform([&](const Target& run) {
      return Target{run.recording, [step](Run& moving) { return moving.go_to(*step); }};
    });
  }
  const auto call = number_in(trace, event, "call");
  const auto instance = number_in(trace, event, "instance");
  if (!recorded_ || !call || !instance) return failure("that event names no recorded call");
  const Result<const Recording*> recording = replay::choose_recording(*recorded_, instance);
  if (!recording) return std::unexpected(recording.error());
  if (*call >= (*recording)->calls) return failure("the recording stops before that call");
  return Target{*recording, [call](Run& run) { return run.go_to_call(*call); }};
}

ProgramOpener TracedWasm::opener(const Recording* recording,
                                 const std::string& source_folder) const {
  if (!recording) {
    return [document = document_](int) { return replay::open_run_trace(document->trace.metadata); };
  }
  replay::ReplayChoice choice{.source_folder = source_folder};
  if (!recording->instances.empty()) choice.instance = recording->instances.front().id;
  return [recorded = recorded_, choice](int) { return replay::open_recording(*recorded, choice); };
}

EventId TracedWasm::call_at(const Recording& recording, const HostJournal& journal,
                            std::uint64_t step) const {
  const std::optional<HostJournal::Boundary> before = journal.boundaries(step).first;
  return before ? event_of_call(document_->trace, recording, before->call) : kNone;
}

std::optional<Time> TracedWasm::time_of(const Recording& recording,
                                        const HostJournal::Boundary& boundary) const {
  const trace::Trace& trace = document_->trace;
  const EventId event = event_of_call(trace, recording, boundary.call);
  if (event == kNone) return std::nullopt;
  return boundary.is_end ? trace.end_of(event) : trace.starts[event];
}

std::optional<Time> TracedWasm::time_of(const Recording* recording, const HostJournal& journal,
                                        std::uint64_t step) const {
  if (is_timed_by_step_) {
    const trace::Trace& trace = document_->trace;
    constexpr auto kStep = static_cast<Time>(replay::kNanosecondsPerStep);
    const Time start = static_cast<Time>(step) * kStep;
    if (start < trace.start || start > trace.end + kStep) return std::nullopt;
    return std::min(start + kStep / 3, trace.end);
  }
  const auto [before, after] = journal.boundaries(step);
  const std::optional<Time> from = before ? time_of(*recording, *before) : std::nullopt;
  const std::optional<Time> to = after ? time_of(*recording, *after) : std::nullopt;
  if (!from || !to) return from;
  const double share = (static_cast<double>(step - before->step) + 0.5) /
                       static_cast<double>(after->step - before->step);
  return *from + static_cast<Time>(share * static_cast<double>(*to - *from));
}

}  // namespace borescope::gui
