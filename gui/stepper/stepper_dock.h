#pragma once

#include "gui/window/main_window.h"

namespace borescope::gui {

// These apply to the first file that the window opens.
struct StepperOptions {
  QString source_folder;
  std::optional<std::uint64_t> step;    // Where to open a trace's run.
  std::optional<std::uint64_t> offset;  // Where to open a module.
};

// Adds the Wasm stepper to a window whose layout has not been restored yet.
void add_stepper(MainWindow& window, const StepperOptions& options = {});

}  // namespace borescope::gui
