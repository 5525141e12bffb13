#pragma once

#include <QTemporaryFile>
#include <atomic>
#include <functional>
#include <map>

#include "gui/stepper/model/host_journal.h"
#include "gui/stepper/model/snapshot.h"

namespace borescope::gui {

// Opens the same program each time, on any thread. Its output goes to the descriptor, if not -1.
using ProgramOpener = std::function<Result<replay::Program>(int output)>;

// A session with a memory of the steps around it. One thread at a time may use it, apart from
// the members that say otherwise.
class Run {
 public:
  using Movement = std::function<replay::Stop(Run&)>;

  // Modules that are among `known` are not listed again.
  static Result<std::shared_ptr<Run>> open(const ProgramOpener& opener, const Modules& known);
  Run(replay::Program program, std::unique_ptr<QTemporaryFile> output, const Modules& known);

  replay::Session& session() { return session_; }
  // `frame` is the one that the user has selected.
  Snapshot move(const Movement& movement, const replay::StopPoints& points, std::uint32_t frame);

  // For movements. The first runs a little way, which is enough to learn the length of most runs.
  void look_ahead();
  replay::Stop go_to(std::uint64_t step);
  replay::Stop go_to_opening();
  replay::Stop go_to_call(std::uint64_t call);
  replay::Stop go_to_trap();
  replay::Stop go_to_last_write(const interp::Place& place);
  // Of the value that the selected frame keeps there, or else of the failure.
  replay::Stop go_to_origin(const std::optional<replay::Home>& home, const QString& title);
  replay::Stop go_to_hop(std::uint64_t step) { return session_.go_to_hop(step); }

  // These are for any thread.
  const Modules& modules() const { return modules_; }
  const HostJournal& journal() const { return *journal_; }
  // The end of what the program had written before `step`.
  std::string output_before(std::uint64_t step) const;
  std::uint64_t progress() const { return debugger_.progress(); }
  // Call it before handing a movement to another thread.
  void allow_moving() { is_halted_ = false; }
  // A movement that is just beginning can miss this, so repeat it while it returns true.
  bool halt();

 private:
  void note_history(bool has_just_stepped);
  void note_step();
  StepRecord record_of(const interp::StepEffect& effect) const;
  std::vector<ShownValue> shown(std::span<const interp::Value> values) const;
  NamedValues final_locals();
  Snapshot snapshot();

  std::unique_ptr<QTemporaryFile> output_file_;
  int output_;
  HostJournal* journal_ = nullptr;
  replay::Session session_;
  replay::Debugger& debugger_ = session_.debugger();
  Modules modules_;
  std::map<std::uint64_t, StepRecord> history_;
  QString remark_;
  std::optional<ShownOrigin> origin_;
  std::atomic<bool> is_halted_ = false;
  std::atomic<bool> is_moving_ = false;
};

}  // namespace borescope::gui
