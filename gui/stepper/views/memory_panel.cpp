#include "gui/stepper/views/memory_panel.h"

#include <QToolButton>
#include <cstring>

#include "gui/model/names.h"

namespace borescope::gui {
namespace {

QToolButton* make_button(const char* text, const char* tip, const std::function<void()>& act) {
  auto* button = new QToolButton;
  button->setText(text);
  button->setToolTip(tip);
  QObject::connect(button, &QToolButton::clicked, button, act);
  return button;
}

}  // namespace

MemoryPanel::MemoryPanel(Stepper& stepper) : stepper_(stepper), view_(new HexView(stepper)) {
  address_->setObjectName("address");
  address_->setPlaceholderText("0x400 or $p+8");
  address_->setToolTip("Go to an address, with a size after it if you like (Ctrl+M)");
  address_->setFixedWidth(110);
  follows_->setChecked(true);
  follows_->setToolTip("Select the bytes of each load and store");
  memories_->setObjectName("memories");
  memories_->hide();
  QWidget* watch = make_button("Watch", "Stop at writes to the selected bytes (Shift+F9)",
                               [this] { toggle_watchpoint(); });
  QWidget* last_write = make_button("Last write", "Go back to what wrote the selected bytes (F7)",
                                    [this] { go_to_last_write(); });
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(stacked(
      {strip({memories_, address_, watch, last_write, description_, follows_}, description_),
       view_}));

  view_->on_selection_changed = [this] { describe_selection(); };
  connect(address_, &QLineEdit::returnPressed, this, &MemoryPanel::go_to_typed_address);
  connect(memories_, &QComboBox::currentIndexChanged, this, [this](int index) {
    view_->set_memory(index < 0 ? std::nullopt : std::optional(memories_->currentData().toUInt()));
  });
  connect(&stepper, &Stepper::moved, this, &MemoryPanel::follow_move);
  connect(&stepper, &Stepper::values_changed, this, [this] {
    list_memories();
    describe_selection();
  });
  connect(&stepper, &Stepper::address_requested, this, [this](std::uint64_t address) {
    reveal(this);
    show_range({address, 1});
  });
}

void MemoryPanel::list_memories() {
  if (stepper_.snapshot() && !stepper_.debugger()) return;
  const interp::Instance* instance = stepper_.snapshot() ? stepper_.scope().instance() : nullptr;
  if (std::exchange(listed_instance_, instance) == instance) return;
  memories_->clear();
  for (std::size_t index = 0; instance && index < instance->memories.size(); ++index) {
    memories_->addItem(QString("memory %1").arg(index), instance->memories[index]->address);
  }
  memories_->setVisible(memories_->count() > 1);
}

void MemoryPanel::follow_move() {
  list_memories();
  const Snapshot* state = stepper_.snapshot();
  if (!state) {
    followed_step_.reset();
    return view_->set_accesses({}, {});
  }
  const StepRecord* last = nullptr;
  for (const StepRecord& record : state->history) {
    if (record.step < state->arrow_step && record.access) last = &record;
  }
  const StepRecord* next = state->next();
  view_->set_accesses(last ? last->access : std::nullopt, next ? next->access : std::nullopt);
  view_->read(true);

  // After a watchpoint the bytes of interest are selected already.
  const bool is_at_write = state->stop.written && view_->selection() &&
                           view_->selection()->overlaps(*state->stop.written);
  const StepRecord* followed = next && next->access && next->trap.isEmpty() ? next : last;
  if (!followed || std::exchange(followed_step_, followed->step) == followed->step) return;
  const int index = memories_->findData(followed->access->memory);
  if (!follows_->isChecked() || is_at_write || index < 0) return;
  memories_->setCurrentIndex(index);
  view_->select(followed->access->range);
}

void MemoryPanel::ask_for_address() {
  reveal(this);
  address_->setFocus();
  address_->selectAll();
}

void MemoryPanel::go_to_typed_address() {
  if (!stepper_.debugger()) return stepper_.fail("Memory can be read once the run has stopped.");
  replay::Scope scope = stepper_.scope();
  const Result<interp::AddressRange> range =
      scope.choose_memory(std::max(memories_->currentIndex(), 0)).and_then([&] {
        return scope.range(address_->text().toStdString());
      });
  range ? show_range(*range) : stepper_.fail(one_line(range.error().message));
}

void MemoryPanel::show_range(interp::AddressRange range) {
  if (range.address >= view_->memory_size()) {
    return stepper_.fail(hex_text(range.address) + " is outside the memory, which ends at " +
                         hex_text(view_->memory_size()) + ".");
  }
  stepper_.fail({});
  view_->select(range);
  view_->setFocus();
}

void MemoryPanel::describe_selection() {
  const std::optional<interp::Place> place = view_->selection();
  if (!place) {
    return description_->show_text(
        view_->memory() ? counted_text(view_->memory_size() / wasm::kPageSize, "page") : "");
  }
  const auto [address, size] = place->range;
  QString text = range_text(place->range);
  const auto bytes =
      stepper_.debugger() && size <= 8 && std::has_single_bit(size)
          ? stepper_.debugger()->store().memories()[place->address].read(address, size)
          : std::nullopt;
  if (bytes) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes->data(), size);
    text += " = " + number_text(bits, 8 * size, stepper_.format());
  }
  description_->show_text(text);
}

std::optional<interp::Place> MemoryPanel::selection_or_complain() {
  reveal(this);
  if (!view_->selection()) stepper_.fail("Select some bytes in Memory first.");
  return view_->selection();
}

void MemoryPanel::toggle_watchpoint() {
  const std::optional<interp::Place> place = selection_or_complain();
  if (!place) return;
  stepper_.change_points([&](StopPoints& points) {
    points.toggle_watchpoint(*place, range_text(place->range).toStdString());
  });
}

void MemoryPanel::go_to_last_write() {
  if (const auto place = selection_or_complain()) stepper_.go_to_last_write(*place);
}

}  // namespace borescope::gui
