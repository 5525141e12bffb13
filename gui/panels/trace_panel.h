#pragma once

#include "gui/model/session.h"
#include "gui/style/rich_text.h"

namespace borescope::gui {

// The file, what was repaired in it and what its recording lacks.
RichTextView* make_trace_panel(Session& session);

}  // namespace borescope::gui
