// Where the user wants to stop, and what to watch.

#include "gui/model/names.h"
#include "gui/stepper/model/stepper.h"

namespace borescope::gui {

void Stepper::change_points(const std::function<void(StopPoints&)>& change) {
  change(points_);
  if (is_busy() && run_ && current_.can_restart && !is_halting_) {
    restarts_ = true;
    halt();
  }
  emit points_changed();
}

void Stepper::toggle_breakpoint() {
  change_points([this](StopPoints& points) {
    const std::vector<std::uint32_t> ids = breakpoints_at(points, modules_, cursor_);
    for (const std::uint32_t id : ids) points.remove(id);
    if (ids.empty()) add_breakpoint_at(points, modules_, cursor_);
  });
}

QString Stepper::condition() const {
  const std::vector<std::uint32_t> ids = breakpoints_at(points_, modules_, cursor_);
  return ids.empty() ? QString() : QString::fromStdString(points_.find(ids[0])->condition_text);
}

void Stepper::set_condition(const QString& text) {
  StopPoints changed = points_;
  const std::vector<std::uint32_t> ids = breakpoints_at(changed, modules_, cursor_);
  replay::StopPoint* point =
      changed.find(ids.empty() ? add_breakpoint_at(changed, modules_, cursor_) : ids[0]);
  if (!point) return fail("There is no instruction at the cursor to break at.");
  const Result<> done = point->set_condition(text.trimmed().toStdString(), symbols_of(modules_));
  fail(done ? QString() : "The condition was not set: " + one_line(done.error().message));
  if (done) change_points([&](StopPoints& points) { points = changed; });
}

bool Stepper::stops_at_throws() const {
  return std::ranges::any_of(points_.all(), &replay::StopPoint::is_for_throws);
}

void Stepper::set_stops_at_throws(bool stops) {
  change_points([stops](StopPoints& points) {
    points.remove_if(&replay::StopPoint::is_for_throws);
    if (stops) points.add({.label = "throw"});
  });
}

void Stepper::watch_expression(const QString& expression) {
  if (!expression.isEmpty() && !expressions_.contains(expression)) expressions_.append(expression);
  emit values_changed();
}

void Stepper::forget_expression(const QString& expression) {
  expressions_.removeAll(expression);
  emit values_changed();
}

}  // namespace borescope::gui
