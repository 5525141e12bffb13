#pragma once

#include "core/base/error.h"

namespace borescope::dap {

// Speaks the Debug Adapter Protocol on two file descriptors, for one session. It returns when the
// editor disconnects or the input ends, or with an error when the input is something else.
Result<> serve(int input, int output);

}  // namespace borescope::dap
