#pragma once

#include <QWidget>

#include "gui/stepper/model/stepper.h"

namespace borescope::gui {

// The selected frame's variables, under a box that takes expressions to watch.
QWidget* make_variables(Stepper& stepper);
// The hops of the value whose origin was last asked for.
QWidget* make_origin(Stepper& stepper);

}  // namespace borescope::gui
