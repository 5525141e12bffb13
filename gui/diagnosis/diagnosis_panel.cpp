#include "gui/diagnosis/diagnosis_panel.h"

#include <QBoxLayout>
#include <QSplitter>

#include "gui/diagnosis/source_excerpt.h"
#include "gui/model/names.h"
#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

using diagnose::Verdict;

// The report writes code between backticks.
RichText sentence(const std::string& text) {
  const QStringList parts = one_line(text).split('`');
  if (parts.size() % 2 == 0) return one_line(text);
  RichText marked;
  for (int index = 0; index < parts.size(); ++index) {
    marked += index % 2 == 0 ? RichText(parts[index]) : RichText(parts[index]).code();
  }
  return marked;
}

RichText verdict_without_finding(const diagnose::Diagnosis& diagnosis) {
  RichText text;
  if (diagnosis.verdict == Verdict::kOk) {
    text.add_paragraph(RichText("Nothing hung").bold().large().coloured(theme().good));
    text.add_paragraph("Everything that was meant to finish did.");
  } else {
    text.add_paragraph(RichText("No verdict").bold().large());
  }
  return text;
}

bool has_places(const diagnose::Finding& finding) {
  return !finding.chain.empty() || finding.origin || !finding.culprit.empty() ||
         std::ranges::any_of(finding.evidence,
                             [](const auto& item) { return item.at.has_value(); });
}

RichText explain(const diagnose::Finding& finding) {
  RichText text;
  text.add_paragraph((RichText(finding.certain ? "Hung: " : "Waiting: ")
                          .coloured(finding.certain ? theme().danger : theme().warning) +
                      cause_title(finding).toLower())
                         .bold()
                         .large());
  text.add_paragraph(sentence(finding.summary));
  if (finding.count > 1) {
    text.add_paragraph(count_text(finding.count) + " waiters are stuck in this way.");
  }
  // A link's target is the clue's number, counted through the culprits and then the evidence.
  std::size_t number = 0;
  const auto add_clues = [&](const char* heading, const std::vector<diagnose::Clue>& clues) {
    if (!clues.empty()) text.add_heading(heading);
    for (const diagnose::Clue& clue : clues) {
      RichText line = RichText("• ").faint() + sentence(clue.what) + " ";
      if (clue.at) line += RichText(short_place(*clue.at)).linked(QString::number(number));
      text.add_paragraph(line);
      ++number;
    }
  };
  add_clues("Culprit", finding.culprit);
  text.add_heading(finding.culprit.empty() ? "What to do" : "What to change");
  text.add_paragraph(sentence(finding.advice));
  add_clues("Evidence", finding.evidence);
  if (!finding.native_stack.empty()) text.add_heading("The blocked thread, innermost first");
  for (const std::string& frame : finding.native_stack) {
    text.add_paragraph(RichText(one_line(frame)).code());
  }
  return text;
}

}  // namespace

DiagnosisPanel::DiagnosisPanel(Session& session)
    : session_(session),
      explanation_(new RichTextView([this] { return explanation(); })),
      source_(new RichTextView([this] {
        if (!place_) return RichText();
        constexpr int kGutterColumns = 9;
        const int columns =
            qFloor(source_->width() / QFontMetricsF(code_font()).horizontalAdvance('0'));
        return source_excerpt(*place_, session_.document()->diagnosis.folder,
                              columns - kGutterColumns);
      })) {
  findings_->setObjectName("findings");
  findings_->setAccessibleName("Findings");
  findings_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  explanation_->setObjectName("explanation");
  source_->setObjectName("source");
  source_->follow_width();
  auto* words = new QWidget;
  auto* column = new QVBoxLayout(words);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(findings_);
  column->addWidget(explanation_);
  column->addWidget(shows_tree_);
  shows_tree_->setObjectName("shows_tree");
  auto* splitter = new QSplitter;
  for (QWidget* part : std::initializer_list<QWidget*>{words, graph_, tree_, source_}) {
    splitter->addWidget(part);
  }
  splitter->setSizes({3200, 2800, 5000, 4000});
  splitter->setChildrenCollapsible(false);
  (new QVBoxLayout(this))->addWidget(splitter);
  layout()->setContentsMargins({});
  setFocusProxy(graph_);

  connect(&session, &Session::document_changed, this, &DiagnosisPanel::adopt_document);
  connect(&session, &Session::selection_changed, this, &DiagnosisPanel::follow_selection);
  connect(graph_, &WaitGraphView::node_chosen, this, &DiagnosisPanel::choose_node);
  connect(explanation_, &RichTextView::link_chosen, this,
          [this](const QString& target) { choose_evidence(target.toUInt()); });
  connect(shows_tree_, &QCheckBox::toggled, this, &DiagnosisPanel::show_finding);
  connect(findings_, &QComboBox::activated, this, [this] {
    show_finding();
    open_on_finding();
  });
}

const diagnose::Finding* DiagnosisPanel::finding() const {
  const int index = findings_->currentIndex();
  return index < 0 ? nullptr : &session_.document()->diagnosis.findings[index];
}

void DiagnosisPanel::adopt_document() {
  findings_->clear();
  if (session_.document()) {
    const std::vector<diagnose::Finding>& findings = session_.document()->diagnosis.findings;
    for (const diagnose::Finding& finding : findings) {
      QString text = count_text(findings_->count() + 1) + " of " + count_text(findings.size()) +
                     ": " + cause_title(finding);
      if (!finding.chain.empty()) text += " at " + short_place(finding.chain.back().at);
      findings_->addItem(text);
    }
  }
  findings_->setVisible(findings_->count() > 1);
  tree_->set_tree(session_.document() ? session_.document()->diagnosis.tree.value_or({})
                                      : std::vector<diagnose::Branch>());
  shows_tree_->setVisible(tree_->model()->rowCount() > 0);
  shows_tree_->setChecked(false);
  show_finding();
}

void DiagnosisPanel::show_finding() {
  place_.reset();
  graph_->set_graph(finding() ? session_.document()->wait_graphs[findings_->currentIndex()]
                              : WaitGraph());
  const bool shows_tree = shows_tree_->isChecked();
  tree_->setVisible(shows_tree);
  graph_->setVisible(!shows_tree && !graph_->graph().nodes.empty());
  source_->setVisible(shows_tree || (finding() && has_places(*finding())));
  explanation_->refresh();
  source_->refresh();
}

bool DiagnosisPanel::open_on_finding() {
  if (!finding()) return false;
  const WaitGraph& graph = graph_->graph();
  session_.set_view(onset_of(graph, session_.trace(), session_.document()->bounds()));
  if (!graph.nodes.empty()) choose_node(graph.stuck);
  if (!finding()->culprit.empty()) {
    place_ = finding()->culprit[0].at;
    source_->refresh();
  }
  return true;
}

void DiagnosisPanel::show_node(std::size_t node) {
  graph_->set_current(node);
  // A task or a holder has no source, so the nearest wait above it stands in.
  const std::vector<WaitGraph::Node>& nodes = graph_->graph().nodes;
  while (node > 0 && !nodes[node].at) --node;
  place_ = nodes[node].at;
  source_->refresh();
}

void DiagnosisPanel::choose_node(std::size_t node) {
  show_node(node);
  session_.go_to(graph_->graph().nodes[node].event);
}

void DiagnosisPanel::choose_evidence(std::size_t number) {
  const std::vector<diagnose::Clue>& culprit = finding()->culprit;
  const diagnose::Clue& evidence =
      number < culprit.size() ? culprit[number] : finding()->evidence.at(number - culprit.size());
  graph_->set_current(std::nullopt);
  place_ = evidence.at;
  source_->refresh();
  if (evidence.time_us > 0 &&
      evidence.time_us * 1000 <= static_cast<double>(session_.trace().end)) {
    session_.set_playhead(static_cast<Time>(evidence.time_us * 1000), short_place(*evidence.at));
  }
}

void DiagnosisPanel::follow_selection() {
  const EventId selection = session_.selection();
  if (!finding() || selection == kNone) return;
  const std::optional<std::size_t> current = graph_->current();
  if (current && graph_->graph().nodes[*current].event == selection) return;
  // The finding in view first, since several may share a wait.
  for (int turn = 0; turn < findings_->count(); ++turn) {
    const int index = (findings_->currentIndex() + turn) % findings_->count();
    const std::vector<WaitGraph::Node>& nodes = session_.document()->wait_graphs[index].nodes;
    const auto node = std::ranges::find(nodes, selection, &WaitGraph::Node::event);
    if (node == nodes.end()) continue;
    if (turn > 0) {
      findings_->setCurrentIndex(index);
      show_finding();
    }
    return show_node(node - nodes.begin());
  }
  graph_->set_current(std::nullopt);
}

RichText DiagnosisPanel::explanation() const {
  if (!session_.document()) return {};
  const diagnose::Diagnosis& diagnosis = session_.document()->diagnosis;
  RichText text = finding() ? explain(*finding()) : verdict_without_finding(diagnosis);
  if (!diagnosis.limits.empty() && diagnosis.verdict != Verdict::kUnknown)
    text.add_heading("Limits");
  for (const std::string& limit : diagnosis.limits) text.add_paragraph(sentence(limit));
  return text;
}

}  // namespace borescope::gui
