#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "core/wasm/instruction.h"
#include "core/wasm/module.h"
#include "core/wasm/names.h"

namespace borescope::wasm {

// Spells the parts of one module in the text format. An index may be out of range.
class TextWriter {
 public:
  TextWriter(const Module& module, const Names& names, bool demangles);

  // "$name", different from all others of its kind and owner. Empty for what has no name.
  std::string_view identifier(NameKind kind, std::uint32_t index, std::uint32_t owner = 0) const;
  // The identifier, or else the index.
  std::string use(NameKind kind, std::uint32_t index, std::uint32_t owner = 0) const;
  // "$name (;3;)", or "(;3;)".
  std::string definition(NameKind kind, std::uint32_t index) const;
  // The identifier of the block that a function opens as its `ordinal`th. Every block has one.
  std::string label(std::uint32_t function, std::uint32_t ordinal) const;

  std::string type(ValueType value) const;
  std::string mutable_type(ValueType value, bool is_mutable) const;
  // " (param i32) (result i32)". Parameters take the names of `function`'s locals.
  std::string signature(const DefinedType& type,
                        std::optional<std::uint32_t> function = std::nullopt) const;
  // "(type 0) (param i32) (result i32)"
  std::string type_use(std::uint32_t index,
                       std::optional<std::uint32_t> function = std::nullopt) const;

  struct Scope {
    std::uint32_t function = 0;
    // Of the blocks around the instruction, outermost first. Others are given by depth.
    std::span<const std::string> labels;
    std::string_view new_label;  // For an instruction that opens a block.
  };
  std::string instruction(const Instruction& instruction, const Scope& scope) const;

 private:
  std::string heap_type(ValueType reference) const;
  std::string block_header(const Instruction& instruction, const Scope& scope) const;
  std::string memory_operand(std::uint32_t memory) const;
  std::string access(const Instruction& instruction) const;
  std::string immediates(const Instruction& instruction, const Scope& scope) const;

  const Module& module_;
  std::map<Names::Key, std::string> identifiers_;
};

bool is_identifier_character(char next);

// A string of the text format. Whatever is not printable ASCII is escaped.
std::string string_literal(std::string_view bytes);

}  // namespace borescope::wasm
