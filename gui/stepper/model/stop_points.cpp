#include "gui/stepper/model/stop_points.h"

#include "core/debug/locations.h"
#include "gui/model/names.h"

namespace borescope::gui {

using interp::CodeLocation;
using replay::StopPoint;

std::vector<CodeLocation> Cursor::locations() const {
  if (!line_starts.empty()) return line_starts;
  if (!site.module || !site.module->symbols() || site.function == kDeclarations) return {};
  const wasm::Module& module = site.module->module();
  const wasm::Function& function = module.functions[site.function];
  if (function.is_imported) return locations_of_function(*site.module->symbols(), site.function);
  const auto step =
      site.module->symbols()->step_at_or_after(std::max(site.offset, function.body.begin));
  if (!step) return {};
  return {{&module, *step}};
}

std::optional<Cursor> cursor_for_line(const ListedModule& module, const std::string& file,
                                      std::uint32_t line) {
  Cursor cursor{.line_starts = locations_of_line(*module.symbols(), file, line)};
  if (cursor.line_starts.empty()) return std::nullopt;
  cursor.site = site_of({module.shared_from_this()}, cursor.line_starts.front());
  return cursor;
}

std::vector<std::uint32_t> breakpoints_at(const StopPoints& points, const Modules& modules,
                                          const Cursor& cursor) {
  const std::vector<CodeLocation> locations = cursor.locations();
  const auto line = cursor.line_starts.empty() ? std::nullopt : cursor.site.source();
  const auto is_at_cursor = [&](CodeLocation location) {
    if (std::ranges::contains(locations, location)) return true;
    const auto other = line ? site_of(modules, location).source() : std::nullopt;
    return other && other->file == line->file && other->line == line->line;
  };
  std::vector<std::uint32_t> ids;
  for (const StopPoint& point : points.all()) {
    if (std::ranges::any_of(point.locations, is_at_cursor)) ids.push_back(point.id);
  }
  return ids;
}

std::uint32_t add_breakpoint_at(StopPoints& points, const Modules& modules, const Cursor& cursor) {
  std::vector<CodeLocation> locations = cursor.locations();
  if (locations.empty()) return 0;
  const Site site = site_of(modules, locations.front());
  const QString label = cursor.site.module->module().functions[cursor.site.function].is_imported
                            ? "calls of " + cursor.site.name()
                            : site.name() + " at " + site.position();
  return points.add({.label = label.toStdString(), .locations = std::move(locations)});
}

QString range_text(interp::AddressRange range) {
  return counted_text(range.size, "byte") + " at " + hex_text(range.address);
}

}  // namespace borescope::gui
