#pragma once

#include <QAbstractScrollArea>

#include "gui/model/wait_graph.h"

namespace borescope::gui {

// Draws a wait graph from its root downwards. A cycle is an arrow back up the side.
class WaitGraphView : public QAbstractScrollArea {
  Q_OBJECT

 public:
  WaitGraphView();

  const WaitGraph& graph() const { return graph_; }
  void set_graph(WaitGraph graph);
  std::optional<std::size_t> current() const { return current_; }
  void set_current(std::optional<std::size_t> node);
  // Where a node is in viewport().
  QRect area_of(std::size_t node) const;

 signals:
  // The user picked a node.
  void node_chosen(std::size_t node);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void lay_out();
  void paint_node(QPainter& painter, std::size_t index) const;
  void paint_edge(QPainter& painter, std::size_t from) const;
  void paint_cycle(QPainter& painter) const;
  bool is_in_cycle(std::size_t node) const { return graph_.cycle_to && node >= *graph_.cycle_to; }

  WaitGraph graph_;
  std::vector<QRect> areas_;
  std::optional<std::size_t> current_;
};

}  // namespace borescope::gui
