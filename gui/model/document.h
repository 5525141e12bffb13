#pragma once

#include <QString>
#include <memory>
#include <vector>

#include "core/trace/time_index.h"
#include "gui/model/time_range.h"
#include "gui/model/wait_graph.h"

namespace borescope::gui {

using trace::EventId;
using trace::kNone;

constexpr int kHueCount = 12;

// An open trace and what is derived from it once. It never changes, so any thread may read it.
struct Document {
  Document(QString file, trace::Trace loaded);
  Document(const Document&) = delete;

  static Result<std::shared_ptr<const Document>> load(const QString& path,
                                                      trace::Progress& progress);

  // The whole trace, with room at the right for what never ended.
  TimeRange bounds() const;

  QString path;
  trace::Trace trace;
  trace::TimeIndex index;
  std::vector<trace::CategoryId> legend;     // Categories with something to show, largest first.
  std::vector<std::uint8_t> hues;            // By category, below kHueCount.
  std::vector<std::vector<float>> activity;  // By hue, over the whole trace.
  diagnose::Diagnosis diagnosis;
  std::vector<WaitGraph> wait_graphs;  // By finding.
};

}  // namespace borescope::gui
