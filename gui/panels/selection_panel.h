#pragma once

#include "gui/model/session.h"
#include "gui/style/rich_text.h"

namespace borescope::gui {

// Everything known about the selected event, with links to its causes and effects.
RichTextView* make_selection_panel(Session& session);

}  // namespace borescope::gui
