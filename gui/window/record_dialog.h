#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProcess>
#include <QPushButton>
#include <QSpinBox>
#include <QStringDecoder>

namespace borescope::gui {

// Runs `borescope run` on a command, showing its output. No shell is involved.
class RecordDialog : public QDialog {
  Q_OBJECT

 public:
  explicit RecordDialog(QWidget* parent);
  ~RecordDialog() override;

  void reject() override;

 signals:
  void recorded(const QString& trace_path);

 private:
  void start_or_stop();
  QStringList arguments() const;
  void finish(int status);
  void append_output(const QString& text);

  QLineEdit* command_ = new QLineEdit;
  QLineEdit* folder_ = new QLineEdit;
  QComboBox* host_ = new QComboBox;
  QComboBox* promises_ = new QComboBox;
  QSpinBox* timeout_ = new QSpinBox;
  QCheckBox* wasm_ = new QCheckBox("Record &Wasm for the stepper");
  QPlainTextEdit* output_ = new QPlainTextEdit;
  QPushButton* start_ = new QPushButton("&Record");
  QProcess process_;
  QStringDecoder decoder_{QStringDecoder::Utf8};
  QString trace_path_;
};

}  // namespace borescope::gui
