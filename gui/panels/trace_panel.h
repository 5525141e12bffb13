#pragma once

#include "gui/model/session.h"
#include "gui/style/rich_text.h"

namespace borescope::gui {

// What the recording lacks, in sentences.
QStringList lacks_of(const trace::Trace& trace);

// The file, what was repaired in it and what its recording lacks.
RichTextView* make_trace_panel(Session& session);

}  // namespace borescope::gui
