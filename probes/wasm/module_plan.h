#pragma once

#include <string>
#include <string_view>

namespace borescope::probe {

struct ModulePlan {
  std::string json;  // A Plan of js/types.d.ts.
  // Both are empty if the module must run untouched.
  std::string rewritten;
  std::string bridge;
};

// Attaches a module that V8 has accepted to the trace, and makes all that recording it needs.
ModulePlan plan_module(std::string_view bytes);

}  // namespace borescope::probe
