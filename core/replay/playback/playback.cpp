#include "core/replay/playback/playback.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/replay/playback/player.h"

namespace borescope::replay {
namespace {

// It passes the traps that the host caught.
void run_to_end(interp::Thread& thread, std::uint64_t max_steps) {
  while (!thread.has_ended() && thread.steps() < max_steps) thread.run(max_steps - thread.steps());
}

std::unexpected<Error> damage_in(const Recording& recording, const Player::Failure& found) {
  return failure(fmt::format("{} is damaged: {}", recording.name, found.fault.message));
}

std::string describe(const interp::EngineDependence& dependence) {
  const std::string steps = dependence.count == 1
                                ? fmt::format("step {}", dependence.first_step)
                                : fmt::format("{} of the steps from {} to {}", dependence.count,
                                              dependence.first_step, dependence.last_step);
  return steps + " made a NaN or used relaxed SIMD, where V8 may give other bits";
}

std::string describe_cut(const Recording& recording) {
  return fmt::format(
      "{} was cut short {}, so its memory has no final hash", recording.name,
      recording.ends_in_wasm ? "inside a call that never returned" : "before its thread ended");
}

Result<> verify_one(const RecordedTrace& trace, const Recording& recording, std::uint64_t max_steps,
                    DecodedModules& decoded, ReplayReport& report) {
  const auto player = make_player(trace, recording, {.enters_unfinished = false}, decoded);
  if (!player) return std::unexpected(player.error());
  interp::Store store;
  interp::Thread thread(store, **player);
  run_to_end(thread, max_steps - report.steps);
  if (!thread.has_ended()) return failure(fmt::format("stopped after {} steps", max_steps));

  const interp::EngineDependence& dependence = thread.engine_dependence();
  report.instances += store.instances().size();
  report.calls += (*player)->calls();
  report.import_calls += (*player)->import_calls();
  report.checked_memories += (*player)->checked_hashes();
  report.steps += thread.steps();
  report.engine_dependent_steps += dependence.count;
  if (recording.ending == Recording::Ending::kCutShort && recording.calls > 0) {
    report.notes.push_back(describe_cut(recording));
  }

  const std::optional<Player::Failure>& found = (*player)->failure();
  if (!found) {
    if (thread.trap() && thread.trap()->is_host_failure) {
      return failure(fmt::format("{} is damaged: {}", recording.name, thread.trap()->message));
    }
    if (dependence.count > 0) report.notes.push_back(describe(dependence));
    return {};
  }
  if (found->fault.kind == PlaybackFault::Kind::kDamaged) return damage_in(recording, *found);
  Divergence divergence{recording.name, {}, found->call, found->step, found->fault.message};
  if (!recording.instances.empty()) divergence.instance = recording.instances.front().id;
  if (dependence.count > 0) divergence.message += "; before that, " + describe(dependence);
  report.divergences.push_back(std::move(divergence));
  return {};
}

}  // namespace

Result<ReplayReport> verify(const RecordedTrace& trace, std::uint64_t max_steps) {
  ReplayReport report{.skipped = trace.skipped};
  DecodedModules decoded;
  for (const Recording& recording : trace.recordings) {
    const Result<> verified = verify_one(trace, recording, max_steps, decoded, report);
    if (!verified) return std::unexpected(verified.error());
  }
  return report;
}

Result<const Recording*> choose_recording(const RecordedTrace& trace,
                                          std::optional<std::uint64_t> instance) {
  const auto first_that = [&](const auto& condition) -> const Recording* {
    const auto found = std::ranges::find_if(trace.recordings, condition);
    return found == trace.recordings.end() ? nullptr : &*found;
  };
  if (instance) {
    const Recording* owner = first_that([&](const Recording& each) {
      return std::ranges::contains(each.instances, *instance, &Recording::Instance::id);
    });
    if (owner != nullptr) return owner;
    return failure(fmt::format("the trace has no recorded instance {}", *instance));
  }
  const auto is_fatal = [](const Recording& each) { return each.fatal_call.has_value(); };
  if (const Recording* fatal = first_that(is_fatal)) return fatal;
  if (const Recording* failed = first_that(&Recording::has_failure)) return failed;
  if (const Recording* busy = first_that(&Recording::calls)) return busy;
  if (!trace.skipped.empty()) return failure("the trace has no recorded call: " + trace.skipped[0]);
  return failure("the trace has no recorded call into Wasm; make one with `borescope run --wasm`");
}

Result<std::uint64_t> first_step_of_call(const RecordedTrace& trace, const Recording& recording,
                                         std::uint64_t call) {
  if (call >= recording.calls) {
    return failure(fmt::format("there is no call {}: the recording has {}, counted from 0", call,
                               recording.calls));
  }
  DecodedModules decoded;
  const auto player = make_player(trace, recording, {.stop_before_call = call}, decoded);
  if (!player) return std::unexpected(player.error());
  interp::Store store;
  interp::Thread thread(store, **player);
  run_to_end(thread, interp::Thread::kNoLimit);
  if (!thread.trap() || !thread.trap()->is_host_failure) return thread.steps();
  return failure(fmt::format("at step {}, {}", thread.steps(), thread.trap()->message));
}

}  // namespace borescope::replay
