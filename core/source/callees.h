#pragma once

// Where a call leads, as far as its own script leaves no doubt. Flow knows more, from what ran.

#include "core/source/tree.h"

namespace borescope::source {

// Null unless the call names a function, or a method of an object whose class is in sight.
Node function_called_by(Node call);

// The call itself, and then each one whose promise is handed back to it by a function that is not
// async: `limit(job)` after `add(job)`, for `function add(job) { return limit(job); }`.
std::vector<Node> calls_behind(Node call);

// The functions among its arguments. A parameter stands for those that the calls in sight pass.
std::vector<Node> functions_given_to(Node call);
bool is_parameter(Node name);

}  // namespace borescope::source
