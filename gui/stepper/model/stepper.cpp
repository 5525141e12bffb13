#include "gui/stepper/model/stepper.h"

namespace borescope::gui {
namespace {

constexpr int kTickMilliseconds = 100;
// A key that is held down must not go on stepping for long after it is let go.
constexpr std::size_t kMostWaiting = 8;

}  // namespace

Stepper::Stepper() {
  ticker_.setInterval(kTickMilliseconds);
  connect(&ticker_, &QTimer::timeout, this, [this] {
    is_slow_ = true;
    if (is_halting_) halt();
    emit status_changed();
  });
}

Stepper::~Stepper() {
  blockSignals(true);
  drop_run();
}

const replay::Debugger* Stepper::debugger() const {
  return snapshot_ && !is_busy() ? &run_->session().debugger() : nullptr;
}

const HostJournal& Stepper::fullest_journal() const {
  return surveyed_ && !is_bare_ ? *surveyed_->journal : run_->journal();
}

Stepper::Length Stepper::length() const {
  using enum Length::Certainty;
  if (!snapshot_) return {};
  if (snapshot_->total_steps) return {*snapshot_->total_steps, kExact};
  if (!surveyed_ || surveyed_->steps < snapshot_->furthest_step) return {snapshot_->furthest_step};
  // The survey's run had clocks and random numbers of its own.
  const bool may_differ = is_bare_ && modules_.front()->module().imported_function_count > 0;
  return {surveyed_->steps, may_differ ? kAbout : kExact};
}

void Stepper::fail(const QString& message) {
  error_ = message;
  emit status_changed();
}

void Stepper::step_into(Direction direction) {
  request({[direction, by_line = steps_by_line_](Run& run) {
    return by_line ? run.session().step_line(direction) : run.session().step_instruction(direction);
  }});
}

void Stepper::step_over(Direction direction) {
  request({[direction, by_line = steps_by_line_](Run& run) {
    return by_line ? run.session().next_line(direction) : run.session().next_instruction(direction);
  }});
}

void Stepper::step_out(Direction direction) {
  request({[direction](Run& run) { return run.session().finish(direction); }});
}

void Stepper::resume(Direction direction) {
  request({[direction](Run& run) { return run.session().resume(direction); }, true});
}

void Stepper::run_to_cursor(Direction direction) {
  const std::vector<interp::CodeLocation> locations = cursor_.locations();
  if (locations.empty()) return fail("There is no instruction at the cursor to run to.");
  request({[=](Run& run) { return run.session().run_to(direction, locations); }, true});
}

void Stepper::seek(Run::Movement movement) {
  pause();
  request({std::move(movement)});
}

void Stepper::go_to(std::uint64_t step) {
  seek([step](Run& run) { return run.go_to(step); });
}

void Stepper::go_to_last_write(const interp::Place& place) {
  seek([place](Run& run) { return run.go_to_last_write(place); });
}

void Stepper::go_to_origin(const std::optional<replay::Home>& home, const QString& title) {
  // The home is good only at this step.
  if (!is_busy()) seek([=](Run& run) { return run.go_to_origin(home, title); });
}

void Stepper::pause() {
  waiting_.clear();
  restarts_ = false;
  halt();
}

void Stepper::halt() {
  if (!is_busy() || !run_) return;
  is_halting_ = true;
  run_->halt();
}

void Stepper::request(Request request) {
  if ((!run_ && !is_busy()) || waiting_.size() == kMostWaiting) return;
  waiting_.push_back(std::move(request));
  start_next();
}

void Stepper::start_job(BackgroundJob::Work work) {
  job_.start(std::move(work));
  ticker_.start();
}

void Stepper::end_job() {
  ticker_.stop();
  is_slow_ = is_halting_ = restarts_ = false;
}

void Stepper::start_next() {
  if (is_busy() || !run_ || waiting_.empty()) return;
  current_ = std::move(waiting_.front());
  waiting_.pop_front();
  run_->allow_moving();
  start_job([this, run = run_, movement = current_.movement, points = points_,
             frame = frame_](trace::Progress&) {
    const auto snapshot = std::make_shared<Snapshot>(run->move(movement, points, frame));
    return [this, snapshot] { arrive(std::move(*snapshot)); };
  });
}

void Stepper::arrive(Snapshot snapshot) {
  if (restarts_ && snapshot.stop.reason == interp::StopReason::kInterrupted) {
    waiting_.push_front(current_);
  }
  end_job();
  snapshot_ = std::move(snapshot);
  error_.clear();
  frame_ = snapshot_->selected_frame;
  if (snapshot_->origin) origin_ = *snapshot_->origin;
  if (const ProgramOpener opener = std::exchange(unsurveyed_, {});
      opener && !snapshot_->total_steps) {
    survey_.emplace(opener, [this](Survey::Outcome outcome) {
      surveyed_ = std::move(outcome);
      emit status_changed();
    });
  }
  emit moved();
  const auto in_wasm =
      std::ranges::find_if(snapshot_->frames.begin() + frame_, snapshot_->frames.end(),
                           [](const StackFrame& frame) { return frame.site.module != nullptr; });
  if (in_wasm != snapshot_->frames.end()) {
    set_cursor({in_wasm->site});
  } else if (const StepRecord* last = snapshot_->last()) {
    set_cursor({last->site});
  }
  emit values_changed();
  emit status_changed();
  start_next();
}

void Stepper::set_format(Format format) {
  format_ = format;
  emit values_changed();
}

void Stepper::select_frame(std::uint32_t frame) {
  if (!snapshot_ || frame >= snapshot_->frames.size()) return;
  frame_ = frame;
  if (frame_site()->module) set_cursor({*frame_site()});
  emit values_changed();
}

const Site* Stepper::frame_site() const {
  return snapshot_ && frame_ < snapshot_->frames.size() ? &snapshot_->frames[frame_].site : nullptr;
}

void Stepper::set_cursor(Cursor cursor) {
  cursor_ = std::move(cursor);
  emit cursor_changed();
}

}  // namespace borescope::gui
