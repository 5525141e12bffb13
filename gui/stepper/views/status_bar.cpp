#include "gui/model/names.h"
#include "gui/stepper/model/spelling.h"
#include "gui/stepper/views/bars.h"
#include "gui/style/theme.h"

namespace borescope::gui {
namespace {

using interp::StopReason;
using Tone = LineLabel::Tone;
using Status = std::pair<QString, Tone>;

QString place_text(const Snapshot& state) {
  if (state.frames.empty()) return {};
  const Site& site = state.frames[state.selected_frame].site;
  return " in " + site.name() + (site.module ? " at " + site.position() : ", in the host");
}

QString write_text(const Stepper& stepper, const Snapshot& state) {
  const replay::StopPoint* point = stepper.points().find(state.stop.point);
  if (point) return "Watchpoint on " + one_line(point->label) + place_text(state);
  const bool is_memory =
      state.stop.written && state.stop.written->kind == interp::Place::Kind::kMemory;
  const QString what = is_memory ? range_text(state.stop.written->range) : "the global";
  const bool is_host = state.next() && state.next()->calls_host;
  const bool is_direct = state.next() && (!is_memory || state.next()->access);
  if (is_host)
    return "Last write: the host writes " + what + " during this call" + place_text(state);
  if (!is_direct)
    return "Last write: the host writes " + what + " after this step" + place_text(state);
  return "Last write: this step writes " + what + place_text(state);
}

Status stop_status(const Stepper& stepper, const Snapshot& state) {
  if (!state.remark.isEmpty()) return {state.remark, Tone::kWarning};
  if (state.failure) {
    return {
        one_line(state.failure->kind) + place_text(state) + ": " + one_line(state.failure->message),
        Tone::kDanger};
  }
  if (state.state == interp::State::kFinished) {
    const QString results = values_text(state.results, stepper.format());
    return {results.isEmpty() ? "Finished" : "Finished with " + results, Tone::kGood};
  }
  if (!state.stop.problem.empty()) {
    return {"Stopped" + place_text(state) + ": " + one_line(state.stop.problem), Tone::kWarning};
  }
  if (state.stop.reason == StopReason::kThrown)
    return {"Throw" + place_text(state), Tone::kWarning};
  if (state.stop.reason == StopReason::kWatchpoint)
    return {write_text(stepper, state), Tone::kWarning};
  if (state.stop.reason == StopReason::kBreakpoint)
    return {"Breakpoint" + place_text(state), Tone::kWarning};
  return {(state.step == 0 ? "At the start," : "Paused") + place_text(state), Tone::kPlain};
}

Status status_of(const Stepper& stepper) {
  if (!stepper.error().isEmpty()) return {stepper.error(), Tone::kDanger};
  if (stepper.is_slow() && stepper.run()) {
    return {"Running, at step " + count_text(stepper.run()->progress()) + ". F6 pauses.",
            Tone::kWarning};
  }
  if (stepper.snapshot()) return stop_status(stepper, *stepper.snapshot());
  if (stepper.is_busy()) return {"Loading…", Tone::kFaint};
  if (!stepper.is_bare() || stepper.modules().empty()) {
    return {"Double-click a Wasm call on the timeline to step through it.", Tone::kFaint};
  }
  const ListedModule& module = *stepper.modules().front();
  if (module.error()) return {"Invalid at " + one_line(module.error()->describe()), Tone::kDanger};
  if (module.module().functions.size() == module.module().imported_function_count) {
    return {"The module has no function to run.", Tone::kFaint};
  }
  return {"Pick a function, type its arguments and press Return. Then F11 steps.", Tone::kFaint};
}

QStringList cautions_of(const Stepper& stepper) {
  QStringList cautions;
  if (const Snapshot* state = stepper.snapshot(); state && state->engine_dependence.count > 0) {
    cautions.append(counted_text(state->engine_dependence.count, "result") +
                    " so far may differ between engines, the last at step " +
                    count_text(state->engine_dependence.last_step));
  }
  if (stepper.run() && stepper.run()->journal().call_count() == HostJournal::kMostListedCalls) {
    cautions.append("Host calls lists only the first " + count_text(HostJournal::kMostListedCalls));
  }
  return cautions + stepper.notes();
}

}  // namespace

QWidget* make_status_bar(Stepper& stepper) {
  auto* status = new LineLabel("status");
  auto* cautions = new LineLabel("cautions", Tone::kWarning);
  QFont bold = status->font();
  bold.setWeight(QFont::DemiBold);
  status->setFont(bold);
  status->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  cautions->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  const auto refresh = [=, &stepper] {
    const auto [text, tone] = status_of(stepper);
    status->show_text(text, tone);
    cautions->show_text(cautions_of(stepper).join(" · "));
  };
  for (const auto signal : {&Stepper::status_changed, &Stepper::values_changed}) {
    QObject::connect(&stepper, signal, status, refresh);
  }
  refresh();
  return strip({status, cautions}, cautions);
}

QWidget* make_step_lines(Stepper& stepper) {
  auto* lines = new QWidget;
  auto* layout = new QHBoxLayout(lines);
  layout->setContentsMargins(6, 0, 6, 4);
  for (const bool is_next : {false, true}) {
    auto* title = new QLabel(is_next ? "Next" : "Last");
    title->setForegroundRole(QPalette::PlaceholderText);
    auto* line = new LineLabel(is_next ? "next-step" : "last-step");
    line->setFont(code_font());
    layout->addWidget(title);
    layout->addWidget(line, 1);
    QObject::connect(&stepper, &Stepper::values_changed, line, [=, &stepper] {
      const Snapshot* state = stepper.snapshot();
      lines->setVisible(state != nullptr);
      const StepRecord* record = !state ? nullptr : is_next ? state->next() : state->last();
      if (!record) return line->show_text({});
      line->show_text(spell(*record, stepper.format()), !record->trap.isEmpty() ? Tone::kDanger
                                                        : record->is_engine_dependent
                                                            ? Tone::kWarning
                                                            : Tone::kPlain);
    });
  }
  return lines;
}

}  // namespace borescope::gui
