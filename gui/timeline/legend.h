#pragma once

#include <QMenu>
#include <QWidget>

#include "gui/model/session.h"

namespace borescope::gui {

QIcon swatch(int hue, bool is_filled = true);

// Each category's colour. A click hides or shows the category, and Ctrl+click shows it alone.
class Legend : public QWidget {
 public:
  explicit Legend(Session& session);

  // The same choices, for the keyboard and for categories that do not fit.
  QMenu* menu() { return &menu_; }
  // Where a category is shown, or an empty rectangle.
  QRect area_of(trace::CategoryId category) const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  struct Chip {
    trace::CategoryId category;  // kNone for the one that opens the menu.
    QString text;
    QRect area;
  };

  std::vector<Chip> chips() const;
  void fill_menu();
  void toggle(trace::CategoryId category, bool alone);

  Session& session_;
  QMenu menu_;
};

}  // namespace borescope::gui
