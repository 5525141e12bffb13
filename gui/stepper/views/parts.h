#pragma once

// Small pieces that the stepper's panels are put together from.

#include <QLabel>
#include <QSplitter>
#include <QTabWidget>

namespace borescope::gui {

// One line of plain text that never asks for room, and is cut to fit what it gets.
class LineLabel : public QLabel {
 public:
  enum class Tone : std::uint8_t { kPlain, kFaint, kGood, kWarning, kDanger };

  explicit LineLabel(const char* name, Tone tone = Tone::kPlain);
  void show_text(const QString& text, Tone tone);
  void show_text(const QString& text) { show_text(text, tone_); }
  QSize minimumSizeHint() const override { return {0, fontMetrics().height()}; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Tone tone_;
};

// Qt takes a tooltip for markup if it looks like it.
QString plain_tooltip(const QString& text);

// The last widget takes the spare room.
QWidget* stacked(std::initializer_list<QWidget*> widgets);
// A strip in which `stretching` takes the spare room.
QWidget* strip(std::initializer_list<QWidget*> widgets, QWidget* stretching);
// Its sizes are remembered under `name`. Each part comes with its share of the room.
QSplitter* split(const char* name, Qt::Orientation orientation,
                 std::initializer_list<std::pair<QWidget*, int>> parts);
QTabWidget* tabs(std::initializer_list<std::pair<QWidget*, const char*>> pages);
// Brings to the front every tab that holds it.
void reveal(QWidget* widget);

}  // namespace borescope::gui
