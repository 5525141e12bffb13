#pragma once

// What programmers commonly mean by a name. It only ever weighs one explanation against another.

#include "core/source/tree.h"

namespace borescope::source {

// Ways out of a wait that its author did not hope for.
bool names_a_failure(std::string_view name);
bool handles_an_error(Node site);
// The methods by which an object is set going, or told that no more will come.
bool is_a_step_of_life(Node method);

}  // namespace borescope::source
