#include "gui/timeline/legend.h"

#include <QMouseEvent>
#include <QPainter>

#include "gui/model/names.h"
#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

constexpr int kSwatchSize = 12;
constexpr int kTextLeft = kSwatchSize + 9;

}  // namespace

QIcon swatch(int hue, bool is_filled) {
  constexpr int kScale = 4;
  QPixmap pixmap(kSwatchSize * kScale, kSwatchSize * kScale);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.scale(kScale, kScale);
  painter.setPen(QPen(theme().hues[hue], 1.5));
  painter.setBrush(is_filled ? QBrush(theme().hues[hue]) : Qt::NoBrush);
  painter.drawRoundedRect(QRectF(1.75, 1.75, kSwatchSize - 3.5, kSwatchSize - 3.5), 2, 2);
  return pixmap;
}

Legend::Legend(Session& session) : session_(session), menu_("&Categories") {
  setObjectName("legend");
  setAccessibleName("Legend");
  setToolTip("Click a category to hide or show it. Ctrl+click shows it alone.");
  setFixedHeight(fontMetrics().height() + 8);
  setCursor(Qt::PointingHandCursor);
  for (const auto signal : {&Session::document_changed, &Session::filter_changed}) {
    connect(&session, signal, this, qOverload<>(&QWidget::update));
  }
  connect(&menu_, &QMenu::aboutToShow, this, &Legend::fill_menu);
}

std::vector<Legend::Chip> Legend::chips() const {
  std::vector<Chip> chips;
  if (!session_.document()) return chips;
  const std::vector<trace::CategoryId>& legend = session_.document()->legend;
  const int room_for_more = fontMetrics().horizontalAdvance("9,999 more…") + 8;
  int left = 5;
  for (const trace::CategoryId category : legend) {
    const QString text = fontMetrics().elidedText(short_category_name(session_.trace(), category),
                                                  Qt::ElideMiddle, 190);
    const QRect area(left, 0, kTextLeft + fontMetrics().horizontalAdvance(text) + 8, height());
    if (area.right() + (category == legend.back() ? 0 : room_for_more) > width()) {
      chips.push_back({kNone, count_text(legend.size() - chips.size()) + " more…",
                       QRect(left, 0, room_for_more, height())});
      break;
    }
    chips.push_back({category, text, area});
    left += area.width();
  }
  return chips;
}

QRect Legend::area_of(trace::CategoryId category) const {
  for (const Chip& chip : chips()) {
    if (chip.category == category) return chip.area;
  }
  return {};
}

void Legend::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().base);
  painter.fillRect(0, 0, width(), 1, theme().line);
  for (const Chip& chip : chips()) {
    const bool is_more = chip.category == kNone;
    const bool is_hidden = !is_more && session_.is_hidden(chip.category);
    if (!is_more) {
      swatch(session_.document()->hues[chip.category], !is_hidden)
          .paint(&painter, chip.area.left() + 4, (height() + 1 - kSwatchSize) / 2, kSwatchSize,
                 kSwatchSize);
    }
    QFont style = font();
    style.setStrikeOut(is_hidden);
    painter.setFont(style);
    painter.setPen(is_more ? theme().accent : is_hidden ? theme().faint_text : theme().text);
    painter.drawText(chip.area.adjusted(is_more ? 4 : kTextLeft, 1, 0, 0), Qt::AlignVCenter,
                     chip.text);
  }
}

void Legend::mousePressEvent(QMouseEvent* event) {
  for (const Chip& chip : chips()) {
    if (!chip.area.contains(event->pos())) continue;
    if (chip.category == kNone) return menu_.popup(event->globalPosition().toPoint());
    toggle(chip.category, event->modifiers() & Qt::ControlModifier);
  }
}

void Legend::toggle(trace::CategoryId category, bool alone) {
  std::vector<bool> hidden = session_.hidden_categories();
  if (category >= hidden.size()) return;
  if (alone) hidden.assign(hidden.size(), true);
  hidden[category] = !hidden[category];
  session_.set_hidden_categories(std::move(hidden));
}

void Legend::fill_menu() {
  constexpr std::size_t kMostEntries = 200;
  menu_.clear();
  if (!session_.document()) return;
  for (const bool hide : {false, true}) {
    menu_.addAction(hide ? "&Hide All" : "&Show All", this, [this, hide] {
      session_.set_hidden_categories(std::vector(session_.hidden_categories().size(), hide));
    });
  }
  menu_.addSeparator();
  const std::span legend(session_.document()->legend);
  for (const trace::CategoryId category : legend.first(std::min(legend.size(), kMostEntries))) {
    const trace::Category& named = session_.trace().categories[category];
    QAction* action = menu_.addAction(
        swatch(session_.document()->hues[category], !session_.is_hidden(category)),
        one_line(named.name).left(80).replace('&', "&&") + '\t' + count_text(named.entries), this,
        [this, category] { toggle(category, /*alone=*/false); });
    action->setCheckable(true);
    action->setChecked(!session_.is_hidden(category));
  }
}

}  // namespace borescope::gui
