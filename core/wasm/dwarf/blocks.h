#pragma once

#include "core/wasm/dwarf/reused_locals.h"
#include "core/wasm/dwarf/types.h"

namespace borescope::dwarf {

// Makes each function's tree of blocks, and each block's variables, when they are first asked for.
class Blocks {
 public:
  Blocks(Reader& reader, Types& types, const wasm::Module& module);

  Unit* unit_at(std::uint32_t offset) const;
  const Block* innermost_at(std::uint32_t offset);
  // Null for an entry that has no code.
  const Block* block_of(const Entry& entry);
  const std::vector<const Variable*>& variables_of(const Block& block);
  const Variable& variable(const Entry& entry, const Block* block);

 private:
  template <typename T>
  using ByRange = std::vector<std::pair<wasm::ByteRange, T>>;

  const ByRange<Entry>& functions_of(Unit& unit);
  const Block* read(const Entry& entry, const Block* parent);
  void add_variables(const Entry& scope, const Block& block, std::vector<const Variable*>& all);

  Reader& reader_;
  Types& types_;
  ReusedLocals reused_;
  ByRange<Unit*> units_;
  std::unordered_map<const Unit*, ByRange<Entry>> functions_;
  std::unordered_map<std::uint32_t, Block> blocks_;
  std::unordered_map<const Block*, std::vector<const Variable*>> lists_;
  std::map<std::pair<std::uint32_t, const Block*>, Variable> variables_;
};

}  // namespace borescope::dwarf
