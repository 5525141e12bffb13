#include "gui/stepper/views/variables_panel.h"

#include "gui/model/names.h"
#include "gui/stepper/views/parts.h"
#include "gui/stepper/views/row_list.h"
#include "gui/stepper/views/value_tree.h"
#include "gui/style/theme.h"

namespace borescope::gui {

QWidget* make_variables(Stepper& stepper) {
  auto* box = new QLineEdit;
  box->setObjectName("expression");
  box->setFont(code_font());
  box->setPlaceholderText("Watch an expression");
  QObject::connect(box, &QLineEdit::returnPressed, box, [box, &stepper] {
    stepper.watch_expression(box->text().trimmed());
    box->clear();
  });
  auto* tree = new ValueTree(stepper, "variables", variable_nodes, ValueTree::Changes::kWithinFrame,
                             "No variables: see Locals.");
  return stacked({strip({box}, box), tree});
}

QWidget* make_origin(Stepper& stepper) {
  auto* title = new LineLabel("origin-title", LineLabel::Tone::kFaint);
  auto* list = new RowList("origin", {4, 16, 0}, [&stepper](int row) {
    const ShownHop& hop = stepper.origin().hops[row];
    return RowList::Row{{count_text(hop.step), hop.site.position(), hop.text},
                        std::cmp_greater(row, stepper.origin().made_at) ? RowList::Tone::kFaint
                                                                        : RowList::Tone::kPlain,
                        stepper.snapshot() && stepper.snapshot()->arrow_step == hop.step};
  });
  list->set_empty_text("Right-click a value, and ask where it came from.");
  list->on_chosen = [&stepper](int row) {
    stepper.seek(
        [step = stepper.origin().hops[row].step](Run& run) { return run.go_to_hop(step); });
  };
  QObject::connect(&stepper, &Stepper::moved, list, [=, &stepper] {
    const ShownOrigin& origin = stepper.origin();
    title->show_text(origin.title);
    list->set_row_count(static_cast<int>(origin.hops.size()));
    if (!origin.hops.empty()) list->set_width(0, count_text(origin.hops.front().step).size());
    if (stepper.snapshot() && stepper.snapshot()->origin) reveal(list);
  });
  return stacked({strip({title}, title), list});
}

}  // namespace borescope::gui
