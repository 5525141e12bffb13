#include "gui/stepper/views/source_view.h"

#include <QToolTip>

#include "core/debug/hover.h"
#include "core/debug/source_files.h"
#include "core/wasm/source/assembler.h"
#include "gui/model/names.h"
#include "gui/stepper/views/parts.h"
#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

constexpr std::size_t kTabWidth = 4;
constexpr std::size_t kMostColumns = 1000;

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (text = wasm::without_byte_order_mark(text); !text.empty();) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end);
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
  return lines;
}

QString without_tabs(std::string_view line) {
  std::string text;
  for (const char each : line.substr(0, kMostColumns + 1)) {
    text.append(each == '\t' ? kTabWidth - text.size() % kTabWidth : 1, each == '\t' ? ' ' : each);
  }
  return one_line(text);
}

}  // namespace

SourceView::SourceView(Stepper& stepper) : stepper_(stepper) {
  setObjectName("source");
  connect(&stepper, &Stepper::modules_changed, this, [this] { show_file(nullptr, {}, {}); });
  connect(&stepper, &Stepper::cursor_changed, this, &SourceView::follow_cursor);
  for (const auto signal : {&Stepper::values_changed, &Stepper::points_changed}) {
    connect(&stepper, signal, this, &SourceView::find_marks);
  }
}

void SourceView::follow_cursor() {
  job_.cancel();
  const Site& site = stepper_.cursor().site;
  std::optional<wasm::SourceLocation> place = site.source();
  // At a function's header, show where the function starts.
  if (site.module && site.module->has_lines() && site.offset == 0) {
    const std::vector<interp::CodeLocation> first = stepper_.cursor().locations();
    if (!first.empty()) place = site.module->symbols()->lines.find(first.front().offset);
  }
  if (!place) return set_cursor_row(-1);
  if (site.module == module_ && place->file == file_) {
    return set_cursor_row(place->line <= lines_.size() ? static_cast<int>(place->line) - 1 : -1);
  }
  job_.start([this, module = site.module->shared_from_this(), file = place->file,
              folder = spare_folder_](trace::Progress&) {
    return [this, module, file, text = replay::SourceFiles{folder}.text(*module->symbols(), file)] {
      show_file(module.get(), file, text);
      follow_cursor();
    };
  });
}

void SourceView::show_file(const ListedModule* module, std::string file,
                           std::optional<std::string> text) {
  const bool is_found = text.has_value();
  module_ = module;
  file_ = std::move(file);
  text_ = std::move(text).value_or("");
  lines_ = split_lines(text_);
  has_code_.assign(lines_.size(), false);
  if (module) {
    for (const std::uint32_t line : module->symbols()->lines.lines_with_code(file_)) {
      if (line <= lines_.size()) has_code_[line - 1] = true;
    }
  }
  std::size_t longest = 0;
  for (const std::string_view line : lines_) {
    longest = std::max(longest, line.size() + (kTabWidth - 1) * std::ranges::count(line, '\t'));
  }
  reset_rows(static_cast<int>(std::min(longest, kMostColumns) +
                              QString::number(lines_.size()).size() + 3));
  find_marks();
  if (on_file_changed) on_file_changed(one_line(file_), is_found);
}

std::optional<wasm::SourceLocation> SourceView::place_in_file(const Site& site) const {
  const std::optional<wasm::SourceLocation> place = site.source();
  return place && site.module == module_ && place->file == file_ ? place : std::nullopt;
}

void SourceView::find_marks() {
  arrow_ = stepper_.frame_site() ? place_in_file(*stepper_.frame_site()) : std::nullopt;
  breakpoint_rows_.clear();
  for (const replay::StopPoint& point : stepper_.points().all()) {
    for (const interp::CodeLocation location : point.locations) {
      if (const auto place = place_in_file(site_of(stepper_.modules(), location))) {
        breakpoint_rows_.insert(static_cast<int>(place->line) - 1);
      }
    }
  }
  viewport()->update();
}

QString SourceView::row_text(int row) const {
  return without_tabs(lines_[row]);
}

LineView::Arrow SourceView::arrow_at(int row) const {
  if (!arrow_ || !stepper_.snapshot() || std::cmp_not_equal(arrow_->line, row + 1)) {
    return Arrow::kNone;
  }
  if (stepper_.is_in_caller()) return Arrow::kCaller;
  return stepper_.snapshot()->failure ? Arrow::kFault : Arrow::kCurrent;
}

void SourceView::choose_row(int row) {
  std::optional<Cursor> cursor = cursor_for_line(*module_, file_, row + 1);
  // Below the last code there is nothing to break at, so the cursor must not stay where it was.
  const Site& site = stepper_.cursor().site;
  const std::uint32_t function = site.module == module_ ? site.function : kDeclarations;
  const std::uint32_t end =
      function == kDeclarations ? 0 : module_->module().functions[function].body.end;
  stepper_.set_cursor(cursor.value_or(Cursor{{module_, function, end}}));
}

qreal SourceView::text_margin() const {
  return (1.5 + static_cast<qreal>(QString::number(lines_.size()).size())) * column_width();
}

QPoint SourceView::point_of(int row, std::size_t byte) const {
  const qreal width =
      QFontMetricsF(font()).horizontalAdvance(without_tabs(lines_[row].substr(0, byte)));
  return {kGutterWidth - horizontalScrollBar()->value() + qRound(text_margin() + width),
          row_rect(row).center().y()};
}

QString SourceView::value_at(QPoint point) const {
  const int row = first_visible_row() + point.y() / row_height();
  if (row >= row_count() || !stepper_.debugger()) return {};
  const replay::Scope scope = stepper_.scope();
  if (scope.code().module != module_->symbols().get() || point.x() < point_of(row, 0).x())
    return {};
  const auto bytes = std::views::iota(std::size_t{0}, std::min(lines_[row].size(), kMostColumns));
  const std::size_t byte = *std::ranges::partition_point(
      bytes, [&](std::size_t each) { return point_of(row, each + 1).x() <= point.x(); });
  return one_line(hover_text(scope, file_, row + 1, lines_[row], byte).value_or(""));
}

bool SourceView::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return LineView::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QToolTip::showText(help->globalPos(), plain_tooltip(value_at(help->pos())), viewport());
  return true;
}

void SourceView::paint_row(QPainter& painter, int row, const QRect& rect) const {
  const auto digits = QString::number(lines_.size()).size();
  const qreal x = text_margin();
  draw_text(painter, column_width() / 2, rect, QString::number(row + 1).rightJustified(digits),
            theme().tint(theme().faint_text, has_code_[row] ? 1 : 0.45));
  const QString text = row_text(row);
  draw_text(painter, x, rect, text,
            text.trimmed().startsWith("//") ? theme().faint_text : theme().text);
  if (arrow_at(row) == Arrow::kNone || arrow_->column == 0) return;
  const QString before = without_tabs(lines_[row].substr(0, arrow_->column - 1));
  painter.fillRect(QRectF(x + QFontMetricsF(font()).horizontalAdvance(before), rect.bottom() - 1,
                          column_width(), 2),
                   theme().accent);
}

}  // namespace borescope::gui
