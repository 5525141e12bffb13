#include "gui/model/names.h"
#include "gui/stepper/views/lists.h"
#include "gui/stepper/views/parts.h"
#include "gui/stepper/views/row_list.h"

namespace borescope::gui {
namespace {

// Each module's declarations, then its own functions, then its imports.
class FunctionList : public RowList {
 public:
  FunctionList(Stepper& stepper, QLineEdit* filter)
      : RowList("functions", {0, 6}, [this](int row) { return describe(row); }),
        stepper_(stepper),
        filter_(filter) {
    on_chosen = [this](int row) {
      stepper_.set_cursor({{entries_[row].module, entries_[row].function}});
    };
    connect(&stepper, &Stepper::modules_changed, this, [this] {
      const QSignalBlocker quiet(filter_);
      filter_->clear();
      refill();
    });
    connect(&stepper, &Stepper::cursor_changed, this, &FunctionList::follow_cursor);
    connect(filter, &QLineEdit::textChanged, this, &FunctionList::refill);
    connect(filter, &QLineEdit::returnPressed, this, [this] {
      if (entries_.empty()) return;
      setFocus();
      on_chosen(best_match());
    });
  }

 private:
  struct Entry {
    const ListedModule* module = nullptr;
    std::uint32_t function = 0;
    bool operator==(const Entry&) const = default;
  };

  Entry at_cursor() const {
    return {stepper_.cursor().site.module, stepper_.cursor().site.function};
  }

  Row describe(int row) const {
    const auto [module, function] = entries_[row];
    const bool is_current = entries_[row] == at_cursor();
    if (function == kDeclarations) return {{module->label(), "module"}, Tone::kFaint, is_current};
    const bool is_imported = module->module().functions[function].is_imported;
    const bool is_invalid = module->error() && module->error()->function == function;
    return {{module->function_name(function), is_imported ? "import" : QString::number(function)},
            is_invalid    ? Tone::kDanger
            : is_imported ? Tone::kFaint
                          : Tone::kPlain,
            is_current};
  }

  int best_match() const {
    const auto exact = std::ranges::find_if(entries_, [&](const Entry& entry) {
      return Site{entry.module, entry.function}.name() == filter_->text().trimmed();
    });
    return exact == entries_.end() ? 0 : static_cast<int>(exact - entries_.begin());
  }

  void refill() {
    set_row_count(0);
    entries_.clear();
    const QStringList words = filter_->text().remove('$').split(' ', Qt::SkipEmptyParts);
    for (const auto& module : stepper_.modules()) {
      if (words.isEmpty()) entries_.push_back({module.get(), kDeclarations});
      const std::size_t count = module->module().functions.size();
      const auto named = module->names().find_function(filter_->text().trimmed().toStdString());
      for (std::size_t place = 0; place < count; ++place) {
        const auto index =
            static_cast<std::uint32_t>((place + module->module().imported_function_count) % count);
        const auto is_in_name = [&](const QString& word) {
          return module->function_name(index).contains(word, Qt::CaseInsensitive);
        };
        if (index == named || std::ranges::all_of(words, is_in_name)) {
          entries_.push_back({module.get(), index});
        }
      }
    }
    set_empty_text(words.isEmpty() ? "" : "No function has that name.");
    set_row_count(static_cast<int>(entries_.size()));
    followed_ = {};
  }

  void follow_cursor() {
    if (std::exchange(followed_, at_cursor()) == at_cursor()) return;
    set_row_count(static_cast<int>(entries_.size()));
    const auto found = std::ranges::find(entries_, followed_);
    if (found == entries_.end()) return;
    const int row = static_cast<int>(found - entries_.begin());
    hasFocus() ? setCurrentIndex(model()->index(row, 0)) : centre_on(row);
  }

  Stepper& stepper_;
  QLineEdit* filter_;
  std::vector<Entry> entries_;
  Entry followed_;
};

}  // namespace

QWidget* make_function_list(Stepper& stepper) {
  auto* filter = new QLineEdit;
  filter->setObjectName("function-filter");
  filter->setPlaceholderText("Name or index   Ctrl+P");
  filter->setClearButtonEnabled(true);
  return stacked({strip({filter}, filter), new FunctionList(stepper, filter)});
}

}  // namespace borescope::gui
