#include "gui/window/record_dialog.h"

#include <QDateTime>
#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QSettings>
#include <csignal>

#include "core/base/file.h"
#include "gui/model/names.h"
#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

// The archive's launcher changes some variables for the viewer, and keeps the user's values under
// this prefix. An empty one was not set.
QProcessEnvironment users_environment() {
  const QString prefix = "BORESCOPE_USERS_";
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  for (const QString& kept : environment.keys()) {
    if (!kept.startsWith(prefix)) continue;
    const QString name = kept.sliced(prefix.size());
    const QString value = environment.value(kept);
    environment.remove(kept);
    value.isEmpty() ? environment.remove(name) : environment.insert(name, value);
  }
  return environment;
}

}  // namespace

RecordDialog::RecordDialog(QWidget* parent) : QDialog(parent) {
  setWindowTitle("Record");
  setAttribute(Qt::WA_DeleteOnClose);
  const QSettings settings;
  command_->setObjectName("command");
  command_->setText(settings.value("record/command").toString());
  command_->setPlaceholderText("app.js --port 80, or npm test");
  folder_->setObjectName("folder");
  folder_->setText(settings.value("record/folder", QDir::currentPath()).toString());
  host_->setObjectName("host");
  host_->addItem("Node, or the command itself");
  for (const char* policy : {"none", "drain", "wait", "tick", "complete"}) {
    host_->addItem(QString("A bare V8 with --loop ") + policy, policy);
  }
  promises_->addItem("Those that are waited for", "waits");
  promises_->addItem("All", "all");
  promises_->addItem("None", "off");
  timeout_->setRange(0, 86'400);
  timeout_->setSuffix(" s");
  timeout_->setSpecialValueText("Never");
  output_->setObjectName("output");
  output_->setReadOnly(true);
  output_->setTabChangesFocus(true);
  output_->setFont(code_font());
  output_->setMaximumBlockCount(2000);
  output_->setPlaceholderText(
      "The program's output appears here. The trace is saved in its folder.");
  start_->setObjectName("record");

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  buttons->addButton(start_, QDialogButtonBox::AcceptRole);
  auto* form = new QFormLayout(this);
  form->addRow("&Script or command", command_);
  form->addRow("&Folder", folder_);
  form->addRow("Run &in", host_);
  form->addRow("&Promises", promises_);
  form->addRow("Stop &after", timeout_);
  form->addRow("", wasm_);
  form->addRow(output_);
  form->addRow(buttons);
  resize(620, 460);

  process_.setProcessEnvironment(users_environment());
  process_.setProcessChannelMode(QProcess::MergedChannels);
  process_.setStandardInputFile(QProcess::nullDevice());
  // A group of its own, so that Stop reaches the whole program, as Ctrl-C in a terminal does.
  process_.setUnixProcessParameters(QProcess::UnixProcessFlag::CreateNewSession |
                                    QProcess::UnixProcessFlag::ResetSignalHandlers);
  connect(buttons, &QDialogButtonBox::accepted, this, &RecordDialog::start_or_stop);
  connect(buttons, &QDialogButtonBox::rejected, this, &RecordDialog::reject);
  connect(&process_, &QProcess::readyRead, this,
          [this] { append_output(decoder_(process_.readAll())); });
  connect(&process_, &QProcess::finished, this, &RecordDialog::finish);
  connect(&process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
    if (error != QProcess::FailedToStart) return;
    append_output("Cannot start the recording: " + process_.errorString() + '\n');
    start_->setText("&Record");
  });
}

RecordDialog::~RecordDialog() {
  process_.disconnect(this);
  if (const auto group = static_cast<pid_t>(process_.processId()); group > 0) {
    kill(-group, SIGINT);
    process_.waitForFinished();
  }
}

QStringList RecordDialog::arguments() const {
  const QStringList words = QProcess::splitCommand(command_->text());
  QStringList arguments = {"run", "-o", trace_path_, "--promises",
                           promises_->currentData().toString()};
  if (timeout_->value() > 0) arguments << "--timeout" << QString::number(timeout_->value());
  if (wasm_->isChecked()) arguments << "--wasm";
  const bool is_bare = host_->currentData().isValid();
  if (is_bare) arguments << "--loop" << host_->currentData().toString();
  const QStringList script_suffixes = {"js", "mjs", "cjs", "ts", "mts", "cts"};
  if (!is_bare && !script_suffixes.contains(QFileInfo(words.front()).suffix())) arguments << "--";
  return arguments + words;
}

void RecordDialog::start_or_stop() {
  if (const auto group = static_cast<pid_t>(process_.processId()); group > 0) {
    kill(-group, SIGINT);
    return;
  }
  output_->clear();
  const QDir folder(folder_->text());
  if (QProcess::splitCommand(command_->text()).isEmpty()) {
    return append_output("Type a script or a command to record.\n");
  }
  if (!folder.exists()) return append_output("There is no folder " + folder_->text() + ".\n");
  QSettings settings;
  settings.setValue("record/command", command_->text());
  settings.setValue("record/folder", folder_->text());
  trace_path_ = folder.absoluteFilePath(
      QDateTime::currentDateTime().toString("'borescope-'yyyyMMdd-HHmmss-zzz'.json'"));
  start_->setText("S&top and Open");
  process_.setWorkingDirectory(folder.absolutePath());
  process_.start(QFile::decodeName((installed_folder("bin") + "/borescope").c_str()), arguments());
}

void RecordDialog::finish(int status) {
  start_->setText("&Record");
  if (!QFile::exists(trace_path_)) {
    return append_output(QString("No trace was written; the exit status was %1.\n").arg(status));
  }
  emit recorded(trace_path_);
  accept();
}

void RecordDialog::reject() {
  if (process_.state() == QProcess::NotRunning) return QDialog::reject();
  start_or_stop();
}

void RecordDialog::append_output(const QString& text) {
  constexpr int kMostCharacters = 20'000;
  QStringList lines = text.right(kMostCharacters).split('\n');
  for (QString& line : lines) line = one_line(line.toStdString());
  output_->moveCursor(QTextCursor::End);
  output_->insertPlainText(lines.join('\n'));
}

}  // namespace borescope::gui
