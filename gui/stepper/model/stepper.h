#pragma once

#include <QObject>
#include <QTimer>
#include <deque>

#include "gui/model/background_job.h"
#include "gui/stepper/model/stop_points.h"
#include "gui/stepper/model/survey.h"
#include "gui/stepper/model/value_format.h"

namespace borescope::gui {

// What is being debugged and where it has stopped. Views change it and follow its signals; none
// knows another. All execution happens off the UI thread.
class Stepper : public QObject {
  Q_OBJECT

 public:
  using Direction = replay::Direction;

  Stepper();
  ~Stepper() override;

  // A bare module, valid or not. It runs once invoke() names a function.
  void open_module(std::string bytes, const std::string& path);
  void invoke(std::uint32_t function, const QString& arguments);
  // A recorded program, at wherever `opening` leads. With `keeps_points` it must be the same one.
  void open_program(const ProgramOpener& opener, Run::Movement opening, bool keeps_points = false);
  void close();

  const Modules& modules() const { return modules_; }
  bool is_bare() const { return is_bare_; }
  // Null until a run has stopped somewhere.
  const Snapshot* snapshot() const { return snapshot_ ? &*snapshot_ : nullptr; }
  // Only for the members that any thread may use.
  const Run* run() const { return run_.get(); }
  // Null while it moves. Views read values and memory through it, and copy only what they show.
  const replay::Debugger* debugger() const;
  // What the selected frame sees. It needs debugger() too.
  replay::Scope scope() const { return run_->session().scope_of(frame_); }
  // The journal that knows the most of the run.
  const HostJournal& fullest_journal() const;
  const QString& error() const { return error_; }
  void fail(const QString& message);
  const QStringList& notes() const { return notes_; }

  struct Length {
    enum class Certainty : std::uint8_t { kAtLeast, kAbout, kExact };
    std::uint64_t steps = 0;
    Certainty certainty = Certainty::kAtLeast;
  };
  Length length() const;

  // These wait their turn, so that no key press is lost.
  void step_into(Direction direction);
  void step_over(Direction direction);
  void step_out(Direction direction);
  void resume(Direction direction);
  void run_to_cursor(Direction direction);
  // These replace whatever is in progress.
  void seek(Run::Movement movement);
  void go_to(std::uint64_t step);
  void go_to_last_write(const interp::Place& place);
  // Of a value of the selected frame, or else of the failure.
  void go_to_origin(const std::optional<replay::Home>& home, const QString& title);
  void pause();

  bool is_busy() const { return job_.is_running(); }
  // Busy for long enough that the user should see it.
  bool is_slow() const { return is_slow_; }

  bool steps_by_line() const { return steps_by_line_; }
  void set_steps_by_line(bool by_line) { steps_by_line_ = by_line; }
  Format format() const { return format_; }
  void set_format(Format format);
  std::uint32_t frame() const { return frame_; }
  // Whether the selected frame is waiting for a call to return.
  bool is_in_caller() const { return frame_site() && snapshot_->frames[frame_].wasm_frame > 0; }
  void select_frame(std::uint32_t frame);
  // Of the selected frame. Null when there is none.
  const Site* frame_site() const;
  const Cursor& cursor() const { return cursor_; }
  void set_cursor(Cursor cursor);

  const StopPoints& points() const { return points_; }
  void change_points(const std::function<void(StopPoints&)>& change);
  void toggle_breakpoint();
  // Of the breakpoint at the cursor. Setting one adds the breakpoint if need be.
  QString condition() const;
  void set_condition(const QString& text);
  bool stops_at_throws() const;
  void set_stops_at_throws(bool stops);

  const QStringList& watched_expressions() const { return expressions_; }
  void watch_expression(const QString& expression);
  void forget_expression(const QString& expression);
  // The last that was asked for in this run.
  const ShownOrigin& origin() const { return origin_; }

 signals:
  void modules_changed();
  // There is a new snapshot, or none. values_changed() follows.
  void moved();
  // Also after a change of frame or format.
  void values_changed();
  void cursor_changed();
  void points_changed();
  // Progress, errors and the run's length.
  void status_changed();
  void address_requested(std::uint64_t address);

 private:
  struct Request {
    Run::Movement movement;
    bool can_restart = false;  // It means the same from any step on its way.
  };

  void start_job(BackgroundJob::Work work);
  void end_job();
  void drop_run();
  void set_modules(Modules modules);
  void adopt(std::shared_ptr<Run> run, const ProgramOpener& opener, Run::Movement opening);
  void request(Request request);
  void start_next();
  void arrive(Snapshot snapshot);
  void halt();

  Modules modules_;
  bool is_bare_ = false;
  std::shared_ptr<Run> run_;
  std::optional<Snapshot> snapshot_;
  QString error_;
  QStringList notes_;

  ProgramOpener unsurveyed_;
  std::optional<Survey> survey_;
  std::optional<Survey::Outcome> surveyed_;

  BackgroundJob job_;
  Request current_;
  std::deque<Request> waiting_;
  QTimer ticker_;
  bool is_slow_ = false;
  bool is_halting_ = false;
  bool restarts_ = false;

  // The run has a copy, so these can change before it starts and while it moves, and outlast it.
  StopPoints points_;
  QStringList expressions_;
  ShownOrigin origin_;
  Cursor cursor_;
  std::uint32_t frame_ = 0;
  Format format_ = Format::kSigned;
  bool steps_by_line_ = false;
};

}  // namespace borescope::gui
