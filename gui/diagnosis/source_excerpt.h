#pragma once

#include "core/diagnose/diagnosis.h"
#include "gui/style/rich_text.h"

namespace borescope::gui {

// The lines around `location`, with its line and the word at its column marked. Paths inside
// `folder` are shown without it. The other lines are cut at `columns`.
RichText source_excerpt(const diagnose::Location& location, const std::string& folder, int columns);

}  // namespace borescope::gui
