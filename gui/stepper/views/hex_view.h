#pragma once

#include <QAbstractScrollArea>

#include "gui/stepper/model/stepper.h"

namespace borescope::gui {

// A linear memory as hex and text. It copies only the bytes that are in view.
class HexView : public QAbstractScrollArea {
 public:
  static constexpr std::uint64_t kRowBytes = 16;

  explicit HexView(Stepper& stepper);

  // By its address in the store.
  std::optional<std::uint32_t> memory() const { return memory_; }
  void set_memory(std::optional<std::uint32_t> memory);
  std::uint64_t memory_size() const { return size_; }
  // Empty while nothing is selected.
  std::optional<interp::Place> selection() const;
  // Also brings it into view.
  void select(interp::AddressRange range);
  std::function<void()> on_selection_changed;

  // The latest access in the history, and that of the instruction at the arrow.
  const std::optional<interp::MemoryAccess>& last_access() const { return last_access_; }
  void set_accesses(std::optional<interp::MemoryAccess> last,
                    std::optional<interp::MemoryAccess> next);
  // Reads the bytes in view again. After a move, those that differ are marked.
  void read(bool has_moved);

  // Empty for a byte that is not in view.
  std::optional<std::uint8_t> byte_at(std::uint64_t address) const;
  QRectF cell_of(std::uint64_t address) const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Window {
    std::uint64_t address = 0;
    std::string bytes;
    std::optional<std::uint8_t> at(std::uint64_t place) const;
  };

  int row_height() const { return fontMetrics().height() + 2; }
  int visible_rows() const { return std::max(viewport()->height() / row_height(), 1); }
  qreal column_width() const { return QFontMetricsF(font()).horizontalAdvance('0'); }
  qreal column_x(qreal column) const;
  int address_digits() const { return size_ > std::uint64_t{1} << 32 ? 9 : 8; }
  std::uint64_t first_address() const;
  QRectF text_cell_of(std::uint64_t address) const;
  std::uint64_t address_at(QPointF point) const;
  void move_head(std::uint64_t address, bool extends);
  void reveal(std::uint64_t address);
  void fit_scroll_bars();
  void paint_byte(QPainter& painter, std::uint64_t address, std::uint8_t byte) const;

  Stepper& stepper_;
  std::optional<std::uint32_t> memory_;
  std::uint64_t size_ = 0;
  Window shown_;
  Window before_;
  std::optional<std::uint64_t> anchor_;
  std::uint64_t head_ = 0;
  std::optional<interp::MemoryAccess> last_access_;
  std::optional<interp::MemoryAccess> next_access_;
};

}  // namespace borescope::gui
