#pragma once

#include "gui/window/main_window.h"

namespace borescope::gui {

// Adds the Wasm stepper to a window whose layout has not been restored yet.
void add_stepper(MainWindow& window);

}  // namespace borescope::gui
