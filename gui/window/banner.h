#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QToolBar>
#include <functional>

namespace borescope::gui {

// A line above the timeline for errors, warnings and progress. Unlike a dialog, it leaves the open
// trace usable. It is a tool bar so that it spans the docks too.
class Banner : public QToolBar {
 public:
  enum class Tone : std::uint8_t { kProgress, kNote, kWarning, kError };

  Banner();

  // `action` runs when the button is pressed, which also hides the banner.
  void announce(Tone tone, const QString& text, const QString& button = "Dismiss",
                std::function<void()> action = {});
  void set_fraction(float fraction);
  QString text() const { return isHidden() ? QString() : label_->text(); }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void fit_text();

  Tone tone_ = Tone::kProgress;
  QWidget* line_ = new QWidget;
  QLabel* label_ = new QLabel;
  QProgressBar* progress_ = new QProgressBar;
  QPushButton* button_ = new QPushButton;
  std::function<void()> action_;
};

}  // namespace borescope::gui
