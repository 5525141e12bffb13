#include "gui/window/main_window.h"

#include <QBuffer>
#include <QDropEvent>
#include <QFileInfo>
#include <QMimeData>

#include "core/base/file.h"
#include "gui/model/names.h"
#include "gui/panels/trace_panel.h"
#include "gui/timeline/timeline_view.h"
#include "gui/window/banner.h"
#include "gui/window/guides.h"
#include "gui/window/search_box.h"

namespace borescope::gui {
namespace {

bool is_module(const QString& path) {
  const QFileInfo info(path);
  if (const QString suffix = info.suffix().toLower(); suffix == "wasm" || suffix == "wat")
    return true;
  // Looking into a pipe would consume it.
  QFile file(path);
  return info.isFile() && file.open(QIODevice::ReadOnly) && file.read(4) == QByteArray("\0asm", 4);
}

QString file_name(const QString& path) {
  return one_line(QFileInfo(path).fileName().toStdString());
}

QString dropped_file(const QDropEvent& event) {
  const QList<QUrl> urls = event.mimeData()->urls();
  return urls.isEmpty() ? QString() : urls.front().toLocalFile();
}

}  // namespace

MainWindow::MainWindow() {
  setAcceptDrops(true);
  add_pages();
  add_file_menu();
  add_view_menu();
  add_navigation_menu();
  add_help_menu();
  add_panels();
  set_path({});
  progress_timer_.setInterval(50);
  connect(&progress_timer_, &QTimer::timeout, this, [this] {
    if (!loading_.is_running()) progress_timer_.stop();
    banner_->set_fraction(loading_.fraction());
  });
}

// The widgets refer to the session, so they must go first.
MainWindow::~MainWindow() {
  const auto docks = findChildren<QDockWidget*>();
  for (QDockWidget* dock : docks) dock->blockSignals(true);
  qDeleteAll(docks);
  delete search_box_;
  delete takeCentralWidget();
}

void MainWindow::open(const QString& path) {
  loading_.cancel();
  if (is_module(path)) return open_module(path);
  banner_->announce(Banner::Tone::kProgress, "Opening " + file_name(path) + "…", "Cancel",
                    [this] { loading_.cancel(); });
  progress_timer_.start();
  loading_.start([this, path](trace::Progress& progress) {
    return [this, loaded = Document::load(path, progress)] {
      loaded ? adopt(*loaded) : fail(loaded.error());
    };
  });
}

void MainWindow::open_module(const QString& path) {
  if (!module_opener_) return fail({path.toStdString() + " is a Wasm module, not a trace"});
  const Result<QWidget*> page = module_opener_(path);
  if (!page) return fail(page.error());
  banner_->hide();
  show_trace_docks(false);
  if (session_.document()) session_.set_document(nullptr);
  centralWidget()->setVisible(*page != nullptr);
  if (*page) pages_->setCurrentIndex(pages_->addWidget(*page));
  set_path(path);
}

void MainWindow::adopt(const std::shared_ptr<const Document>& document) {
  const bool is_reload = session_.document() && session_.document()->path == document->path;
  const std::optional<TimeRange> view =
      is_reload && session_.view() != session_.document()->bounds() ? std::optional(session_.view())
                                                                    : std::nullopt;
  session_.set_document(document);
  centralWidget()->show();
  pages_->setCurrentWidget(timeline_page_);
  show_trace_docks(true);
  if (view && document->bounds().contains(view->middle())) session_.set_view(*view);
  raise_first_panel();
  timeline_->setFocus();
  banner_->hide();
  if (!document->trace.damage.empty()) {
    banner_->announce(Banner::Tone::kWarning, one_line(document->trace.damage));
  } else if (const QStringList lacks = lacks_of(document->trace); lacks.size() > 1) {
    banner_->announce(Banner::Tone::kNote, lacks.front(), QString("Show All %1").arg(lacks.size()),
                      [this] {
                        about_dock_->show();
                        about_dock_->raise();
                      });
  } else if (!lacks.isEmpty()) {
    banner_->announce(Banner::Tone::kNote, lacks.front());
  }
  set_path(document->path);
}

void MainWindow::close_file() {
  loading_.cancel();
  banner_->hide();
  show_trace_docks(false);
  session_.set_document(nullptr);
  centralWidget()->show();
  pages_->setCurrentIndex(0);
  set_path({});
}

void MainWindow::set_path(const QString& path) {
  path_ = path;
  if (QFileInfo(path).isFile()) remember_file(QFileInfo(path).absoluteFilePath());
  // Qt takes "[*]" for the place of a mark, unless it is doubled.
  setWindowTitle(path.isEmpty() ? "Borescope"
                                : file_name(path).replace("[*]", "[*][*]") + " — Borescope");
  if (path.isEmpty()) start_guide_->refresh();
  emit file_changed(path);
}

void MainWindow::fail(const Error& error) {
  show_error(QString::fromStdString(error.message));
  emit open_failed(QString::fromStdString(error.message));
}

void MainWindow::show_error(const QString& message) {
  banner_->announce(Banner::Tone::kError, one_line(message.toStdString()));
}

QString MainWindow::notice() const {
  return banner_->text();
}

void MainWindow::search(const QString& text) {
  search_box_->search_now(text);
}

Result<> MainWindow::save_picture(const QString& path) {
  QBuffer png;
  grab().save(&png, "PNG");
  Result<OutputFile> file = OutputFile::create(QFile::encodeName(path).toStdString());
  if (!file) return std::unexpected(file.error());
  file->write({png.data().constData(), static_cast<std::size_t>(png.size())});
  return file->commit();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!dropped_file(*event).isEmpty()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  open(dropped_file(*event));
}

}  // namespace borescope::gui
