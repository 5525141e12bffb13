#pragma once

#include <string>
#include <string_view>

namespace borescope::recording {

struct ModulePlan {
  std::string attachment;  // The name under which the trace must carry the module.
  std::string json;        // A Plan of probes/wasm/js/types.d.ts.
  // Both are empty if the module must run untouched.
  std::string rewritten;
  std::string bridge;
};

// All that the recorder needs for a module that V8 has accepted.
ModulePlan plan_module(std::string_view bytes);

}  // namespace borescope::recording
