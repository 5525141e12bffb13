#include "gui/stepper/views/stepper_panel.h"

#include <QDir>
#include <QStackedWidget>

#include "gui/model/names.h"
#include "gui/stepper/views/bars.h"
#include "gui/stepper/views/code_view.h"
#include "gui/stepper/views/lists.h"
#include "gui/stepper/views/memory_panel.h"
#include "gui/stepper/views/source_view.h"
#include "gui/stepper/views/value_tree.h"
#include "gui/stepper/views/variables_panel.h"
#include "gui/style/rich_text.h"

namespace borescope::gui {
namespace {

LineLabel* make_title(const char* name) {
  auto* title = new LineLabel(name, LineLabel::Tone::kFaint);
  title->setFixedHeight(title->fontMetrics().height() + 4);
  return title;
}

bool any_has_lines(const Modules& modules) {
  return std::ranges::any_of(modules, &ListedModule::has_lines);
}

bool has_dwarf(const std::shared_ptr<const ListedModule>& module) {
  return module->symbols() && module->symbols()->debug_info().unit_count() != 0;
}

}  // namespace

StepperPanel::StepperPanel(QMenu& menu)
    : menu_(menu),
      code_(new CodeView(stepper_)),
      source_(new SourceView(stepper_)),
      memory_(new MemoryPanel(stepper_)),
      position_(new PositionBar(stepper_)),
      launch_(new LaunchBar(stepper_)),
      source_folder_(new QAction("Source &Folder…", this)) {
  setObjectName("stepper");
  auto* bar = new QToolBar;
  bar->setIconSize({16, 16});
  add_movements(*bar);
  add_jumps();
  add_points();
  add_choices(*bar);
  bar->addWidget(position_);
  bar->addWidget(make_format_box());

  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(
      stacked({launch_, bar, make_status_bar(stepper_), make_step_lines(stepper_), make_panels()}));
  setFocusProxy(code_);
  // Typing ends when the run starts, and the keys belong to the code again.
  connect(&stepper_, &Stepper::moved, this, [this] {
    if (stepper_.snapshot() && launch_->hasFocus()) code_->setFocus();
  });
  stepper_.close();
}

// The widgets refer to the stepper, so they must go first.
StepperPanel::~StepperPanel() {
  qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

QWidget* StepperPanel::make_format_box() {
  auto* box = new QComboBox;
  box->setObjectName("format");
  box->addItems({"Signed", "Unsigned", "Hex", "Float"});
  connect(box, &QComboBox::currentIndexChanged, this,
          [this](int index) { stepper_.set_format(static_cast<Format>(index)); });
  QAction* next = add_command("Next Number Format", "Ctrl+H", Needs::kModule, [box] {
    box->setCurrentIndex((box->currentIndex() + 1) % box->count());
  });
  box->setToolTip("How to read integers (" + next->shortcut().toString() + ")");
  return box;
}

QWidget* StepperPanel::make_code_pane() {
  LineLabel* title = make_title("code-title");
  connect(&stepper_, &Stepper::cursor_changed, title, [this, title] {
    const Site& site = stepper_.cursor().site;
    const bool is_function = site.module && site.function != kDeclarations;
    title->show_text(is_function ? site.module->signature(site.function) : site.name());
  });
  return stacked({strip({title}, title), code_});
}

QWidget* StepperPanel::make_source_pane() {
  LineLabel* title = make_title("source-title");
  auto* missing = new RichTextView([this, title] {
    RichText text;
    const RichText file = RichText(title->text()).code();
    if (stepper_.is_bare()) {
      text.add_paragraph(file + " was not found.");
      text.add_paragraph(RichText("Put it beside the module, and reload.").faint());
      return text;
    }
    text.add_paragraph(file + " is not in the trace.");
    const auto likely = std::ranges::find_if(likely_folders_, [&](const QDir& folder) {
      return QFileInfo(folder.filePath(title->text().section('/', -1))).isFile();
    });
    if (likely != likely_folders_.end()) {
      text.add_paragraph(RichText("Use the one in " + one_line(likely->toStdString()))
                             .linked(QString::number(likely - likely_folders_.begin())));
    }
    text.add_paragraph(RichText("Choose the folder of the sources…").linked("ask"));
    return text;
  });
  missing->setObjectName("source-missing");
  // Queued, because the answer replaces the text that is handling the click.
  connect(
      missing, &RichTextView::link_chosen, this,
      [this](const QString& target) {
        target == "ask" ? source_folder_->trigger()
                        : use_sources(likely_folders_.value(target.toInt()));
      },
      Qt::QueuedConnection);
  auto* pages = new QStackedWidget;
  pages->addWidget(source_);
  pages->addWidget(missing);
  source_->on_file_changed = [=](const QString& file, bool is_found) {
    title->show_text(file);
    missing->refresh();
    pages->setCurrentIndex(is_found || file.isEmpty() ? 0 : 1);
  };
  QWidget* pane = stacked({strip({title}, title), pages});
  connect(&stepper_, &Stepper::modules_changed, pane,
          [this, pane] { pane->setVisible(any_has_lines(stepper_.modules())); });
  return pane;
}

QWidget* StepperPanel::make_panels() {
  using enum ValueTree::Changes;
  const auto tree = [this](const char* name, auto roots, auto changes, const char* empty_text) {
    return new ValueTree(stepper_, name, roots, changes, empty_text);
  };
  QWidget* output = make_output(stepper_);
  QTabWidget* past = tabs({{make_history(stepper_), "History"},
                           {make_host_calls(stepper_), "Host calls"},
                           {output, "Output"},
                           {make_origin(stepper_), "Origin"}});
  QTabWidget* places = tabs({{make_call_stack(stepper_), "Call stack"},
                             {make_function_list(stepper_), "Functions"},
                             {make_point_list(stepper_), "Breakpoints"}});
  places->tabBar()->setUsesScrollButtons(false);
  connect(&stepper_, &Stepper::modules_changed, past,
          [=, this] { past->setTabVisible(past->indexOf(output), stepper_.is_bare()); });
  // The functions until there is a run, and then its calls.
  connect(&stepper_, &Stepper::moved, places, [=, this, was_running = true]() mutable {
    const bool is_running = stepper_.snapshot() != nullptr;
    if (std::exchange(was_running, is_running) != is_running)
      places->setCurrentIndex(is_running ? 0 : 1);
  });
  QWidget* texts =
      split("texts", Qt::Horizontal, {{make_code_pane(), 48}, {make_source_pane(), 52}});
  QWidget* code = split("code", Qt::Horizontal, {{places, 24}, {texts, 76}});
  QWidget* below = split("below", Qt::Horizontal, {{past, 46}, {tabs({{memory_, "Memory"}}), 54}});
  QTabWidget* named = tabs({{make_variables(stepper_), "Variables"},
                            {tree("locals", local_nodes, kWithinFrame, "No locals."), "Locals"},
                            {tree("globals", global_nodes, kAnywhere, "No globals."), "Globals"},
                            {tree("tables", table_nodes, kAnywhere, "No tables."), "Tables"}});
  connect(&stepper_, &Stepper::modules_changed, named, [=, this] {
    named->setCurrentIndex(std::ranges::any_of(stepper_.modules(), has_dwarf) ? 0 : 1);
  });
  QWidget* values =
      split("values", Qt::Vertical,
            {{tabs({{tree("stack", stack_nodes, kUnmarked, "Empty."), "Value stack"}}), 28},
             {named, 72}});
  QWidget* main = split("rows", Qt::Vertical, {{code, 58}, {below, 42}});
  auto* rule = new QFrame;
  rule->setFixedHeight(1);
  rule->setBackgroundRole(QPalette::Mid);
  rule->setAutoFillBackground(true);
  return stacked({rule, split("columns", Qt::Horizontal, {{main, 74}, {values, 26}})});
}

}  // namespace borescope::gui
