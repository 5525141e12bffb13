#pragma once

#include "core/debug/stop_points.h"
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

using replay::StopPoints;

// Those on the cursor's instruction, or anywhere on its line.
std::vector<std::uint32_t> breakpoints_at(const StopPoints& points, const Modules& modules,
                                          const Cursor& cursor);
// Returns its id, or 0 where there is no code.
std::uint32_t add_breakpoint_at(StopPoints& points, const Modules& modules, const Cursor& cursor);

// "4 bytes at 0x400"
QString range_text(interp::AddressRange range);

}  // namespace borescope::gui
