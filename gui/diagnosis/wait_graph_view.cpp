#include "gui/diagnosis/wait_graph_view.h"

#include <QKeyEvent>
#include <QPainter>
#include <QPainterPath>
#include <QScrollBar>

#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

using Type = WaitGraph::Node::Type;

constexpr int kMargin = 12;
constexpr int kPadding = 9;
constexpr int kCycleRoom = 30;
constexpr int kEdgeIndent = 22;
constexpr int kWrapped = int{Qt::TextWrapAnywhere} | Qt::AlignVCenter;

void paint_arrowhead(QPainter& painter, QPointF tip, QPointF direction, const QColor& colour) {
  const QPointF base = tip - direction * 6;
  const QPointF side = direction.transposed() * 3.5;
  const QPointF corners[] = {tip, base + side, base - side};
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  painter.drawPolygon(corners, 3);
}

}  // namespace

WaitGraphView::WaitGraphView() {
  setObjectName("wait-graph");
  setAccessibleName("Wait graph");
  setFrameShape(QFrame::NoFrame);
  setFocusPolicy(Qt::StrongFocus);
  setMinimumWidth(200);
}

void WaitGraphView::set_graph(WaitGraph graph) {
  graph_ = std::move(graph);
  current_.reset();
  lay_out();
  verticalScrollBar()->setValue(0);
}

void WaitGraphView::set_current(std::optional<std::size_t> node) {
  current_ = node;
  viewport()->update();
  if (!node) return;
  setAccessibleDescription(graph_.nodes[*node].title + ' ' + graph_.nodes[*node].detail);
  const QRect area = areas_[*node].adjusted(0, -kMargin, 0, kMargin);
  const int least = area.bottom() - viewport()->height();
  verticalScrollBar()->setValue(
      std::min(std::max(verticalScrollBar()->value(), least), area.top()));
}

QRect WaitGraphView::area_of(std::size_t node) const {
  return areas_[node].translated(0, -verticalScrollBar()->value());
}

void WaitGraphView::lay_out() {
  const int line = fontMetrics().height();
  const int left = kMargin + (graph_.cycle_to ? kCycleRoom : 0);
  const int width = std::min(viewport()->width() - left - kMargin, 520);
  const int gap = line + 8;
  areas_.clear();
  int top = kMargin - 2;
  for (const WaitGraph::Node& node : graph_.nodes) {
    const QRect room(0, 0, width - 2 * kPadding, 0);
    const int text_height = node.type == Type::kHolders
                                ? fontMetrics().boundingRect(room, kWrapped, node.title).height()
                                : line;
    areas_.emplace_back(left, top, width, text_height + 10);
    top += areas_.back().height() + gap;
  }
  const int height = top + (graph_.cycle_to ? kMargin / 2 : kMargin - gap);
  verticalScrollBar()->setRange(0, std::max(0, height - viewport()->height()));
  verticalScrollBar()->setPageStep(viewport()->height());
  verticalScrollBar()->setSingleStep(line);
  viewport()->update();
}

void WaitGraphView::resizeEvent(QResizeEvent*) {
  lay_out();
  verticalScrollBar()->setValue(0);
  set_current(current_);
}

void WaitGraphView::paint_node(QPainter& painter, std::size_t index) const {
  const WaitGraph::Node& node = graph_.nodes[index];
  const bool is_dead_end =
      node.type == Type::kTask || node.type == Type::kThread || node.type == Type::kNobody;
  const QColor colour = is_dead_end || is_in_cycle(index) ? theme().danger
                        : node.type == Type::kHolders     ? theme().warning
                                                          : theme().faint_text;
  const bool is_current = index == current_;
  QPen outline(is_current ? theme().accent : theme().tint(colour, 0.65), is_current ? 2 : 1);
  if (node.type == Type::kNobody && !is_current) outline.setStyle(Qt::DashLine);
  painter.setPen(outline);
  painter.setBrush(theme().tint(is_current ? theme().accent : colour, 0.1));
  const double radius = node.type == Type::kPromise ? areas_[index].height() / 2.0 : 4;
  const double inset = is_current ? 0 : 0.5;
  painter.drawRoundedRect(QRectF(area_of(index)).adjusted(inset, inset, -inset, -inset), radius,
                          radius);

  QRect inside = area_of(index).adjusted(kPadding, 0, -kPadding, 0);
  const int title_width = fontMetrics().horizontalAdvance(node.title) + kPadding;
  const QString detail = fontMetrics().elidedText(
      node.detail, Qt::ElideMiddle, std::max(inside.width() * 2 / 5, inside.width() - title_width));
  painter.setPen(is_dead_end ? theme().danger : theme().faint_text);
  painter.drawText(inside, Qt::AlignVCenter | Qt::AlignRight, detail);
  painter.setPen(theme().text);
  if (node.type == Type::kHolders) return painter.drawText(inside, kWrapped, node.title);
  inside.setRight(inside.right() - fontMetrics().horizontalAdvance(detail) - kPadding / 2);
  painter.drawText(inside, Qt::AlignVCenter,
                   fontMetrics().elidedText(node.title, Qt::ElideMiddle, inside.width()));
}

void WaitGraphView::paint_edge(QPainter& painter, std::size_t from) const {
  const QRect above = area_of(from);
  const bool is_last = from + 1 == areas_.size();
  if (is_last && !graph_.cycle_to) return;
  const QColor colour = is_in_cycle(from) ? theme().danger : theme().faint_text;
  const QRect gap(above.left() + kEdgeIndent, above.bottom() + 1, above.width() - kEdgeIndent,
                  fontMetrics().height() + 8);
  painter.setPen(colour);
  const QString text = graph_.nodes[from].edge + (is_last ? ", which closes the cycle" : "");
  painter.drawText(gap.adjusted(10, 0, 0, 0), Qt::AlignVCenter,
                   fontMetrics().elidedText(text, Qt::ElideRight, gap.width() - 10));
  if (is_last) return;
  const QPointF tip(gap.left() + 0.5, gap.bottom());
  painter.setPen(QPen(colour, is_in_cycle(from) ? 2 : 1.2));
  painter.drawLine(QPointF(tip.x(), gap.top() + 1), tip - QPointF(0, 5));
  paint_arrowhead(painter, tip, {0, 1}, colour);
}

void WaitGraphView::paint_cycle(QPainter& painter) const {
  constexpr double kBend = 9;
  const QRect last = area_of(areas_.size() - 1);
  const QRect target = area_of(*graph_.cycle_to);
  const double start = last.left() + kEdgeIndent + 0.5;
  const double bottom = last.bottom() + fontMetrics().height();
  const double side = kMargin + 4;
  const QPointF tip(target.left() - 1, target.center().y() + 1);
  QPainterPath path(QPointF(start, last.bottom() + 2));
  path.lineTo(start, bottom - kBend);
  path.quadTo(start, bottom, start - kBend, bottom);
  path.lineTo(side + kBend, bottom);
  path.quadTo(side, bottom, side, bottom - kBend);
  path.lineTo(side, tip.y() + kBend);
  path.quadTo(side, tip.y(), side + kBend, tip.y());
  path.lineTo(tip - QPointF(5, 0));
  painter.strokePath(path, QPen(theme().danger, 2));
  paint_arrowhead(painter, tip, {1, 0}, theme().danger);
}

void WaitGraphView::paintEvent(QPaintEvent*) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), theme().base);
  painter.setRenderHint(QPainter::Antialiasing);
  const QRect nearby = viewport()->rect().adjusted(0, -2 * fontMetrics().height(), 0, 0);
  for (std::size_t node = 0; node < areas_.size(); ++node) {
    if (!area_of(node).intersects(nearby)) continue;
    paint_edge(painter, node);
    paint_node(painter, node);
  }
  if (graph_.cycle_to) paint_cycle(painter);
}

void WaitGraphView::mousePressEvent(QMouseEvent* event) {
  for (std::size_t node = 0; node < areas_.size(); ++node) {
    if (area_of(node).contains(event->pos())) return emit node_chosen(node);
  }
}

void WaitGraphView::keyPressEvent(QKeyEvent* event) {
  const bool is_up = event->key() == Qt::Key_Up;
  if (areas_.empty() || (!is_up && event->key() != Qt::Key_Down)) {
    return QAbstractScrollArea::keyPressEvent(event);
  }
  if (!current_) return emit node_chosen(0);
  emit node_chosen(is_up ? std::max<std::size_t>(*current_, 1) - 1
                         : std::min(*current_ + 1, areas_.size() - 1));
}

}  // namespace borescope::gui
