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

// The first of a row, which speaks for all its columns.
struct ValueTree::Item : QStandardItem {
  QVariant cell(int column, int role) const {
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
        return plain_tooltip(column == kValue ? readings_of(node)
                                              : cell(column, Qt::DisplayRole).toString());
      case Qt::ForegroundRole:
        if (column == kType) return theme().faint_text;
        return column == kNote || (column == kValue && is_changed) ? colour : theme().text;
      case Qt::BackgroundRole:
        return is_marked ? theme().tint(colour, 0.12) : QVariant();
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

class ValueTree::Model : public QStandardItemModel {
 public:
  explicit Model(QObject* parent) : QStandardItemModel(0, kNote + 1, parent) {}

  Item* row_at(const QModelIndex& index) const {
    return index.isValid() ? static_cast<Item*>(itemFromIndex(index.siblingAtColumn(0))) : nullptr;
  }

  QVariant data(const QModelIndex& index, int role) const override {
    return index.isValid() ? row_at(index)->cell(index.column(), role) : QVariant();
  }
};

ValueTree::ValueTree(Stepper& stepper, const char* name, ValueNodes (*roots)(const Stepper&),
                     Changes changes, QString empty_text)
    : stepper_(stepper),
      model_(new Model(this)),
      roots_(roots),
      changes_(changes),
      empty_text_(std::move(empty_text)) {
  setObjectName(name);
  setFont(code_font());
  setFrameShape(NoFrame);
  setModel(model_);
  setEditTriggers(NoEditTriggers);
  setHeaderHidden(true);
  setUniformRowHeights(true);
  setIndentation(12);
  header()->setMinimumSectionSize(1);
  // The note takes what is left, and is cut rather than scrolled to.
  header()->setStretchLastSection(false);
  header()->setSectionResizeMode(kNote, QHeaderView::Stretch);
  connect(&stepper, &Stepper::moved, this, [this] {
    before_ = std::exchange(now_, {});
    if (!stepper_.snapshot()) before_.clear();
  });
  for (const auto signal : {&Stepper::values_changed, &Stepper::points_changed}) {
    connect(&stepper, signal, this, &ValueTree::refresh);
  }
  connect(this, &QTreeView::expanded, this, [this](const QModelIndex& index) {
    unfolded_.insert(model_->row_at(index)->path);
    if (!is_filling_) refresh();
  });
  connect(this, &QTreeView::collapsed, this, [this](const QModelIndex& index) {
    if (!is_filling_) unfolded_.remove(model_->row_at(index)->path);
  });
  connect(this, &QTreeView::doubleClicked, this, [this](const QModelIndex& index) {
    const ValueNode& node = model_->row_at(index)->node;
    if (node.pushed_at && !node.children) stepper_.go_to(*node.pushed_at);
  });
}

void ValueTree::refresh() {
  if (!stepper_.snapshot()) return model_->setRowCount(0);
  // It catches up when the run stops, or when it is shown.
  if (!stepper_.debugger() || !isVisible()) return;
  scope_.clear();
  if (changes_ == Changes::kWithinFrame && stepper_.frame_site()) {
    const StackFrame& frame = stepper_.snapshot()->frames[stepper_.frame()];
    scope_ = QString("%1:%2:%3")
                 .arg(frame.call.depth)
                 .arg(frame.call.first_step)
                 .arg(frame.site.inlined ? frame.site.inlined->entry : 0);
  }
  is_filling_ = true;
  widths_ = {};
  fill(model_->invisibleRootItem(), {}, 0, roots_(stepper_));
  is_filling_ = false;
  for (int column = 0; column < kNote; ++column)
    setColumnWidth(column, qCeil(widths_[column]) + 10);
  viewport()->update();
}

// Items are used again, so that the selection and the scroll position survive a step.
void ValueTree::fill(QStandardItem* parent, const QString& path, int depth, ValueNodes nodes) {
  const auto count = static_cast<int>(nodes.size());
  if (parent->rowCount() > count) parent->removeRows(count, parent->rowCount() - count);
  for (int row = 0; row < count; ++row) {
    if (row == parent->rowCount()) {
      auto* added = new Item;
      added->setColumnCount(kNote + 1);
      parent->appendRow(added);
    }
    Item& item = *static_cast<Item*>(parent->child(row));
    item.node = std::move(nodes[row]);
    item.path = path + '/' + item.node.key;
    decorate(item);
    widen_columns(item.node, depth);
    const bool is_unfolded = item.node.children && unfolded_.contains(item.path);
    // A folded value has one blank row, which gives it its arrow.
    fill(&item, item.path, depth + 1,
         is_unfolded ? item.node.children() : ValueNodes(item.node.children ? 1 : 0));
    if (isExpanded(item.index()) != is_unfolded) setExpanded(item.index(), is_unfolded);
  }
}

void ValueTree::decorate(Item& item) {
  item.is_watched = item.node.place && stepper_.points().watches(*item.node.place);
  item.is_changed = false;
  if (changes_ == Changes::kUnmarked || !item.node.fingerprint) return;
  const auto before = before_.find(scope_ + item.path);
  item.is_changed = before != before_.end() && before->second != *item.node.fingerprint;
  now_[scope_ + item.path] = *item.node.fingerprint;
}

// From the number of characters, since measuring each row's text would take longer than a step.
void ValueTree::widen_columns(const ValueNode& node, int depth) {
  const qreal digit = QFontMetricsF(font()).horizontalAdvance('0');
  const auto width_of = [&](const QString& text, qsizetype most) {
    return static_cast<qreal>(std::min(text.size(), most)) * digit;
  };
  widths_[kName] = std::max(widths_[kName], (depth + 1) * indentation() + width_of(node.name, 20));
  widths_[kValue] =
      std::max({widths_[kValue], 4 * digit, width_of(node.text, node.value ? 100 : 28)});
  widths_[kType] = std::max(widths_[kType], width_of(node.type, 20));
}

void ValueTree::contextMenuEvent(QContextMenuEvent* event) {
  if (!currentIndex().isValid() || !stepper_.snapshot()) return;
  const ValueNode& node = model_->row_at(currentIndex())->node;
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  if (node.home.kind != replay::Home::Kind::kNone) {
    menu->addAction("Where Did This Come From?", this,
                    [this, home = node.home, title = node.name + " = " + node.text] {
                      stepper_.go_to_origin(home, title);
                    });
  }
  if (const auto step = node.pushed_at) {
    menu->addAction("Go to the Step That Pushed It", this, [=, this] { stepper_.go_to(*step); });
  }
  if (node.value && (node.value->type == wasm::kI32 || node.value->type == wasm::kI64)) {
    menu->addAction("Show in Memory", this, [this, address = node.value->bits] {
      emit stepper_.address_requested(address);
    });
  }
  if (const auto place = node.place) {
    if (place->kind == interp::Place::Kind::kMemory) {
      menu->addAction("Show Its Bytes", this,
                      [=, this] { emit stepper_.address_requested(place->range.address); });
    }
    menu->addAction("Watch or Unwatch", this, [=, this, name = node.name] {
      stepper_.change_points(
          [&](StopPoints& points) { points.toggle_watchpoint(*place, name.toStdString()); });
    });
    menu->addAction("Go to Last Write", this, [=, this] { stepper_.go_to_last_write(*place); });
  }
  if (!node.expression.isEmpty()) {
    menu->addAction("Remove Expression", this,
                    [this, text = node.expression] { stepper_.forget_expression(text); });
  }
  menu->addAction("Copy Value", this,
                  [text = node.text] { QApplication::clipboard()->setText(text); });
  menu->popup(event->globalPos());
}

void ValueTree::paintEvent(QPaintEvent* event) {
  QTreeView::paintEvent(event);
  if (model_->rowCount() == 0 && stepper_.snapshot()) paint_empty_text(viewport(), empty_text_);
}

void ValueTree::showEvent(QShowEvent*) {
  refresh();
}

}  // namespace borescope::gui
