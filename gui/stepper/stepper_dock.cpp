#include "gui/stepper/stepper_dock.h"

#include <QFileDialog>

#include "core/wasm/source/module_file.h"
#include "gui/model/names.h"
#include "gui/stepper/model/traced_wasm.h"
#include "gui/stepper/views/source_view.h"
#include "gui/stepper/views/stepper_panel.h"

namespace borescope::gui {
namespace {

// Those of the trace's scripts, the one that it was recorded in, and its own.
QStringList folders_near(const Document& document) {
  constexpr int kMostScripts = 16;
  QStringList folders;
  for (const trace::Kind& kind : document.trace.kinds) {
    if (document.trace.strings[kind.name] != "script.run" || folders.size() == kMostScripts)
      continue;
    const QFileInfo script(QString::fromUtf8(document.trace.strings[kind.label]));
    if (script.isAbsolute()) folders.append(script.path());
  }
  if (!document.diagnosis.folder.empty())
    folders.append(QString::fromStdString(document.diagnosis.folder));
  return folders << QFileInfo(document.path).absolutePath();
}

// The stepper as part of a window: it opens what the window does, and follows the timeline.
class DockedStepper : public StepperPanel {
 public:
  DockedStepper(MainWindow& window, const StepperOptions& options)
      : StepperPanel(*window.add_menu("&Debug")),
        window_(window),
        session_(window.session()),
        dock_(window.add_tab("stepper", "Stepper", this)),
        first_options_(options) {
    on_command = [this] { bring_forward(); };
    window.set_module_opener([this](const QString& path) { return read_module(path); });
    connect(&window, &MainWindow::file_changed, this, &DockedStepper::follow_file);
    connect(&session_, &Session::event_activated, this, &DockedStepper::open_event);
    connect(&stepper(), &Stepper::status_changed, this, &DockedStepper::move_playhead);
    connect(source_folder_action(), &QAction::triggered, this, &DockedStepper::ask_for_sources);
    connect(&window, &QMainWindow::tabifiedDockWidgetActivated, this, [this](QDockWidget* dock) {
      if (dock != dock_ || !traced_ || is_open_) return;
      open_unprompted();
    });
  }

 private:
  // A failure here leaves open what was open. The rest waits until the window has let go of that.
  Result<QWidget*> read_module(const QString& path) {
    Result<std::string> bytes = wasm::read_module_file(QFile::encodeName(path).toStdString());
    if (!bytes) return std::unexpected(bytes.error());
    module_bytes_ = std::move(*bytes);
    return nullptr;
  }

  void follow_file(const QString& path) {
    loading_.cancel();
    stepper().close();
    traced_.reset();
    recording_ = nullptr;
    is_open_ = false;
    activated_ = kNone;
    const StepperOptions options = std::exchange(first_options_, {});
    opening_step_ = options.step;
    if (std::exchange(path_, path) != path) set_source_folder(options.source_folder);
    if (std::optional<std::string> bytes = std::exchange(module_bytes_, {})) {
      stepper().open_module(std::move(*bytes), QFile::encodeName(path).toStdString());
      if (options.offset) {
        connect(
            &stepper(), &Stepper::modules_changed, this,
            [this, offset = *options.offset] { show_offset(offset); },
            Qt::ConnectionType(Qt::QueuedConnection | Qt::SingleShotConnection));
      }
      dock_->show();
      return setFocus();
    }
    const bool has_wasm = session_.document() && TracedWasm::is_in(session_.trace());
    dock_->setVisible(has_wasm);
    if (!has_wasm) return;
    likely_folders_ = folders_near(*session_.document());
    loading_.start([this, document = session_.document()](trace::Progress&) {
      return [this, loaded = TracedWasm::load(document)] { adopt(loaded); };
    });
  }

  void show_offset(std::uint32_t offset) {
    if (stepper().modules().empty()) return;
    const ListedModule& listed = *stepper().modules().front();
    const std::uint32_t function = listed.module().function_at(offset).value_or(kDeclarations);
    // As when it is picked by name, so that it becomes the one to call.
    stepper().set_cursor({Site{&listed, function, 0}});
    stepper().set_cursor({Site{&listed, function, offset}});
  }

  void adopt(const Result<std::shared_ptr<const TracedWasm>>& loaded) {
    if (loaded) traced_ = *loaded;
    if (!loaded) stepper().fail(one_line(loaded.error().message));
    if (activated_ != kNone) return open_event(activated_);
    if (!traced_) return;
    const bool shows_trap = traced_->has_trap() && session_.document()->diagnosis.findings.empty();
    if (shows_trap || opening_step_ || !dock_->visibleRegion().isEmpty()) open_unprompted();
  }

  // No call was chosen on the timeline, so it is shown where the run has opened.
  void open_unprompted() {
    Result<TracedWasm::Target> target = traced_->opening();
    if (target && opening_step_)
      target->movement = [step = *opening_step_](Run& run) { return run.go_to(step); };
    seeks_call_ = true;
    open(target);
  }

  void show_call(std::uint64_t step) {
    const EventId call = traced_->call_at(*recording_, stepper().fullest_journal(), step);
    if (call == kNone) return;
    const trace::Trace& trace = session_.trace();
    const trace::RowId row = trace.lane_of(call).first_row;
    session_.fit(
        {trace.starts[trace.row_starts[row]], trace.end_of(trace.row_starts[row + 1] - 1)});
    session_.go_to(call);
  }

  void open_event(EventId event) {
    if (!is_wasm_event(session_.trace(), event)) return;
    activated_ = event;
    seeks_call_ = false;
    if (traced_) open(traced_->target_of(event));
    bring_forward();
    // The stepper takes room from the timeline.
    session_.go_to(event);
  }

  void open(const Result<TracedWasm::Target>& target) {
    if (!target) return stepper().fail(one_line(target.error().message));
    if (is_open_ && stepper().run() && target->recording == recording_) {
      stepper().seek(target->movement);
    } else {
      recording_ = target->recording;
      stepper().open_program(traced_->opener(recording_, source_folder_), target->movement);
    }
    is_open_ = true;
    bring_forward();
    make_room();
    setFocus();
  }

  void bring_forward() {
    if (!dock_->visibleRegion().isEmpty()) return;
    dock_->show();
    dock_->raise();
  }

  // Tables do with a third of the window, but code needs most of it.
  void make_room() {
    const int wanted = window_.height() * 68 / 100;
    if (std::exchange(has_made_room_, true) || dock_->height() >= wanted) return;
    window_.resizeDocks({dock_}, {wanted}, Qt::Vertical);
  }

  void move_playhead() {
    const Snapshot* state = stepper().snapshot();
    if (!traced_ || !state) return session_.set_playhead(std::nullopt);
    if (std::exchange(seeks_call_, false) && recording_) show_call(state->arrow_step);
    const std::optional<Time> time =
        traced_->time_of(recording_, stepper().fullest_journal(), state->arrow_step);
    const QString label = "step " + count_text(state->step);
    if (time == session_.playhead() && label == session_.playhead_label()) return;
    session_.set_playhead(time, label);
  }

  void ask_for_sources() {
    auto* dialog =
        new QFileDialog(this, "Folder of the Sources", QFileInfo(session_.document()->path).path());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::Directory);
    connect(dialog, &QFileDialog::fileSelected, this, &DockedStepper::use_sources);
    dialog->open();
  }

  void set_source_folder(const QString& folder) {
    source_folder_ = QFile::encodeName(folder).toStdString();
    source().set_spare_folder(folder);
  }

  // The folder may hold a source map or DWARF too, so the modules are read again.
  void use_sources(const QString& folder) override {
    if (!traced_ || !is_open_) return;
    set_source_folder(folder);
    const std::uint64_t step = stepper().snapshot() ? stepper().snapshot()->step : 0;
    stepper().open_program(
        traced_->opener(recording_, source_folder_), [step](Run& run) { return run.go_to(step); },
        true);
  }

  MainWindow& window_;
  Session& session_;
  QDockWidget* dock_;
  StepperOptions first_options_;
  QString path_;
  std::optional<std::uint64_t> opening_step_;
  std::optional<std::string> module_bytes_;
  BackgroundJob loading_;
  std::shared_ptr<const TracedWasm> traced_;
  const replay::Recording* recording_ = nullptr;
  EventId activated_ = kNone;
  std::string source_folder_;
  bool is_open_ = false;
  bool seeks_call_ = false;
  bool has_made_room_ = false;
};

}  // namespace

void add_stepper(MainWindow& window, const StepperOptions& options) {
  new DockedStepper(window, options);
}

}  // namespace borescope::gui
