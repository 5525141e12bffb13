#pragma once

#include <QString>
#include <optional>
#include <vector>

#include "core/diagnose/diagnosis.h"
#include "core/trace/trace.h"
#include "gui/model/time_range.h"

namespace borescope::gui {

// A finding as things that wait for one another, each tied to its event on the timeline.
struct WaitGraph {
  struct Node {
    enum class Type : std::uint8_t { kWait, kPromise, kTask, kThread, kHolders, kNobody };

    Type type = Type::kWait;
    QString title;
    QString detail;
    QString edge;  // How it relates to the next node, or to `cycle_to` for the last.
    std::optional<diagnose::Location> at;
    trace::EventId event = trace::kNone;
  };

  std::vector<Node> nodes;  // From the root inwards.
  std::optional<std::size_t> cycle_to;
  std::size_t stuck = 0;  // The blocked thread, the task, or the last wait in the user's code.
};

WaitGraph wait_graph_of(const diagnose::Finding& finding, const trace::Trace& trace);

// The part of `bounds` in which the waits began, with the scripts, tasks and drains that they began
// in. The whole of a long wait would squeeze those into a few pixels.
TimeRange onset_of(const WaitGraph& graph, const trace::Trace& trace, TimeRange bounds);

// "app.js:12"
QString short_place(const diagnose::Location& location);
// "Await cycle" for "await-cycle".
QString cause_title(const diagnose::Finding& finding);

}  // namespace borescope::gui
