#include <QActionGroup>
#include <QApplication>
#include <QBoxLayout>
#include <QFileDialog>
#include <QSettings>

#include "gui/model/names.h"
#include "gui/timeline/timeline_actions.h"
#include "gui/window/guides.h"
#include "gui/window/main_window.h"
#include "gui/window/record_dialog.h"
#include "gui/window/search_box.h"

namespace borescope::gui {
namespace {

QFileDialog* make_file_dialog(QWidget* parent, const QString& title, const QString& filter) {
  auto* dialog = new QFileDialog(parent, title, QFileInfo(recent_files().value(0)).path(), filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  return dialog;
}

}  // namespace

QMenu* MainWindow::add_menu(const QString& title) {
  auto* menu = new QMenu(title, this);
  menuBar()->insertMenu(help_menu_ ? help_menu_->menuAction() : nullptr, menu);
  return menu;
}

void MainWindow::add_file_menu() {
  QMenu* menu = add_menu("&File");
  menu->addAction("&Open…", QKeySequence("Ctrl+O"), this, &MainWindow::ask_to_open);
  QMenu* recent = menu->addMenu("Open Re&cent");
  connect(recent, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const QString& path : recent_files()) {
      recent->addAction(one_line(path.toStdString()).replace('&', "&&"), this,
                        [this, path] { open(path); });
    }
    if (recent->isEmpty()) recent->addAction("Nothing yet")->setEnabled(false);
  });
  menu->addAction("&Record…", QKeySequence("Ctrl+Shift+R"), this, &MainWindow::ask_to_record);
  menu->addSeparator();
  for (QAction* action :
       {menu->addAction("Re&load", QKeySequence("Ctrl+R"), this, [this] { open(QString(path_)); }),
        menu->addAction("&Export PNG…", QKeySequence("Ctrl+E"), this, &MainWindow::ask_to_export),
        menu->addAction("Clo&se", QKeySequence("Ctrl+W"), this, &MainWindow::close_file)}) {
    connect(this, &MainWindow::file_changed, action,
            [action](const QString& path) { action->setEnabled(!path.isEmpty()); });
  }
  menu->addSeparator();
  menu->addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
}

void MainWindow::add_view_menu() {
  QMenu* menu = add_menu("&View");
  menu->addMenu(category_menu_);
  panel_menu_ = menu->addMenu("&Panels");
  QMenu* themes = menu->addMenu("&Theme");
  auto* choices = new QActionGroup(this);
  for (const auto& [text, choice] : {std::pair("&System", ThemeChoice::kSystem),
                                     {"&Light", ThemeChoice::kLight},
                                     {"&Dark", ThemeChoice::kDark}}) {
    QAction* action = choices->addAction(themes->addAction(text, this, [choice] {
      QSettings().setValue("theme", static_cast<int>(choice));
      apply_theme(choice);
    }));
    action->setCheckable(true);
    action->setChecked(choice == chosen_theme());
  }
  menu->addAction("&Reset Layout", this, &MainWindow::reset_layout);
  menu->addSeparator();
  menu->addAction("Timeline", QKeySequence("Alt+0"), timeline_, qOverload<>(&QWidget::setFocus));
  focus_menu_ = menu;
}

void MainWindow::add_navigation_menu() {
  QMenu* menu = add_menu("&Go");
  menu->addAction("Search", search_box_, &SearchBox::begin)
      ->setShortcuts({QKeySequence("/"), QKeySequence("Ctrl+F")});
  menu->addAction("Next Match", QKeySequence("F3"), this, [this] { session_.go_to_match(true); });
  menu->addAction("Previous Match", QKeySequence("Shift+F3"), this,
                  [this] { session_.go_to_match(false); });
  menu->addSeparator();
  add_timeline_actions(*timeline_, *menu, *add_menu("&Tracks"));
}

void MainWindow::add_help_menu() {
  help_menu_ = add_menu("&Help");
  QAction* keys = help_menu_->addAction("&Keys", this, [this] {
    auto* dialog = new QDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Keys");
    auto* guide = new RichTextView([this] { return key_guide(*menuBar()); });
    guide->setObjectName("keys");
    guide->refresh();
    (new QVBoxLayout(dialog))->addWidget(guide);
    dialog->layout()->setContentsMargins({});
    dialog->resize(420, height() * 9 / 10);
    dialog->open();
  });
  keys->setShortcuts({QKeySequence("?"), QKeySequence("F1")});
}

void MainWindow::ask_to_open() {
  QFileDialog* dialog = make_file_dialog(
      this, "Open", "Traces and modules (*.json *.gz *.spool *.wasm *.wat);;All files (*)");
  dialog->setFileMode(QFileDialog::ExistingFile);
  connect(dialog, &QFileDialog::fileSelected, this, &MainWindow::open);
  dialog->open();
}

void MainWindow::ask_to_record() {
  auto* dialog = new RecordDialog(this);
  connect(dialog, &RecordDialog::recorded, this, &MainWindow::open);
  dialog->open();
}

void MainWindow::ask_to_export() {
  QFileDialog* dialog = make_file_dialog(this, "Export PNG", "PNG pictures (*.png)");
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix("png");
  dialog->selectFile(QFileInfo(path_).completeBaseName() + ".png");
  connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& path) {
    if (const Result<> saved = save_picture(path); !saved) fail(saved.error());
  });
  dialog->open();
}

}  // namespace borescope::gui
