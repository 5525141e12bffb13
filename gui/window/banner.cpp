#include "gui/window/banner.h"

#include <QBoxLayout>
#include <QPainter>

#include "gui/style/theme.h"

namespace borescope::gui {

Banner::Banner() {
  label_->setTextFormat(Qt::PlainText);
  label_->setWordWrap(true);
  label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  progress_->setFixedWidth(220);
  button_->setObjectName("banner-button");
  setObjectName("banner");
  setMovable(false);
  toggleViewAction()->setVisible(false);
  line_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  addWidget(line_);
  auto* layout = new QHBoxLayout(line_);
  layout->setContentsMargins(8, 2, 2, 2);
  layout->addWidget(label_, 1);
  layout->addWidget(progress_);
  layout->addWidget(button_);
  connect(button_, &QPushButton::clicked, this, [this] {
    hide();
    if (const auto action = std::exchange(action_, {})) action();
  });
  hide();
}

void Banner::announce(Tone tone, const QString& text, const QString& button,
                      std::function<void()> action) {
  tone_ = tone;
  action_ = std::move(action);
  label_->setText(text);
  button_->setText(button);
  button_->setShortcut(tone == Tone::kProgress ? QKeySequence(Qt::Key_Escape) : QKeySequence());
  progress_->setVisible(tone == Tone::kProgress);
  progress_->setValue(0);
  show();
  fit_text();
  update();
}

// A tool bar would ask how tall the text is at the least width, and so take half of the window.
void Banner::fit_text() {
  constexpr int kMostLines = 4;
  constexpr int kMargins = 14;
  const int controls =
      button_->sizeHint().width() + (tone_ == Tone::kProgress ? progress_->width() : 0);
  const int room = std::max(parentWidget()->width() - controls - 3 * kMargins, 1);
  const int text = std::min(label_->heightForWidth(room), kMostLines * fontMetrics().lineSpacing());
  line_->setFixedHeight(std::max(text, button_->sizeHint().height()) + 4);
}

void Banner::resizeEvent(QResizeEvent* event) {
  QToolBar::resizeEvent(event);
  fit_text();
}

void Banner::set_fraction(float fraction) {
  progress_->setValue(qRound(fraction * 100));
}

void Banner::paintEvent(QPaintEvent*) {
  const QColor colour = tone_ == Tone::kError     ? theme().danger
                        : tone_ == Tone::kWarning ? theme().warning
                                                  : theme().accent;
  QPainter painter(this);
  painter.fillRect(rect(), theme().tint(colour, 0.14));
  painter.fillRect(0, 0, 4, height(), colour);
  painter.fillRect(0, height() - 1, width(), 1, theme().line);
}

}  // namespace borescope::gui
