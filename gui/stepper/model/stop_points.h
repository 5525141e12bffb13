#pragma once

#include "core/debug/debugger.h"
#include "gui/stepper/model/listed_module.h"

namespace borescope::gui {

// What the user has chosen in the code or the source.
struct Cursor {
  Site site;
  // The steps at which a source line begins. Empty when an instruction was chosen.
  std::vector<interp::CodeLocation> line_starts;

  // Where to stop for it.
  std::vector<interp::CodeLocation> locations() const;
};

// For a line without code, the next that has some. Empty if none has.
std::optional<Cursor> cursor_for_line(const ListedModule& module, const std::string& file,
                                      std::uint32_t line);

// Breakpoints and watchpoints. They are kept apart from the debugger so that they can be changed
// before a run starts and while it moves, and so that they outlast it.
class StopPoints {
 public:
  const std::vector<replay::StopPoint>& all() const { return points_; }
  const replay::StopPoint* find(std::uint32_t id) const;
  bool breaks_at(interp::CodeLocation location) const;
  bool watches(const interp::Place& place) const;

  // Each removes those that are there, or else adds one.
  void toggle_breakpoint(const Modules& modules, const Cursor& cursor);
  void toggle_watchpoint(const interp::Place& place, const QString& label);
  void remove(std::uint32_t id);
  void clear() { points_.clear(); }
  // For the same program, opened again.
  void move_to(const Modules& before, const Modules& after);

 private:
  std::vector<replay::StopPoint> points_;
  std::uint32_t last_id_ = 0;
};

// "4 bytes at 0x400"
QString range_text(interp::AddressRange range);

}  // namespace borescope::gui
