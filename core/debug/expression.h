#pragma once

#include <string>
#include <string_view>

#include "core/debug/debugger.h"

namespace borescope::replay {

// Reads what a user types at the prompt, as one frame sees it.
//
//   expression = term { ("+" | "-") term }
//   term       = "*" term | primary { "." FIELD | "[" NUMBER "]" }
//   primary    = NUMBER | NAME | "(" expression ")" | ("local" | "global" | "stack") "[" NUMBER "]"
class Scope {
 public:
  Scope(const Debugger& debugger, std::uint32_t frame) : debugger_(debugger), frame_(frame) {}

  Result<interp::Value> evaluate(std::string_view text) const;
  // A global, or an address and perhaps a size: "0x400", "*0x400", "$p+8 2".
  Result<interp::Place> place(std::string_view text) const;

  // The frame's, or that of the nearest Wasm beneath it, or the last one made. Null if none.
  const interp::Instance* instance() const;
  // The instance's `memory_index`th.
  Result<const interp::Memory*> memory() const;
  void choose_memory(std::uint32_t index) { memory_index_ = index; }

  // "$lhs" or "local[0]"; "$sp" or "global[0]"; "$next" or "0".
  std::string local_name(std::uint32_t index) const;
  std::string global_name(std::uint32_t index) const;
  std::string field_name(interp::Reference object, std::uint32_t index) const;

 private:
  class Parser;

  const Debugger& debugger_;
  std::uint32_t frame_;
  std::uint32_t memory_index_ = 0;
};

}  // namespace borescope::replay
