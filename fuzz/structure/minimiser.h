#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace borescope::fuzz {

// Takes sections, entries, instructions and blocks out of a module, and makes its types and numbers
// plain, for as long as it `still_shows` the fault. The module need not be well formed.
std::string minimise_module(std::string bytes,
                            const std::function<bool(const std::string&)>& still_shows,
                            std::chrono::steady_clock::time_point deadline);

}  // namespace borescope::fuzz
