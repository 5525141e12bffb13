#pragma once

#include <QTableView>
#include <functional>

namespace borescope::gui {

// A table whose rows are asked for only while they are in view.
class RowList : public QTableView {
 public:
  enum class Tone : std::uint8_t { kPlain, kFaint, kWarning, kDanger };
  struct Row {
    QStringList cells;
    Tone tone = Tone::kPlain;
    bool is_current = false;
  };

  // A width is in digits. The column with 0 takes the rest, and the others are faint.
  RowList(const char* name, std::vector<int> widths, std::function<Row(int)> describe);

  // Also says that any row may have changed.
  void set_row_count(int count);
  void set_empty_text(const QString& text) { empty_text_ = text; }
  void set_width(int column, qsizetype digits);
  void centre_on(int row);
  // For a click, or Return.
  std::function<void(int row)> on_chosen;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  class Model;
  Model* rows_;
  QString empty_text_;
  int centred_row_ = -1;
};

// Says why a view has nothing in it.
void paint_empty_text(QWidget* viewport, const QString& text);

}  // namespace borescope::gui
