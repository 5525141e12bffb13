#include "gui/stepper/views/value_tree.h"

#include <QClipboard>

#include "gui/stepper/views/parts.h"
#include "gui/stepper/views/row_list.h"
#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

using Role = ValueNode::Role;

// The bits of a number, read in every way.
QString readings_of(const ValueNode& node) {
  const wasm::ValueType type = node.value ? node.value->type : wasm::kBottom;
  const bool is_wide = type == wasm::kI64 || type == wasm::kF64;
  if (!is_wide && type != wasm::kI32 && type != wasm::kF32) return node.text;
  const auto as = [&](Format format) {
    return number_text(node.value->bits, is_wide ? 64 : 32, format);
  };
  return "signed " + as(Format::kSigned) + "\nunsigned " + as(Format::kUnsigned) + "\nhex " +
         as(Format::kHex) + "\nfloat " + as(Format::kFloat);
}

}  // namespace

struct ValueTree::Item : QTreeWidgetItem {
  using QTreeWidgetItem::QTreeWidgetItem;

  QVariant data(int column, int role) const override {
    const std::array colours = {theme().faint_text, theme().cause, theme().good, theme().warning};
    const QColor colour = is_changed ? theme().danger : colours[static_cast<int>(node.role)];
    const bool is_marked = is_changed || node.role != Role::kPlain;
    switch (role) {
      case Qt::DisplayRole:
        return std::array{node.name, node.text, node.type, note()}[column];
      case Qt::ToolTipRole:
        if (column == kNote && node.role == Role::kEngineDependent) {
          return "Another engine may give other bits: this is a NaN, or came from relaxed SIMD.";
        }
        return plain_tooltip(column == kValue ? readings_of(node) : text(column));
      case Qt::ForegroundRole:
        if (column == kType) return theme().faint_text;
        return column == kNote || (column == kValue && is_changed) ? colour : theme().text;
      case Qt::BackgroundRole:
        return is_marked ? theme().tint(colour, 0.12) : QVariant();
      case kChangedRole:
        return is_changed;
      default:
        return {};
    }
  }

  QString note() const { return is_changed ? "changed" : is_watched ? "watched" : node.note; }

  ValueNode node;
  QString path;
  bool is_changed = false;
  bool is_watched = false;
};

ValueTree::ValueTree(Stepper& stepper, const char* name, ValueNodes (*roots)(const Stepper&),
                     Changes changes, QString empty_text)
    : stepper_(stepper), roots_(roots), changes_(changes), empty_text_(std::move(empty_text)) {
  setObjectName(name);
  setFont(code_font());
  setFrameShape(NoFrame);
  setColumnCount(kNote + 1);
  setHeaderHidden(true);
  setUniformRowHeights(true);
  setIndentation(12);
  header()->setMinimumSectionSize(1);
  header()->setDefaultSectionSize(fontMetrics().horizontalAdvance("constant") + 8);
  connect(&stepper, &Stepper::moved, this, [this] {
    before_ = std::exchange(now_, {});
    if (!stepper_.snapshot()) before_.clear();
  });
  for (const auto signal : {&Stepper::values_changed, &Stepper::points_changed}) {
    connect(&stepper, signal, this, &ValueTree::refresh);
  }
  connect(this, &QTreeWidget::itemExpanded, this, [this](QTreeWidgetItem* item) {
    unfolded_.insert(static_cast<Item*>(item)->path);
    if (!is_filling_) refresh();
  });
  connect(this, &QTreeWidget::itemCollapsed, this, [this](QTreeWidgetItem* item) {
    if (!is_filling_) unfolded_.remove(static_cast<Item*>(item)->path);
  });
  connect(this, &QTreeWidget::itemDoubleClicked, this, [this](QTreeWidgetItem* item) {
    const ValueNode& node = static_cast<Item*>(item)->node;
    if (node.pushed_at && !node.children) stepper_.go_to(*node.pushed_at);
  });
}

void ValueTree::refresh() {
  if (!stepper_.snapshot()) return clear();
  // It catches up when the run stops, or when it is shown.
  if (!stepper_.debugger() || !isVisible()) return;
  scope_.clear();
  if (changes_ == Changes::kWithinFrame && stepper_.frame_site()) {
    const std::vector<StackFrame>& frames = stepper_.snapshot()->frames;
    scope_ = QString("%1:%2")
                 .arg(frames.size() - stepper_.frame())
                 .arg(frames[stepper_.frame()].first_step);
  }
  is_filling_ = true;
  fill(invisibleRootItem(), {}, roots_(stepper_));
  is_filling_ = false;
  fit_columns();
  viewport()->update();
}

// Items are used again, so that the selection and the scroll position survive a step.
void ValueTree::fill(QTreeWidgetItem* parent, const QString& path, ValueNodes nodes) {
  while (parent->childCount() > std::ssize(nodes)) delete parent->child(parent->childCount() - 1);
  for (int row = 0; row < std::ssize(nodes); ++row) {
    Item& item =
        row < parent->childCount() ? *static_cast<Item*>(parent->child(row)) : *new Item(parent);
    item.node = std::move(nodes[row]);
    item.path = path + '/' + item.node.key;
    decorate(item);
    const bool is_unfolded = item.node.children && unfolded_.contains(item.path);
    item.setChildIndicatorPolicy(item.node.children ? QTreeWidgetItem::ShowIndicator
                                                    : QTreeWidgetItem::DontShowIndicator);
    fill(&item, item.path, is_unfolded ? item.node.children() : ValueNodes());
    if (item.isExpanded() != is_unfolded) item.setExpanded(is_unfolded);
  }
}

void ValueTree::decorate(Item& item) {
  item.is_watched = item.node.place && stepper_.points().watches(*item.node.place);
  item.is_changed = false;
  if (changes_ == Changes::kUnmarked || !item.node.value) return;
  const auto before = before_.find(scope_ + item.path);
  item.is_changed = before != before_.end() && before->second != *item.node.value;
  now_[scope_ + item.path] = *item.node.value;
}

// From the number of characters, since measuring each row's text would take longer than a step.
void ValueTree::fit_columns() {
  const qreal digit = QFontMetricsF(font()).horizontalAdvance('0');
  std::array<qreal, kNote> widths = {0, 6 * digit, 0};
  for (QTreeWidgetItemIterator each(this); *each; ++each) {
    int indent = indentation();
    for (const QTreeWidgetItem* outer = (*each)->parent(); outer; outer = outer->parent()) {
      indent += indentation();
    }
    const ValueNode& node = static_cast<const Item*>(*each)->node;
    const auto width_of = [&](const QString& text, qsizetype most) {
      return static_cast<qreal>(std::min(text.size(), most)) * digit;
    };
    widths[kName] = std::max(widths[kName], indent + width_of(node.name, 20));
    widths[kValue] = std::max(widths[kValue], width_of(node.text, 100));
    widths[kType] = std::max(widths[kType], width_of(node.type, 20));
  }
  for (int column = 0; column < kNote; ++column) setColumnWidth(column, qCeil(widths[column]) + 12);
}

void ValueTree::contextMenuEvent(QContextMenuEvent* event) {
  if (!currentItem() || !stepper_.snapshot()) return;
  const ValueNode& node = static_cast<Item*>(currentItem())->node;
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  if (const auto step = node.pushed_at) {
    menu->addAction("Go to the Step That Pushed It", this, [=, this] { stepper_.go_to(*step); });
  }
  if (node.value && (node.value->type == wasm::kI32 || node.value->type == wasm::kI64)) {
    menu->addAction("Show in Memory", this, [this, address = node.value->bits] {
      emit stepper_.address_requested(address);
    });
  }
  if (const auto place = node.place) {
    menu->addAction("Watch or Unwatch", this, [=, this, name = node.name] {
      stepper_.change_points([&](StopPoints& points) { points.toggle_watchpoint(*place, name); });
    });
    menu->addAction("Go to Last Write", this, [=, this] { stepper_.go_to_last_write(*place); });
  }
  menu->addAction("Copy Value", this,
                  [text = node.text] { QApplication::clipboard()->setText(text); });
  menu->popup(event->globalPos());
}

void ValueTree::paintEvent(QPaintEvent* event) {
  QTreeWidget::paintEvent(event);
  if (topLevelItemCount() == 0 && stepper_.snapshot()) paint_empty_text(viewport(), empty_text_);
}

void ValueTree::showEvent(QShowEvent*) {
  refresh();
}

}  // namespace borescope::gui
