#include <QRegularExpression>

#include "core/replay/numbers.h"
#include "gui/model/names.h"
#include "gui/stepper/views/bars.h"

namespace borescope::gui {
namespace {

constexpr std::uint64_t kMostPositions = 1 << 20;

// A click goes to where it points, as in a media player, and not a page towards it.
class JumpingSlider : public QSlider {
 public:
  JumpingSlider() : QSlider(Qt::Horizontal) {}

 private:
  void mousePressEvent(QMouseEvent* event) override {
    const int handle = style()->pixelMetric(QStyle::PM_SliderLength, nullptr, this);
    const int at = QStyle::sliderPositionFromValue(0, maximum(), value(), width() - handle);
    const int wanted = event->pos().x() - handle / 2;
    if (event->button() == Qt::LeftButton && std::abs(wanted - at) > handle / 2) {
      setValue(QStyle::sliderValueFromPosition(0, maximum(), wanted, width() - handle));
    }
    QSlider::mousePressEvent(event);
  }
};

// `part` of `whole`, as a part of `other`.
std::uint64_t scaled(std::uint64_t part, std::uint64_t whole, std::uint64_t other) {
  return whole == 0 ? 0 : std::llround(static_cast<long double>(part) * other / whole);
}

}  // namespace

PositionBar::PositionBar(Stepper& stepper) : stepper_(stepper), slider_(new JumpingSlider) {
  slider_->setObjectName("slider");
  slider_->setAccessibleName("Position in the run");
  step_->setObjectName("step");
  step_->setAlignment(Qt::AlignRight);
  step_->setToolTip("Go to a step (Ctrl+G)");
  step_->setFixedWidth(fontMetrics().horizontalAdvance("0,000,000,000") + 16);
  length_->setObjectName("length");
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(8, 0, 8, 0);
  layout->addWidget(slider_, 1);
  layout->addWidget(new QLabel("Step"));
  layout->addWidget(step_);
  layout->addWidget(length_);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);

  connect(&stepper, &Stepper::status_changed, this, &PositionBar::refresh);
  connect(step_, &QLineEdit::returnPressed, this, &PositionBar::go_to_typed_step);
  connect(slider_, &QSlider::valueChanged, this,
          [this](int position) { stepper_.go_to(scaled(position, slider_->maximum(), span_)); });
  refresh();
}

void PositionBar::refresh() {
  const Snapshot* state = stepper_.snapshot();
  const bool is_moving = stepper_.is_slow() && stepper_.run();
  const std::uint64_t step = is_moving ? stepper_.run()->progress() : state ? state->step : 0;
  const Stepper::Length length = stepper_.length();
  slider_->setEnabled(state != nullptr);
  step_->setEnabled(state != nullptr);
  if (!step_->isModified() || !step_->hasFocus()) step_->setText(count_text(step));
  if (!slider_->isSliderDown()) {
    span_ = std::max(length.steps, step);
    const QSignalBlocker quiet(slider_);
    slider_->setRange(0, static_cast<int>(std::min(span_, kMostPositions)));
    slider_->setPageStep(std::max(slider_->maximum() / 20, 1));
    slider_->setValue(static_cast<int>(scaled(step, span_, slider_->maximum())));
  }
  const std::array prefixes = {"of at least ", "of about ", "of "};
  length_->setText(state ? prefixes[static_cast<int>(length.certainty)] + count_text(span_) : "");
}

void PositionBar::ask_for_step() {
  step_->setFocus();
  step_->selectAll();
}

void PositionBar::go_to_typed_step() {
  static const QRegularExpression separators("[,_'\\s]",
                                             QRegularExpression::UseUnicodePropertiesOption);
  const QString text = step_->text();
  const auto step = replay::parse_number(QString(text).remove(separators).toStdString());
  if (!step) return stepper_.fail("“" + one_line(text.toStdString()) + "” is not a step number.");
  step_->setModified(false);
  stepper_.go_to(*step);
}

}  // namespace borescope::gui
