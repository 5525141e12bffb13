#pragma once

#include <QDockWidget>
#include <QMainWindow>
#include <QStackedWidget>
#include <QTimer>
#include <functional>

#include "gui/model/session.h"
#include "gui/style/theme.h"

namespace borescope::gui {

class Banner;
class DiagnosisPanel;
class RichTextView;
class SearchBox;
class TableModel;
class TablePanel;
class TimelineView;

// The timeline in the middle, panels in docks around it, and the opening of files.
//
// A feature such as the stepper adds itself between the constructor and restore_layout(): it adds
// docks and menus, follows session() (event_activated, set_playhead) and takes over modules.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  MainWindow();
  ~MainWindow() override;

  Session& session() { return session_; }

  // Adds a hidden dock with an entry in the View menu. `name` identifies it in the saved layout.
  QDockWidget* add_dock(const QString& name, const QString& title, QWidget* content,
                        Qt::DockWidgetArea area);
  // Adds a dock as a tab of the group below the timeline, and likewise hidden.
  QDockWidget* add_tab(const QString& name, const QString& title, QWidget* content);
  // Adds a menu before Help. Its shortcuts appear in the list of keys.
  QMenu* add_menu(const QString& title);

  // Opens a file that starts with Wasm's magic number or is named *.wasm or *.wat. It returns the
  // widget to show in place of the timeline, which the window adopts, or null to leave all the room
  // to the docks. The trace that was open is then closed, with Session::document_changed().
  using ModuleOpener = std::function<Result<QWidget*>(const QString& path)>;
  void set_module_opener(ModuleOpener opener) { module_opener_ = std::move(opener); }

  // Opens a trace, in the background, or a module. A failure keeps what was open.
  void open(const QString& path);
  void close_file();
  void show_error(const QString& message);
  // The error, warning or progress that is being shown, or nothing.
  QString notice() const;
  void search(const QString& text);
  Result<> save_picture(const QString& path);

  void restore_layout();

 signals:
  // After a trace or a module has been opened or closed. `path` is empty if nothing is open.
  void file_changed(const QString& path);
  void open_failed(const QString& message);

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  // In main_window_layout.cpp.
  void add_pages();
  void add_panels();
  TablePanel* add_table(const QString& name, const QString& title, TableModel* model);
  void show_trace_docks(bool shown);
  void raise_first_panel();
  void hide_titles_of_tabs();
  void reset_layout();

  // In main_window_menus.cpp.
  void add_file_menu();
  void add_view_menu();
  void add_navigation_menu();
  void add_help_menu();
  void ask_to_open();
  void ask_to_record();
  void ask_to_export();

  void open_module(const QString& path);
  void adopt(const std::shared_ptr<const Document>& document);
  void set_path(const QString& path);
  void fail(const Error& error);

  Session session_;
  BackgroundJob loading_;
  QTimer progress_timer_;
  QString path_;
  ModuleOpener module_opener_;
  QByteArray default_layout_;

  QStackedWidget* pages_ = nullptr;
  RichTextView* start_guide_ = nullptr;
  QWidget* timeline_page_ = nullptr;
  TimelineView* timeline_ = nullptr;
  Banner* banner_ = nullptr;
  DiagnosisPanel* diagnosis_ = nullptr;
  SearchBox* search_box_ = nullptr;
  QMenu* category_menu_ = nullptr;
  QMenu* panel_menu_ = nullptr;
  QMenu* focus_menu_ = nullptr;
  QMenu* help_menu_ = nullptr;
  QDockWidget* selection_dock_ = nullptr;
  QDockWidget* first_tab_ = nullptr;
  QDockWidget* about_dock_ = nullptr;
  // The docks that mean nothing without a trace, and those of them that the user has closed.
  QList<QDockWidget*> trace_docks_;
  QStringList closed_docks_;
  bool trace_docks_are_shown_ = false;
  bool docks_have_sizes_ = false;
  QString last_table_ = "totals-dock";
};

}  // namespace borescope::gui
