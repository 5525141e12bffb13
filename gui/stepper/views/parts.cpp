#include "gui/stepper/views/parts.h"

#include "gui/style/rich_text.h"
#include "gui/style/theme.h"

namespace borescope::gui {

LineLabel::LineLabel(const char* name, Tone tone) : tone_(tone) {
  setObjectName(name);
  setTextFormat(Qt::PlainText);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void LineLabel::show_text(const QString& text, Tone tone) {
  tone_ = tone;
  setText(text);
  setToolTip(plain_tooltip(text));
  update();
}

void LineLabel::paintEvent(QPaintEvent*) {
  const std::array colours = {theme().text, theme().faint_text, theme().good, theme().warning,
                              theme().danger};
  QPainter painter(this);
  painter.setPen(colours[static_cast<int>(tone_)]);
  painter.drawText(rect(), static_cast<int>(alignment()),
                   fontMetrics().elidedText(text(), Qt::ElideRight, width()));
}

QString plain_tooltip(const QString& text) {
  return text.isEmpty() ? text : "<qt>" + RichText(text).html() + "</qt>";
}

QWidget* stacked(std::initializer_list<QWidget*> widgets) {
  auto* column = new QWidget;
  auto* layout = new QVBoxLayout(column);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  for (QWidget* widget : widgets) layout->addWidget(widget);
  layout->setStretch(layout->count() - 1, 1);
  return column;
}

QWidget* strip(std::initializer_list<QWidget*> widgets, QWidget* stretching) {
  auto* row = new QWidget;
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins(6, 3, 6, 3);
  for (QWidget* widget : widgets) layout->addWidget(widget, widget == stretching ? 1 : 0);
  return row;
}

QSplitter* split(const char* name, Qt::Orientation orientation,
                 std::initializer_list<std::pair<QWidget*, int>> parts) {
  auto* splitter = new QSplitter(orientation);
  splitter->setHandleWidth(1);
  QList<int> sizes;
  for (const auto& [widget, share] : parts) {
    // Otherwise what a part would like outweighs its share.
    widget->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    widget->setMinimumSize(60, 40);
    splitter->addWidget(widget);
    sizes.append(share * 100);
  }
  splitter->setSizes(sizes);
  const QString key = QString("stepper/") + name;
  splitter->restoreState(QSettings().value(key).toByteArray());
  QObject::connect(splitter, &QSplitter::splitterMoved, splitter,
                   [=] { QSettings().setValue(key, splitter->saveState()); });
  return splitter;
}

QTabWidget* tabs(std::initializer_list<std::pair<QWidget*, const char*>> pages) {
  auto* group = new QTabWidget;
  group->setDocumentMode(true);
  group->tabBar()->setDrawBase(false);
  group->tabBar()->setExpanding(false);
  group->tabBar()->setStyleSheet("QTabBar::tab { padding: 4px 8px }");
  for (const auto& [page, title] : pages) group->addTab(page, title);
  return group;
}

void reveal(QWidget* widget) {
  for (QWidget* outer = widget; outer; outer = outer->parentWidget()) {
    auto* group = qobject_cast<QTabWidget*>(outer);
    for (int page = 0; group && page < group->count(); ++page) {
      if (group->widget(page)->isAncestorOf(widget)) group->setCurrentIndex(page);
    }
  }
}

}  // namespace borescope::gui
