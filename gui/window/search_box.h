#pragma once

#include <QLabel>
#include <QLineEdit>
#include <QTimer>

#include "gui/model/session.h"

namespace borescope::gui {

// Searches as the user types. Enter and Shift+Enter step through the matches.
class SearchBox : public QWidget {
  Q_OBJECT

 public:
  explicit SearchBox(Session& session);

  void begin();
  void search_now(const QString& text);

 signals:
  void dismissed();

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void follow_matches();
  void show_count();

  Session& session_;
  QLineEdit* edit_ = new QLineEdit;
  QLabel* count_ = new QLabel;
  QTimer pause_;
  // The direction of an Enter that came before the matches did.
  std::optional<bool> step_when_found_;
};

}  // namespace borescope::gui
