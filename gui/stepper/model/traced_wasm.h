#pragma once

#include "core/replay/playback/recorded_trace.h"
#include "gui/model/document.h"
#include "gui/stepper/model/run.h"

namespace borescope::gui {

// The Wasm that a trace carries, and how its steps lie on the timeline. Any thread may read it.
class TracedWasm {
 public:
  // Whether it is worth loading. This is quick.
  static bool is_in(const trace::Trace& trace);
  static Result<std::shared_ptr<const TracedWasm>> load(std::shared_ptr<const Document> document);

  // A run, and a place in it.
  struct Target {
    // Null in a trace of `wasm run`, which has only one run.
    const replay::Recording* recording = nullptr;
    Run::Movement movement;
  };
  // The trap if there is one, or else the first step.
  Result<Target> opening() const;
  // For an event that is_wasm_event().
  Result<Target> target_of(EventId event) const;
  bool has_trap() const;

  ProgramOpener opener(const replay::Recording* recording, const std::string& source_folder) const;

  // Between the boundaries of recorded calls, which have times, steps are taken as evenly spaced.
  // Empty when the timeline does not have that step.
  std::optional<Time> time_of(const replay::Recording* recording, const HostJournal& journal,
                              std::uint64_t step) const;

  // The recorded call that last began or ended by `step`, or kNone.
  EventId call_at(const replay::Recording& recording, const HostJournal& journal,
                  std::uint64_t step) const;

 private:
  std::optional<Time> time_of(const replay::Recording& recording,
                              const HostJournal::Boundary& boundary) const;

  std::shared_ptr<const Document> document_;
  std::shared_ptr<const replay::RecordedTrace> recorded_;
  bool is_timed_by_step_ = false;
};

bool is_wasm_event(const trace::Trace& trace, EventId event);

}  // namespace borescope::gui
