#include "gui/stepper/views/line_view.h"

#include <QClipboard>

#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

QColor colour_of(LineView::Arrow arrow) {
  if (arrow == LineView::Arrow::kFault) return theme().danger;
  if (arrow == LineView::Arrow::kCaller) return theme().good;
  return theme().is_dark ? theme().warning : QColor(0xf0b400);
}

}  // namespace

LineView::LineView() {
  setFont(code_font());
  setFrameShape(NoFrame);
  setContextMenuPolicy(Qt::ActionsContextMenu);
}

int LineView::first_visible_row() const {
  return verticalScrollBar()->value();
}

QRect LineView::row_rect(int row) const {
  const int place = std::clamp(row - first_visible_row(), -2, visible_rows() + 2);
  return {0, place * row_height(), viewport()->width(), row_height()};
}

void LineView::reset_rows(int columns) {
  columns_ = columns;
  cursor_row_ = -1;
  fit_scroll_bars();
  verticalScrollBar()->setValue(0);
  horizontalScrollBar()->setValue(0);
  viewport()->update();
}

void LineView::fit_scroll_bars() {
  verticalScrollBar()->setRange(0, std::max(row_count() - visible_rows(), 0));
  verticalScrollBar()->setPageStep(visible_rows());
  const int width = kGutterWidth + qRound(columns_ * column_width());
  horizontalScrollBar()->setRange(0, std::max(width - viewport()->width(), 0));
  horizontalScrollBar()->setPageStep(viewport()->width());
  horizontalScrollBar()->setSingleStep(qRound(3 * column_width()));
}

void LineView::set_cursor_row(int row) {
  // Rows must not slide away from under the mouse.
  if (!is_user_choosing_) cursor_row_ = row;
  if (!is_user_choosing_) reveal_cursor();
  viewport()->update();
}

void LineView::reveal_cursor() {
  if (cursor_row_ < 0) return;
  const int margin = std::min(3, (visible_rows() - 1) / 2);
  const int least = cursor_row_ + margin + 1 - visible_rows();
  const int most = cursor_row_ - margin;
  const int near = std::clamp(first_visible_row(), least, most);
  const bool is_far = std::abs(near - first_visible_row()) > margin + 1;
  verticalScrollBar()->setValue(is_far ? cursor_row_ - visible_rows() / 2 : near);
}

qreal LineView::draw_text(QPainter& painter, qreal x, const QRect& row, const QString& text,
                          const QColor& colour) {
  painter.setPen(colour);
  painter.drawText(QPointF(x, row.top() + 1 + painter.fontMetrics().ascent()), text);
  return x + QFontMetricsF(painter.font()).horizontalAdvance(text);
}

void LineView::paintEvent(QPaintEvent*) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), theme().base);
  painter.fillRect(0, 0, kGutterWidth, height(), theme().chrome);
  const int end = std::min(first_visible_row() + visible_rows() + 1, row_count());
  for (int row = first_visible_row(); row < end; ++row) {
    const QRect rect = row_rect(row);
    if (const Arrow arrow = arrow_at(row); arrow != Arrow::kNone) {
      painter.fillRect(rect, theme().tint(colour_of(arrow), 0.22));
    } else if (row == cursor_row_) {
      painter.fillRect(rect, theme().tint(theme().accent, 0.13));
    }
    paint_gutter(painter, row, rect);
  }
  painter.setClipRect(viewport()->rect().adjusted(kGutterWidth, 0, 0, 0));
  painter.translate(kGutterWidth - horizontalScrollBar()->value(), 0);
  for (int row = first_visible_row(); row < end; ++row) paint_row(painter, row, row_rect(row));
  paint_over(painter);
}

void LineView::paint_gutter(QPainter& painter, int row, const QRect& rect) const {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.translate(kGutterWidth / 2.0, rect.top() + rect.height() / 2.0);
  if (has_breakpoint(row)) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().danger);
    painter.drawEllipse(QPointF(-3, 0), 5.5, 5.5);
  }
  if (const Arrow arrow = arrow_at(row); arrow != Arrow::kNone) {
    painter.setPen(theme().tint(theme().text, 0.7));
    painter.setBrush(colour_of(arrow));
    painter.drawPolygon(QPolygonF({{-2, -2}, {3, -2}, {3, -5}, {9, 0}, {3, 5}, {3, 2}, {-2, 2}}));
  }
  painter.restore();
}

void LineView::resizeEvent(QResizeEvent* event) {
  fit_scroll_bars();
  if (event->size().height() != event->oldSize().height()) reveal_cursor();
}

void LineView::move_cursor(int row) {
  cursor_row_ = row;
  is_user_choosing_ = true;
  choose_row(row);
  is_user_choosing_ = false;
  viewport()->update();
}

void LineView::mousePressEvent(QMouseEvent* event) {
  const int row = first_visible_row() + event->pos().y() / row_height();
  if (row >= row_count()) return;
  move_cursor(row);
  if (event->button() == Qt::LeftButton && event->pos().x() < kGutterWidth) toggle_breakpoint();
}

void LineView::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->pos().x() < kGutterWidth) return mousePressEvent(event);
  if (cursor_row_ >= 0) activate_row(cursor_row_);
}

void LineView::keyPressEvent(QKeyEvent* event) {
  if (row_count() == 0) return event->ignore();
  if (cursor_row_ >= 0 && event->matches(QKeySequence::Copy)) {
    return QApplication::clipboard()->setText(row_text(cursor_row_));
  }
  if (cursor_row_ >= 0 && event->key() == Qt::Key_Return) return activate_row(cursor_row_);
  const std::map<int, int> distances = {{Qt::Key_Up, -1},
                                        {Qt::Key_Down, 1},
                                        {Qt::Key_PageUp, -visible_rows()},
                                        {Qt::Key_PageDown, visible_rows()},
                                        {Qt::Key_Home, -row_count()},
                                        {Qt::Key_End, row_count()}};
  const auto distance = distances.find(event->key());
  if (distance == distances.end()) return QAbstractScrollArea::keyPressEvent(event);
  move_cursor(std::clamp(cursor_row_ + distance->second, 0, row_count() - 1));
  reveal_cursor();
}

}  // namespace borescope::gui
