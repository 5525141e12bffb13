#pragma once

// The panels that are lists. Each follows the stepper, which must outlive it.

#include <QWidget>

#include "gui/stepper/model/stepper.h"

namespace borescope::gui {

QWidget* make_function_list(Stepper& stepper);
QWidget* make_call_stack(Stepper& stepper);
QWidget* make_point_list(Stepper& stepper);
QWidget* make_history(Stepper& stepper);
QWidget* make_host_calls(Stepper& stepper);
QWidget* make_output(Stepper& stepper);

}  // namespace borescope::gui
