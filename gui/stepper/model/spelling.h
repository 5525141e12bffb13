#pragma once

#include "gui/stepper/model/value_format.h"

namespace borescope::gui {

// "local.get $lhs"
QString instruction_text(const StepRecord& record);
// The step as one line of plain text: "i32.add: 2 + 40 → 42".
QString spell(const StepRecord& record, Format format);

}  // namespace borescope::gui
