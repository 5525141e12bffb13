#include "gui/stepper/views/hex_view.h"

#include "core/interp/run_limits.h"
#include "gui/stepper/views/row_list.h"
#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

static_assert(interp::kMaxMemory64Pages * wasm::kPageSize / HexView::kRowBytes <= INT_MAX,
              "a scroll bar counts rows in an int");

// In characters from the end of the address. Words of four bytes stand a little apart.
constexpr qreal hex_column(std::uint64_t index) {
  const std::uint64_t word = index / 4;
  return 2 + 2.6 * static_cast<qreal>(index) + 0.8 * static_cast<qreal>(word);
}
constexpr qreal kTextColumn = hex_column(HexView::kRowBytes) + 0.2;

}  // namespace

std::optional<std::uint8_t> HexView::Window::at(std::uint64_t place) const {
  if (place < address || place - address >= bytes.size()) return std::nullopt;
  return bytes[place - address];
}

HexView::HexView(Stepper& stepper) : stepper_(stepper) {
  setObjectName("memory");
  setFont(code_font());
  setFrameShape(NoFrame);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  connect(&stepper, &Stepper::points_changed, viewport(), qOverload<>(&QWidget::update));
}

void HexView::set_memory(std::optional<std::uint32_t> memory) {
  if (std::exchange(memory_, memory) == memory) return;
  shown_ = before_ = {};
  size_ = 0;
  anchor_.reset();
  read(false);
}

void HexView::set_accesses(std::optional<interp::MemoryAccess> last,
                           std::optional<interp::MemoryAccess> next) {
  last_access_ = last;
  next_access_ = next;
}

void HexView::read(bool has_moved) {
  viewport()->update();
  const replay::Debugger* debugger = stepper_.debugger();
  if (!memory_) return fit_scroll_bars();
  if (!debugger || *memory_ >= debugger->store().memories().size()) return;
  const interp::Memory& memory = debugger->store().memories()[*memory_];
  if (has_moved) before_ = shown_;
  size_ = memory.contents.size();
  fit_scroll_bars();
  const std::uint64_t first = std::min(first_address(), size_);
  const std::uint64_t count = std::min((visible_rows() + 1) * kRowBytes, size_ - first);
  shown_ = {first, std::string(memory.read(first, count).value_or(""))};
}

void HexView::fit_scroll_bars() {
  verticalScrollBar()->setRange(0,
                                std::max(static_cast<int>(size_ / kRowBytes) - visible_rows(), 0));
  verticalScrollBar()->setPageStep(visible_rows());
  const int width = size_ == 0 ? 0 : qCeil((address_digits() + kTextColumn + 17) * column_width());
  horizontalScrollBar()->setRange(0, std::max(width - viewport()->width(), 0));
  horizontalScrollBar()->setPageStep(viewport()->width());
}

std::uint64_t HexView::first_address() const {
  return verticalScrollBar()->value() * kRowBytes;
}

std::optional<std::uint8_t> HexView::byte_at(std::uint64_t address) const {
  return shown_.at(address);
}

std::optional<interp::Place> HexView::selection() const {
  if (!memory_ || !anchor_) return std::nullopt;
  const auto [first, last] = std::minmax(*anchor_, head_);
  return interp::Place{interp::Place::Kind::kMemory, *memory_, {first, last - first + 1}};
}

void HexView::select(interp::AddressRange range) {
  if (range.address >= size_ || range.size == 0) return;
  anchor_ = range.address + std::min(range.size, size_ - range.address) - 1;
  move_head(range.address, true);
}

void HexView::move_head(std::uint64_t address, bool extends) {
  if (size_ == 0) return;
  head_ = std::min(address, size_ - 1);
  if (!extends || !anchor_) anchor_ = head_;
  reveal(head_);
  viewport()->update();
  if (on_selection_changed) on_selection_changed();
}

void HexView::reveal(std::uint64_t address) {
  const int row = static_cast<int>(address / kRowBytes);
  const int top = verticalScrollBar()->value();
  const int near = std::clamp(top, row - visible_rows() + 1, row);
  verticalScrollBar()->setValue(std::abs(near - top) > 1 ? row - (visible_rows() - 1) / 2 : near);
}

qreal HexView::column_x(qreal column) const {
  return (address_digits() + column) * column_width() - horizontalScrollBar()->value();
}

QRectF HexView::cell_of(std::uint64_t address) const {
  const int row = static_cast<int>(address / kRowBytes) - verticalScrollBar()->value();
  return {column_x(hex_column(address % kRowBytes) - 0.3), static_cast<qreal>(row) * row_height(),
          2.6 * column_width(), static_cast<qreal>(row_height())};
}

QRectF HexView::text_cell_of(std::uint64_t address) const {
  return {column_x(kTextColumn + static_cast<qreal>(address % kRowBytes)), cell_of(address).top(),
          column_width(), static_cast<qreal>(row_height())};
}

std::uint64_t HexView::address_at(QPointF point) const {
  const int row = verticalScrollBar()->value() + qFloor(point.y() / row_height());
  std::uint64_t address = std::max(row, 0) * kRowBytes;
  const bool is_in_text = point.x() >= column_x(kTextColumn);
  while ((address + 1) % kRowBytes != 0 &&
         (is_in_text ? text_cell_of(address) : cell_of(address)).right() < point.x()) {
    ++address;
  }
  return address;
}

void HexView::paint_byte(QPainter& painter, std::uint64_t address, std::uint8_t byte) const {
  const interp::Place place{interp::Place::Kind::kMemory, *memory_, {address, 1}};
  const auto is_in = [&](const std::optional<interp::MemoryAccess>& access) {
    return access && access->memory == *memory_ && access->range.overlaps(place.range);
  };
  const auto colour_of = [](const interp::MemoryAccess& access) {
    return access.is_write ? theme().cause : theme().good;
  };
  const bool is_changed = before_.at(address).value_or(byte) != byte;
  const bool is_text = byte >= ' ' && byte <= '~';
  for (const bool is_hex : {true, false}) {
    const QRectF cell = is_hex ? cell_of(address) : text_cell_of(address);
    const auto edge = [&](qreal y, qreal height, const QColor& colour) {
      painter.fillRect(QRectF(cell.left(), y, cell.width(), height), colour);
    };
    if (is_in(last_access_)) {
      painter.fillRect(cell, theme().tint(colour_of(*last_access_), 0.3));
    } else if (is_in(next_access_)) {
      painter.fillRect(cell, theme().tint(theme().is_dark ? theme().warning : 0xf0b400, 0.3));
    }
    if (selection() && selection()->overlaps(place)) {
      edge(cell.top(), 1, theme().accent);
      edge(cell.bottom() - 1, 1, theme().accent);
      painter.fillRect(cell, QColor(theme().accent.red(), theme().accent.green(),
                                    theme().accent.blue(), is_in(last_access_) ? 0 : 36));
    }
    if (stepper_.points().watches(place)) edge(cell.bottom() - 2, 2, theme().danger);
    const bool is_dull = is_hex ? byte == 0 : !is_text;
    painter.setPen(is_changed ? theme().danger
                   : is_dull  ? theme().tint(theme().faint_text, 0.7)
                              : theme().text);
    painter.drawText(cell, Qt::AlignCenter | Qt::TextDontClip,
                     is_hex ? QString(QByteArray(1, static_cast<char>(byte)).toHex())
                            : QString(is_text ? QChar(byte) : u'·'));
  }
}

void HexView::paintEvent(QPaintEvent*) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), theme().base);
  const std::uint64_t end = std::min(first_address() + (visible_rows() + 1) * kRowBytes, size_);
  for (std::uint64_t address = first_address(); address < end; ++address) {
    if (address % kRowBytes == 0) {
      painter.setPen(theme().faint_text);
      painter.drawText(
          QRectF(column_x(0.7 - address_digits()), cell_of(address).top(), 200, row_height()),
          Qt::AlignVCenter, QString::number(address, 16).rightJustified(address_digits(), '0'));
    }
    if (const auto byte = byte_at(address)) paint_byte(painter, address, *byte);
  }
  painter.end();
  if (size_ > 0) return;
  paint_empty_text(viewport(), !stepper_.snapshot() ? "Memory appears once a run has started."
                               : memory_            ? "The memory has no pages."
                                                    : "The module has no memory.");
}

void HexView::resizeEvent(QResizeEvent*) {
  const bool shows_selection = anchor_ && byte_at(head_);
  read(false);
  if (shows_selection) reveal(head_);
}

void HexView::scrollContentsBy(int, int) {
  read(false);
}

void HexView::mousePressEvent(QMouseEvent* event) {
  const std::uint64_t address = address_at(event->position());
  const bool is_selected = selection() && selection()->range.overlaps({address, 1});
  if (event->button() == Qt::RightButton && is_selected) return;
  move_head(address, event->modifiers().testFlag(Qt::ShiftModifier));
}

void HexView::mouseMoveEvent(QMouseEvent* event) {
  if (event->buttons().testFlag(Qt::LeftButton)) move_head(address_at(event->position()), true);
}

void HexView::keyPressEvent(QKeyEvent* event) {
  const auto row = static_cast<std::int64_t>(kRowBytes);
  const std::map<int, std::int64_t> distances = {{Qt::Key_Left, -1},
                                                 {Qt::Key_Right, 1},
                                                 {Qt::Key_Up, -row},
                                                 {Qt::Key_Down, row},
                                                 {Qt::Key_PageUp, -row * visible_rows()},
                                                 {Qt::Key_PageDown, row * visible_rows()},
                                                 {Qt::Key_Home, -static_cast<std::int64_t>(size_)},
                                                 {Qt::Key_End, size_}};
  const auto distance = distances.find(event->key());
  if (distance == distances.end()) return QAbstractScrollArea::keyPressEvent(event);
  move_head(std::max<std::int64_t>(static_cast<std::int64_t>(head_) + distance->second, 0),
            event->modifiers().testFlag(Qt::ShiftModifier));
}

}  // namespace borescope::gui
