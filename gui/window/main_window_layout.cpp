// The window's pages and docks, and how their layout is remembered.

#include <QBoxLayout>
#include <QMenu>
#include <QSettings>

#include "gui/diagnosis/diagnosis_panel.h"
#include "gui/model/console_table.h"
#include "gui/model/event_table.h"
#include "gui/model/names.h"
#include "gui/model/totals_table.h"
#include "gui/panels/selection_panel.h"
#include "gui/panels/table_panel.h"
#include "gui/panels/trace_panel.h"
#include "gui/timeline/legend.h"
#include "gui/timeline/overview.h"
#include "gui/window/banner.h"
#include "gui/window/guides.h"
#include "gui/window/main_window.h"
#include "gui/window/search_box.h"

namespace borescope::gui {
namespace {

QWidget* column_of(std::initializer_list<QWidget*> widgets) {
  auto* column = new QWidget;
  auto* layout = new QVBoxLayout(column);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  for (QWidget* widget : widgets) layout->addWidget(widget);
  return column;
}

QWidget* centred(QWidget* widget, QSize size) {
  auto* page = new QWidget;
  page->setBackgroundRole(QPalette::Base);
  page->setAutoFillBackground(true);
  widget->setMaximumSize(size);
  (new QHBoxLayout(page))->addWidget(widget);
  return page;
}

}  // namespace

void MainWindow::add_pages() {
  timeline_ = new TimelineView(session_);
  auto* legend = new Legend(session_);
  category_menu_ = legend->menu();
  timeline_page_ = column_of({new Overview(*timeline_), timeline_, legend});

  start_guide_ = new RichTextView(start_guide);
  start_guide_->setObjectName("start");
  connect(start_guide_, &RichTextView::link_chosen, this, [this](const QString& target) {
    if (target == "open") return ask_to_open();
    if (target == "record") return ask_to_record();
    open(recent_files().value(target.toInt()));
  });
  pages_ = new QStackedWidget;
  pages_->addWidget(centred(start_guide_, {560, 440}));
  pages_->addWidget(timeline_page_);
  setCentralWidget(pages_);

  search_box_ = new SearchBox(session_);
  connect(search_box_, &SearchBox::dismissed, timeline_, qOverload<>(&QWidget::setFocus));
  menuBar()->setCornerWidget(search_box_);

  banner_ = new Banner;
  addToolBar(banner_);
}

void MainWindow::add_panels() {
  setDockOptions(AllowNestedDocks | AllowTabbedDocks | GroupedDragging);
  setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
  selection_dock_ =
      add_dock("selection", "Selection", make_selection_panel(session_), Qt::RightDockWidgetArea);
  diagnosis_ = new DiagnosisPanel(session_);
  add_tab("diagnosis", "Diagnosis", diagnosis_);
  add_table("totals", "Totals", new TotalsTable(session_));
  add_table("events", "Events", new EventTable(session_));
  TablePanel* console = add_table("console", "Console", new ConsoleTable(session_));
  for (const auto signal : {&Session::view_changed, &Session::markers_changed}) {
    connect(&session_, signal, console, &TablePanel::follow_selection);
  }
  connect(this, &QMainWindow::tabifiedDockWidgetActivated, this, [this](QDockWidget* dock) {
    if (dynamic_cast<TablePanel*>(dock->widget())) last_table_ = dock->objectName();
  });
  about_dock_ = add_tab("trace", "Trace", make_trace_panel(session_));
  trace_docks_ = findChildren<QDockWidget*>();
  connect(&session_, &Session::document_changed, this, [this] {
    const std::uint64_t problems = session_.document() ? session_.trace().problems.total() : 0;
    about_dock_->setWindowTitle(problems == 0 ? "Trace"
                                              : "Trace: " + counted_text(problems, "problem"));
  });
}

TablePanel* MainWindow::add_table(const QString& name, const QString& title, TableModel* model) {
  auto* panel = new TablePanel(session_, model, name);
  QDockWidget* dock = add_tab(name, title, panel);
  connect(dock, &QDockWidget::visibilityChanged, panel, &TablePanel::set_watched);
  return panel;
}

QDockWidget* MainWindow::add_dock(const QString& name, const QString& title, QWidget* content,
                                  Qt::DockWidgetArea area) {
  auto* dock = new QDockWidget(title, this);
  dock->setObjectName(name + "-dock");
  dock->setWidget(content);
  addDockWidget(area, dock);
  dock->hide();
  const auto number = panel_menu_->actions().size() + 1;
  panel_menu_->addAction(dock->toggleViewAction());
  if (number <= 9) {
    focus_menu_->addAction(title, QKeySequence(QString("Alt+%1").arg(number)), dock, [dock] {
      dock->show();
      dock->raise();
      dock->widget()->setFocus();
    });
  }
  connect(dock, &QDockWidget::visibilityChanged, this, &MainWindow::hide_titles_of_tabs);
  connect(dock, &QDockWidget::dockLocationChanged, this, &MainWindow::hide_titles_of_tabs);
  return dock;
}

QDockWidget* MainWindow::add_tab(const QString& name, const QString& title, QWidget* content) {
  QDockWidget* dock = add_dock(name, title, content, Qt::BottomDockWidgetArea);
  if (first_tab_) {
    tabifyDockWidget(first_tab_, dock);
  } else {
    first_tab_ = dock;
  }
  return dock;
}

// A tab already names its dock and drags it, so a title bar under it would only cost a line.
void MainWindow::hide_titles_of_tabs() {
  QTimer::singleShot(0, this, [this] {
    for (QDockWidget* dock : findChildren<QDockWidget*>()) {
      const QList<QDockWidget*> others = tabifiedDockWidgets(dock);
      const bool is_tab = !std::ranges::all_of(others, &QWidget::isHidden) && !dock->isFloating();
      if (is_tab == (dock->titleBarWidget() != nullptr)) continue;
      const std::unique_ptr<QWidget> old_title(dock->titleBarWidget());
      dock->setTitleBarWidget(is_tab ? new QWidget : nullptr);
    }
  });
}

void MainWindow::show_trace_docks(bool shown) {
  if (std::exchange(trace_docks_are_shown_, shown) == shown) return;
  if (!shown) closed_docks_.clear();
  for (QDockWidget* dock : trace_docks_) {
    if (!shown && dock->isHidden()) closed_docks_.append(dock->objectName());
    dock->setVisible(shown && !closed_docks_.contains(dock->objectName()));
  }
  if (!shown) return;

  if (std::exchange(docks_have_sizes_, true)) return;
  resizeDocks({selection_dock_}, {std::max(width() / 5, 270)}, Qt::Horizontal);
  resizeDocks({first_tab_}, {height() * 38 / 100}, Qt::Vertical);
}

// A finding comes to the front. Without one, the table that was last in use does.
void MainWindow::raise_first_panel() {
  if (diagnosis_->open_on_finding()) {
    first_tab_->show();
    first_tab_->raise();
  } else if (auto* table = findChild<QDockWidget*>(last_table_)) {
    table->raise();
  }
}

void MainWindow::restore_layout() {
  default_layout_ = saveState();
  const QSettings settings;
  if (!restoreGeometry(settings.value("window/geometry").toByteArray())) resize(1280, 800);
  restoreState(settings.value("window/docks").toByteArray());
  docks_have_sizes_ = settings.value("window/docks_have_sizes").toBool();
  closed_docks_ = settings.value("window/closed_docks").toStringList();
  timeline_->set_header_width(settings.value("window/names", timeline_->header_width()).toInt());
  // Whoever added a dock shows it when it has something to say.
  for (QDockWidget* dock : findChildren<QDockWidget*>()) dock->hide();
  banner_->hide();
}

void MainWindow::reset_layout() {
  QList<QDockWidget*> others = findChildren<QDockWidget*>();
  others.removeIf(
      [&](QDockWidget* dock) { return dock->isHidden() || trace_docks_.contains(dock); });
  restoreState(default_layout_);
  closed_docks_.clear();
  docks_have_sizes_ = trace_docks_are_shown_ = false;
  for (QDockWidget* dock : others) dock->show();
  show_trace_docks(session_.document() != nullptr);
}

void MainWindow::closeEvent(QCloseEvent*) {
  QSettings settings;
  settings.setValue("window/geometry", saveGeometry());
  settings.setValue("window/docks", saveState());
  settings.setValue("window/docks_have_sizes", docks_have_sizes_);
  settings.setValue("window/names", timeline_->header_width());
  show_trace_docks(false);
  settings.setValue("window/closed_docks", closed_docks_);
}

}  // namespace borescope::gui
