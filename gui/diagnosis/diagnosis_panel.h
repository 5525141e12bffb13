#pragma once

#include <QCheckBox>
#include <QComboBox>

#include "gui/diagnosis/wait_graph_view.h"
#include "gui/diagnosis/wait_tree_view.h"
#include "gui/model/session.h"
#include "gui/style/rich_text.h"

namespace borescope::gui {

// One finding at a time: what happened and what to change, who waits for whom, and the source.
// The current node of the graph and the selection on the timeline follow each other.
class DiagnosisPanel : public QWidget {
 public:
  explicit DiagnosisPanel(Session& session);

  // Selects where the first finding is stuck. False if there is no finding.
  bool open_on_finding();

 private:
  const diagnose::Finding* finding() const;
  void adopt_document();
  void show_finding();
  void show_node(std::size_t node);
  void choose_node(std::size_t node);
  void choose_evidence(std::size_t evidence);
  void follow_selection();
  RichText explanation() const;

  Session& session_;
  QComboBox* findings_ = new QComboBox;
  RichTextView* explanation_;
  WaitGraphView* graph_ = new WaitGraphView;
  QCheckBox* shows_tree_ = new QCheckBox("Show every suspended call");
  WaitTreeView* tree_ = new WaitTreeView([this](const diagnose::Location& at) {
    place_ = at;
    source_->refresh();
  });
  RichTextView* source_;
  std::optional<diagnose::Location> place_;
};

}  // namespace borescope::gui
