#include "gui/stepper/views/lists.h"

#include <QPlainTextEdit>

#include "core/base/text.h"
#include "gui/model/names.h"
#include "gui/stepper/model/spelling.h"
#include "gui/stepper/views/row_list.h"
#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

using Row = RowList::Row;
using Tone = RowList::Tone;

constexpr std::uint32_t kMostLevels = 8;

Row describe_step(const Stepper& stepper, int row) {
  const Snapshot& state = *stepper.snapshot();
  const StepRecord& record = state.history[row];
  const auto level =
      record.depth - std::ranges::min_element(state.history, {}, &StepRecord::depth)->depth;
  Tone tone = record.step > state.arrow_step ? Tone::kFaint : Tone::kPlain;
  if (record.is_engine_dependent) tone = Tone::kWarning;
  if (!record.trap.isEmpty()) tone = Tone::kDanger;
  const bool enters_function = row == 0 || state.history[row - 1].frame_step != record.frame_step;
  const QString indent(2 * static_cast<qsizetype>(std::min(level, kMostLevels)), ' ');
  return {{count_text(record.step), indent + spell(record, stepper.format()),
           enters_function ? record.site.name() : record.site.position()},
          tone,
          record.step == state.arrow_step};
}

Row describe_call(const Stepper& stepper, int row) {
  const HostJournal& journal = stepper.run()->journal();
  const HostJournal::Call call = journal.call(row);
  const std::uint64_t now = stepper.snapshot()->arrow_step;
  QString text(2 * static_cast<qsizetype>(std::min(call.depth, kMostLevels)), ' ');
  text += one_line(call.name) + "(" + one_line(call.arguments) + ")";
  if (call.outcome != "") text += " → " + one_line(call.outcome.value_or("…"));
  Tone tone = call.step > now ? Tone::kFaint : Tone::kPlain;
  if (call.outcome && call.outcome->starts_with("traps")) tone = Tone::kDanger;
  return {{count_text(call.step), call.is_import ? "to host" : "to Wasm", text},
          tone,
          journal.call_before(now) == static_cast<std::size_t>(row)};
}

// Reads the program's output only while it can be seen.
class OutputView : public QPlainTextEdit {
 public:
  explicit OutputView(Stepper& stepper) : stepper_(stepper) {
    setObjectName("output");
    setReadOnly(true);
    setFont(code_font());
    setFrameShape(NoFrame);
    setPlaceholderText("The module has written nothing through WASI up to this step.");
    connect(&stepper, &Stepper::moved, this, &OutputView::refresh);
  }

 private:
  void showEvent(QShowEvent*) override { refresh(); }

  void refresh() {
    if (!isVisible()) return;
    const Snapshot* state = stepper_.snapshot();
    const std::string output = state ? stepper_.run()->output_before(state->step) : "";
    if (std::exchange(shown_, output) == output) return;
    QStringList lines;
    for (const QByteArray& line : QByteArray::fromStdString(output).split('\n')) {
      lines.append(QString::fromStdString(printable(line.toStdString())));
    }
    setPlainText(lines.join('\n'));
    moveCursor(QTextCursor::End);
  }

  Stepper& stepper_;
  std::string shown_;
};

}  // namespace

QWidget* make_call_stack(Stepper& stepper) {
  auto* list = new RowList("frames", {0, 8}, [&stepper](int row) {
    const Site& site = stepper.snapshot()->frames[row].site;
    return Row{{site.name(), site.position()},
               site.module ? Tone::kPlain : Tone::kFaint,
               std::cmp_equal(row, stepper.frame())};
  });
  list->on_chosen = [&stepper](int row) { stepper.select_frame(row); };
  const auto refresh = [list, &stepper] {
    const Snapshot* state = stepper.snapshot();
    list->set_empty_text(state ? "The run has ended." : "Nothing is running.");
    list->set_row_count(state ? static_cast<int>(state->frames.size()) : 0);
    if (!stepper.frame_site()) return;
    const bool has_lines =
        stepper.frame_site()->module && stepper.frame_site()->module->has_lines();
    list->set_width(1, has_lines ? 13 : 8);
    list->scrollTo(list->model()->index(static_cast<int>(stepper.frame()), 0));
  };
  for (const auto signal : {&Stepper::moved, &Stepper::values_changed}) {
    QObject::connect(&stepper, signal, list, refresh);
  }
  return list;
}

QWidget* make_point_list(Stepper& stepper) {
  auto* list = new RowList("points", {0, 5}, [&stepper](int row) {
    const replay::StopPoint& point = stepper.points().all()[row];
    return Row{{one_line(point.describe()), point.place             ? "watch"
                                            : point.is_for_throws() ? "catch"
                                                                    : "break"},
               Tone::kPlain,
               stepper.snapshot() && stepper.snapshot()->stop.point == point.id};
  });
  list->set_empty_text("F9 or a click in the gutter sets a breakpoint. Shift+F9 watches memory.");
  list->on_chosen = [&stepper](int row) {
    const replay::StopPoint point = stepper.points().all()[row];
    if (point.is_for_throws()) return;
    if (!point.place) return stepper.set_cursor({site_of(stepper.modules(), point.locations[0])});
    if (point.place->kind != interp::Place::Kind::kMemory) return;
    emit stepper.address_requested(point.place->range.address);
  };
  QAction* remove = list->addAction("Remove", QKeySequence::Delete, list, [list, &stepper] {
    if (!list->currentIndex().isValid()) return;
    const std::uint32_t id = stepper.points().all()[list->currentIndex().row()].id;
    stepper.change_points([id](StopPoints& points) { points.remove(id); });
  });
  remove->setShortcutContext(Qt::WidgetShortcut);
  list->setContextMenuPolicy(Qt::ActionsContextMenu);
  for (const auto signal : {&Stepper::moved, &Stepper::points_changed}) {
    QObject::connect(&stepper, signal, list, [list, &stepper] {
      list->set_row_count(static_cast<int>(stepper.points().all().size()));
    });
  }
  return list;
}

QWidget* make_history(Stepper& stepper) {
  auto* list = new RowList("history", {4, 0, 13},
                           [&stepper](int row) { return describe_step(stepper, row); });
  list->set_empty_text("The steps before and after the current one appear here.");
  list->on_chosen = [&stepper](int row) { stepper.go_to(stepper.snapshot()->history[row].step); };
  const auto refresh = [list, &stepper] {
    const Snapshot* state = stepper.snapshot();
    list->set_row_count(state ? static_cast<int>(state->history.size()) : 0);
    if (!state || state->history.empty()) return;
    list->set_width(0, count_text(state->history.back().step).size());
    list->set_width(2, state->history.back().site.module->has_lines() ? 12 : 10);
    const StepRecord* current = state->next() ? state->next() : &state->history.back();
    list->centre_on(static_cast<int>(current - state->history.data()));
  };
  for (const auto signal : {&Stepper::moved, &Stepper::values_changed}) {
    QObject::connect(&stepper, signal, list, refresh);
  }
  return list;
}

QWidget* make_host_calls(Stepper& stepper) {
  auto* list = new RowList("host-calls", {4, 7, 0},
                           [&stepper](int row) { return describe_call(stepper, row); });
  list->set_empty_text("Calls between the host and Wasm appear here.");
  list->on_chosen = [&stepper](int row) { stepper.go_to(stepper.run()->journal().call(row).step); };
  QObject::connect(&stepper, &Stepper::moved, list, [list, &stepper] {
    const Snapshot* state = stepper.snapshot();
    if (!state) return list->set_row_count(0);
    const HostJournal& journal = stepper.run()->journal();
    list->set_row_count(static_cast<int>(journal.call_count()));
    list->set_width(0, count_text(state->furthest_step).size());
    if (const auto row = journal.call_before(state->arrow_step)) {
      list->centre_on(static_cast<int>(*row));
    }
  });
  return list;
}

QWidget* make_output(Stepper& stepper) {
  return new OutputView(stepper);
}

}  // namespace borescope::gui
