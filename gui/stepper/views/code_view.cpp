#include "gui/stepper/views/code_view.h"

#include <ranges>

#include "gui/model/names.h"
#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

using wasm::LineKind;
using wasm::ListingLine;

constexpr std::size_t kMostRecentListings = 64;
constexpr std::size_t kMostTargetsShown = 8;
constexpr int kByteColumns = 3 * kBytesPerRow;
constexpr int kArrowColumns = 2;
// A compiled switch nests hundreds of blocks. Only this many levels are indented, counted from
// the shallowest row in view.
constexpr std::uint32_t kMostLevels = 6;
constexpr qreal kColumnsPerLevel = 1.5;

QColor mnemonic_colour(const ListingLine& line) {
  const wasm::OpcodeInfo& opcode = info(line.opcode);
  if (!is_step(line.opcode)) return theme().faint_text;
  if (opcode.text.contains("call")) return theme().good;
  if (opcode.is_access() || opcode.text.starts_with("memory.")) return theme().cause;
  const bool is_control = opcode.text.starts_with("br") || opcode.text.contains("throw") ||
                          line.opcode == wasm::Opcode::kIf ||
                          line.opcode == wasm::Opcode::kReturn ||
                          line.opcode == wasm::Opcode::kUnreachable;
  if (!is_control) return theme().text;
  return theme().is_dark ? QColor(0xd0a8ff) : QColor(0x7a35c9);
}

}  // namespace

CodeView::CodeView(Stepper& stepper) : stepper_(stepper) {
  setObjectName("code");
  connect(&stepper, &Stepper::modules_changed, this, [this] { recent_.clear(); });
  connect(&stepper, &Stepper::cursor_changed, this, &CodeView::follow_cursor);
  for (const auto signal : {&Stepper::values_changed, &Stepper::points_changed}) {
    connect(&stepper, signal, viewport(), qOverload<>(&QWidget::update));
  }
}

void CodeView::follow_cursor() {
  const Site& site = stepper_.cursor().site;
  job_.cancel();
  if (!site.module) return show_listing(nullptr);
  const auto known = std::ranges::find_if(recent_, [&](const auto& listing) {
    return listing->module.get() == site.module && listing->function == site.function;
  });
  if (known != recent_.end()) {
    show_listing(*known);
    return set_cursor_row(listing_->row_at(site.offset));
  }
  job_.start(
      [this, module = site.module->shared_from_this(), function = site.function](trace::Progress&) {
        return [this, listing = std::make_shared<Listing>(*module, function)] {
          recent_.push_front(listing);
          if (recent_.size() > kMostRecentListings) recent_.pop_back();
          follow_cursor();
        };
      });
}

void CodeView::show_listing(std::shared_ptr<const Listing> listing) {
  if (listing == listing_) return;
  listing_ = std::move(listing);
  if (!listing_) return reset_rows(0);
  offset_digits_ = static_cast<int>(hex_text(listing_->module->module().bytes.size()).size());
  std::size_t longest = 0;
  for (const ListingLine& line : listing_->lines) longest = std::max(longest, line.text.size());
  const qreal indent = kColumnsPerLevel * std::min(listing_->greatest_depth, kMostLevels);
  reset_rows(offset_digits_ + kByteColumns + kArrowColumns + 4 + qRound(indent) +
             static_cast<int>(std::min<std::size_t>(longest, 1000)));
}

int CodeView::row_count() const {
  return listing_ ? static_cast<int>(listing_->lines.size()) : 0;
}

QString CodeView::row_text(int row) const {
  return one_line(listing_->lines[row].text);
}

LineView::Arrow CodeView::arrow_at(int row) const {
  if (row == listing_->error_row) return Arrow::kFault;
  const Site* site = stepper_.frame_site();
  if (!site || site->module != listing_->module.get() || site->function != listing_->function ||
      !listing_->lines[row].bytes.contains(site->offset)) {
    return Arrow::kNone;
  }
  if (stepper_.is_in_caller()) return Arrow::kCaller;
  return stepper_.snapshot()->failure ? Arrow::kFault : Arrow::kCurrent;
}

bool CodeView::has_breakpoint(int row) const {
  return listing_->is_step(row) && stepper_.points().breaks_at({&listing_->module->module(),
                                                                listing_->lines[row].bytes.begin});
}

void CodeView::choose_row(int row) {
  stepper_.set_cursor(
      {{listing_->module.get(), listing_->function, listing_->lines[row].bytes.begin}});
}

void CodeView::activate_row(int row) {
  const ListedModule* module = listing_->module.get();
  if (const auto callee = listing_->callees.find(row); callee != listing_->callees.end()) {
    stepper_.set_cursor({{module, callee->second}});
  } else if (const auto to = listing_->targets.find(row); to != listing_->targets.end()) {
    stepper_.set_cursor({{module, listing_->function, listing_->lines[to->second[0]].bytes.begin}});
  }
}

qreal CodeView::text_x(std::uint32_t depth) const {
  std::uint32_t shallowest = 0;
  if (listing_->greatest_depth > kMostLevels) {
    const auto in_view =
        std::span(listing_->lines)
            .subspan(first_visible_row())
            .first(std::min(visible_rows() + 1, row_count() - first_visible_row()));
    shallowest = std::ranges::min_element(in_view, {}, &ListingLine::depth)->depth;
  }
  const std::uint32_t level = std::min(depth - std::min(depth, shallowest), kMostLevels);
  return (offset_digits_ + 2 + kByteColumns + kArrowColumns + kColumnsPerLevel * level) *
         column_width();
}

void CodeView::paint_bytes(QPainter& painter, int row, const QRect& rect) const {
  const wasm::ByteRange range = listing_->lines[row].bytes;
  const std::string& bytes = listing_->module->module().bytes;
  const std::uint32_t fault =
      row == listing_->error_row ? listing_->module->error()->offset : UINT32_MAX;
  if (range.empty() && fault == UINT32_MAX) return;
  draw_text(painter, column_width() / 2, rect,
            "0x" + QString::number(range.begin, 16).rightJustified(offset_digits_ - 2, '0'),
            theme().faint_text);
  qreal x = (offset_digits_ + 2) * column_width();
  const QColor faint = theme().tint(theme().faint_text, 0.75);
  // A long instruction is cut so that an offending byte still shows.
  const std::uint32_t first =
      range.contains(fault) && fault - range.begin >= kBytesPerRow ? fault : range.begin;
  if (first != range.begin) draw_text(painter, x - column_width(), rect, "…", faint);
  const std::uint32_t end = std::min(std::max(range.end, first + 1), first + kBytesPerRow);
  for (std::uint32_t at = first; at < end; ++at, x += 3 * column_width()) {
    const QString text = at < range.end ? QByteArray(1, bytes[at]).toHex() : "__";
    if (at == fault) {
      painter.fillRect(QRectF(x - 2, rect.top(), 2 * column_width() + 4, rect.height()),
                       theme().danger);
    }
    draw_text(painter, x, rect, text, at == fault ? theme().base : faint);
  }
  if (end < range.end) draw_text(painter, x - column_width(), rect, "…", faint);
}

QString CodeView::targets_text(int row) const {
  const auto found = listing_->targets.find(row);
  if (found == listing_->targets.end()) return {};
  QString text = listing_->lines[row].opcode == wasm::Opcode::kIf ? "  else" : " ";
  for (const int target : found->second | std::views::take(kMostTargetsShown)) {
    text += (target < row ? " ↑" : " ↓") + hex_text(listing_->lines[target].bytes.begin);
  }
  return found->second.size() > kMostTargetsShown ? text + " …" : text;
}

void CodeView::paint_row(QPainter& painter, int row, const QRect& rect) const {
  const ListingLine& line = listing_->lines[row];
  paint_bytes(painter, row, rect);
  qreal x = text_x(line.depth);
  for (qreal guide = text_x(0); guide < x - 1; guide += kColumnsPerLevel * column_width()) {
    painter.fillRect(qRound(guide) + 2, rect.top(), 1, rect.height(), theme().band);
  }
  const QString text = row_text(row);
  if (row - 1 == listing_->error_row) {
    draw_text(painter, (offset_digits_ + 2) * column_width(), rect, "↑ " + text, theme().danger);
  } else if (line.kind != LineKind::kInstruction) {
    draw_text(painter, x, rect, text, text.startsWith(";;") ? theme().faint_text : theme().text);
  } else {
    const qsizetype split = text.section(' ', 0, 0).size();
    x = draw_text(painter, x, rect, text.first(split), mnemonic_colour(line));
    x = draw_text(painter, x, rect, text.sliced(split),
                  is_step(line.opcode) ? theme().accent : theme().faint_text);
    draw_text(painter, x, rect, targets_text(row), theme().faint_text);
  }
}

// Arrows from the branch at the cursor to its targets.
void CodeView::paint_over(QPainter& painter) const {
  if (!listing_) return;
  const auto found = listing_->targets.find(cursor_row());
  if (found == listing_->targets.end()) return;
  const qreal right = text_x(0) - 3;
  const qreal left = right - (kArrowColumns - 0.75) * column_width();
  const auto y_of = [&](int row) { return row_rect(row).center().y() + 0.5; };
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(theme().accent, 1.2));
  painter.setBrush(theme().accent);
  const qreal from = y_of(cursor_row());
  for (const int target : found->second) {
    const qreal to = y_of(target);
    painter.drawPolyline(QPolygonF({{right, from}, {left, from}, {left, to}, {right, to}}));
    painter.drawPolygon(QPolygonF({{right, to}, {right - 4, to - 3}, {right - 4, to + 3}}));
  }
}

}  // namespace borescope::gui
