#pragma once

#include <QAbstractScrollArea>
#include <functional>

namespace borescope::gui {

// Rows of fixed-width text with a cursor and a breakpoint gutter. Painting costs only the rows
// that are in view.
class LineView : public QAbstractScrollArea {
 public:
  // What stands in a row's gutter, and so how the row is shaded.
  enum class Arrow : std::uint8_t { kNone, kCurrent, kCaller, kFault };

  LineView();

  int cursor_row() const { return cursor_row_; }
  QRect row_rect(int row) const;
  virtual int row_count() const = 0;
  virtual QString row_text(int row) const = 0;
  virtual Arrow arrow_at(int row) const = 0;
  virtual bool has_breakpoint(int row) const = 0;

 protected:
  static constexpr int kGutterWidth = 22;

  virtual void paint_row(QPainter& painter, int row, const QRect& rect) const = 0;
  virtual void paint_over(QPainter& /*painter*/) const {}
  // The user has put the cursor there.
  virtual void choose_row(int row) = 0;
  virtual void toggle_breakpoint() = 0;
  virtual void activate_row(int /*row*/) {}

  // Call it when the rows have changed. `columns` is the length of the longest.
  void reset_rows(int columns);
  // Also brings it into view, with some rows around it. -1 hides the cursor.
  void set_cursor_row(int row);
  int first_visible_row() const;
  int visible_rows() const { return std::max(viewport()->height() / row_height(), 1); }
  int row_height() const { return fontMetrics().height() + 2; }
  qreal column_width() const { return QFontMetricsF(font()).horizontalAdvance('0'); }
  // Returns where the text ends.
  static qreal draw_text(QPainter& painter, qreal x, const QRect& row, const QString& text,
                         const QColor& colour);

  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void paint_gutter(QPainter& painter, int row, const QRect& rect) const;
  void fit_scroll_bars();
  void reveal_cursor();
  void move_cursor(int row);

  int cursor_row_ = -1;
  int columns_ = 0;
  bool is_user_choosing_ = false;
};

}  // namespace borescope::gui
