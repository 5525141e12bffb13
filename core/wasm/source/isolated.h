#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "core/base/error.h"

namespace borescope::wasm {

// Runs `work` in a child process with a stack of `stack_bytes`, for a library that aborts or
// crashes on some inputs. That becomes an error which starts with `who`.
Result<std::string> run_isolated(std::function<Result<std::string>()> work, std::size_t stack_bytes,
                                 const std::string& who);

}  // namespace borescope::wasm
