#pragma once

#include <map>
#include <unordered_map>

#include "core/wasm/dwarf/model.h"

namespace borescope::dwarf {

// LLVM gives the local of a dead variable to another value, and leaves the variable's location as
// it was. An assignment to the variable looks just the same, so a location is trusted only as far
// as the code cannot have written to its local.
class ReusedLocals {
 public:
  using Locations = std::vector<std::pair<wasm::ByteRange, Location>>;

  explicit ReusedLocals(const wasm::Module& module) : module_(module) {}

  // Of a variable of `block`. Where a local is in doubt, what it holds becomes unknown.
  Locations without_doubts(const Locations& locations, const Block& block);

 private:
  struct Code {
    std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> writes;  // By local, in order.
    std::vector<wasm::ByteRange> loops;  // From after the `loop`, in order of their beginning.
  };

  const Code& code_of(std::uint32_t function);
  std::vector<wasm::ByteRange> doubts(std::uint64_t local, wasm::ByteRange range);

  const wasm::Module& module_;
  std::map<std::uint32_t, Code> code_;
};

}  // namespace borescope::dwarf
