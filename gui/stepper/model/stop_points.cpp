#include "gui/stepper/model/stop_points.h"

#include "gui/model/names.h"

namespace borescope::gui {

using interp::CodeLocation;
using replay::StopPoint;

std::vector<CodeLocation> Cursor::locations() const {
  if (!line_starts.empty()) return line_starts;
  if (!site.module || !site.module->symbols() || site.function == kDeclarations) return {};
  const wasm::Module& module = site.module->module();
  const wasm::Function& function = module.functions[site.function];
  if (function.is_imported) {
    replay::Symbols symbols;
    symbols.add(site.module->symbols());
    return symbols.resolve(site.module->text_for_function(site.function))
        .value_or(std::vector<CodeLocation>());
  }
  const auto step =
      site.module->symbols()->step_at_or_after(std::max(site.offset, function.body.begin));
  if (!step) return {};
  return {{&module, *step}};
}

std::optional<Cursor> cursor_for_line(const ListedModule& module, const std::string& file,
                                      std::uint32_t line) {
  Cursor cursor;
  for (const std::uint32_t offset : module.symbols()->lines.offsets_of(file, line)) {
    if (const auto step = module.symbols()->step_at_or_after(offset)) {
      cursor.line_starts.push_back({&module.module(), *step});
    }
  }
  if (cursor.line_starts.empty()) return std::nullopt;
  cursor.site = site_of({module.shared_from_this()}, cursor.line_starts.front());
  return cursor;
}

const StopPoint* StopPoints::find(std::uint32_t id) const {
  const auto found = std::ranges::find(points_, id, &StopPoint::id);
  return found == points_.end() ? nullptr : &*found;
}

bool StopPoints::breaks_at(CodeLocation location) const {
  return std::ranges::any_of(points_, [&](const StopPoint& point) {
    return std::ranges::contains(point.locations, location);
  });
}

bool StopPoints::watches(const interp::Place& place) const {
  return std::ranges::any_of(
      points_, [&](const StopPoint& point) { return point.place && point.place->overlaps(place); });
}

void StopPoints::toggle_breakpoint(const Modules& modules, const Cursor& cursor) {
  std::vector<CodeLocation> locations = cursor.locations();
  if (locations.empty()) return;
  const auto line = cursor.line_starts.empty() ? std::nullopt : cursor.site.source();
  const auto is_at_cursor = [&](CodeLocation location) {
    if (std::ranges::contains(locations, location)) return true;
    const auto other = line ? site_of(modules, location).source() : std::nullopt;
    return other && other->file == line->file && other->line == line->line;
  };
  const auto removed = std::erase_if(points_, [&](const StopPoint& point) {
    return std::ranges::any_of(point.locations, is_at_cursor);
  });
  if (removed > 0) return;
  const Site site = site_of(modules, locations.front());
  const QString label = cursor.site.module->module().functions[cursor.site.function].is_imported
                            ? "calls of " + cursor.site.name()
                            : site.name() + " at " + site.position();
  points_.push_back({++last_id_, label.toStdString(), std::move(locations)});
}

void StopPoints::toggle_watchpoint(const interp::Place& place, const QString& label) {
  const auto removed = std::erase_if(
      points_, [&](const StopPoint& point) { return point.place && point.place->overlaps(place); });
  if (removed == 0) points_.push_back({++last_id_, label.toStdString(), {}, place});
}

void StopPoints::remove(std::uint32_t id) {
  std::erase_if(points_, [&](const StopPoint& point) { return point.id == id; });
}

void StopPoints::move_to(const Modules& before, const Modules& after) {
  if (before.size() != after.size()) return clear();
  for (StopPoint& point : points_) {
    for (CodeLocation& location : point.locations) {
      const auto old = std::ranges::find(before, location.module,
                                         [](const auto& listed) { return &listed->module(); });
      location.module = &after[old - before.begin()]->module();
    }
  }
}

QString range_text(interp::AddressRange range) {
  return counted_text(range.size, "byte") + " at " + hex_text(range.address);
}

}  // namespace borescope::gui
