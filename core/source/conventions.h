#pragma once

// What programmers commonly mean by a name. It only ever weighs one explanation against another.

#include "core/source/tree.h"

namespace borescope::source {

// The folder of the package that a file is in. Empty for one of the program's own.
std::string_view package_of(std::string_view file);
// Ways out of a wait that its author did not hope for.
bool names_a_failure(std::string_view name);
bool handles_an_error(Node site);
// A count of the work that is under way.
bool names_a_load(std::string_view name);
// A constructor, or the top level.
bool sets_up(Node function);
// Whether a condition only asks what kind of value it was given, or how it was configured.
bool chooses_a_variant(Node condition);
// The methods by which an object is set going, or told that no more will come.
bool is_a_step_of_life(Node method);

}  // namespace borescope::source
