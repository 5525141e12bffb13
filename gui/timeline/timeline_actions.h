#pragma once

#include <QMenu>

#include "gui/timeline/timeline_view.h"

namespace borescope::gui {

// Fills the menus with the commands that move about the timeline, under Perfetto's keys.
void add_timeline_actions(TimelineView& view, QMenu& go_menu, QMenu& track_menu);

}  // namespace borescope::gui
