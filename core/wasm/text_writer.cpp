#include "core/wasm/text_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <unordered_set>

#include "core/base/text.h"
#include "core/wasm/utf8.h"

namespace borescope::wasm {
namespace {

// A name is repeated at each use, so one without a bound could make a listing quadratic.
constexpr std::size_t kLongestName = 512;
constexpr std::string_view kLabelStem = "label";

std::string to_identifier(std::string_view name) {
  if (std::ranges::all_of(name, is_identifier_character)) return fmt::format("${}", name);
  const bool is_readable =
      name.find_first_of("\"\\") == std::string_view::npos && printable(name) == name;
  return is_readable ? fmt::format("$\"{}\"", name) : "$" + string_literal(name);
}

template <typename Float, typename Bits>
std::string float_literal(Bits bits) {
  const auto value = std::bit_cast<Float>(bits);
  if (!std::isnan(value)) return fmt::format("{}", value);
  constexpr Bits kQuiet = Bits{1} << (std::numeric_limits<Float>::digits - 2);
  const Bits payload = bits & (2 * kQuiet - 1);
  const char* nan = std::signbit(value) ? "-nan" : "nan";
  return payload == kQuiet ? nan : fmt::format("{}:{:#x}", nan, payload);
}

std::string branch_target(std::uint32_t depth, const TextWriter::Scope& scope) {
  if (depth >= scope.labels.size()) return std::to_string(depth);
  return scope.labels[scope.labels.size() - 1 - depth];
}

std::string words(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) {
    if (!text.empty() && !part.empty()) text += ' ';
    text += part;
  }
  return text;
}

}  // namespace

bool is_identifier_character(char next) {
  return next > ' ' && next <= '~' && !std::string_view("\"(),;[]{}").contains(next);
}

std::string string_literal(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text = "\"";
  for (const unsigned char next : bytes) {
    if (next >= ' ' && next <= '~' && next != '"' && next != '\\') {
      text += static_cast<char>(next);
    } else {
      text += {'\\', kDigits[next >> 4], kDigits[next & 0xf]};
    }
  }
  return text + '"';
}

TextWriter::TextWriter(const Module& module, const Names& names, bool demangles) : module_(module) {
  std::unordered_set<std::string> taken;
  std::pair<NameKind, std::uint32_t> space;
  for (const auto& [key, given] : names.all()) {
    const auto [kind, owner, index] = key;
    if (space != std::pair(kind, owner)) taken = std::unordered_set<std::string>();
    space = {kind, owner};

    std::string name = demangles && kind == NameKind::kFunction ? demangle(given) : given;
    const bool is_cut = name.size() > kLongestName;
    name.resize(utf8_prefix_length(std::string_view(name).substr(0, kLongestName)));
    // Every name that holds a # ends in its own index, so those cannot clash either.
    if (is_cut || name.contains('#') || !taken.insert(name).second ||
        (kind == NameKind::kLabel && name.starts_with(kLabelStem))) {
      name += fmt::format("#{}", index);
    }
    identifiers_.emplace_hint(identifiers_.end(), key, to_identifier(name));
  }
}

std::string_view TextWriter::identifier(NameKind kind, std::uint32_t index,
                                        std::uint32_t owner) const {
  const auto found = identifiers_.find({kind, owner, index});
  return found == identifiers_.end() ? std::string_view() : found->second;
}

std::string TextWriter::use(NameKind kind, std::uint32_t index, std::uint32_t owner) const {
  const std::string_view name = identifier(kind, index, owner);
  return name.empty() ? std::to_string(index) : std::string(name);
}

std::string TextWriter::definition(NameKind kind, std::uint32_t index) const {
  return words({identifier(kind, index), fmt::format("(;{};)", index)});
}

std::string TextWriter::label(std::uint32_t function, std::uint32_t ordinal) const {
  const std::string_view name = identifier(NameKind::kLabel, ordinal, function);
  return name.empty() ? fmt::format("${}{}", kLabelStem, ordinal) : std::string(name);
}

std::string TextWriter::heap_type(ValueType reference) const {
  return reference.has_type_index() ? use(NameKind::kType, reference.type_index())
                                    : heap_to_string(reference);
}

std::string TextWriter::type(ValueType value) const {
  if (!value.has_type_index()) return to_string(value);
  return fmt::format("(ref {}{})", value.is_nullable() ? "null " : "", heap_type(value));
}

std::string TextWriter::mutable_type(ValueType value, bool is_mutable) const {
  return is_mutable ? fmt::format("(mut {})", type(value)) : type(value);
}

std::string TextWriter::signature(const DefinedType& defined,
                                  std::optional<std::uint32_t> function) const {
  std::string text;
  bool is_list_open = false;
  for (std::uint32_t index = 0; index < defined.params.size(); ++index) {
    const std::string_view name = function ? identifier(NameKind::kLocal, index, *function) : "";
    if (is_list_open && name.empty()) {
      text.back() = ' ';
    } else {
      text += name.empty() ? " (param " : fmt::format(" (param {} ", name);
    }
    text += type(defined.params[index]) + ')';
    is_list_open = name.empty();
  }
  if (defined.results.empty()) return text;
  text += " (result";
  for (const ValueType result : defined.results) text += ' ' + type(result);
  return text + ')';
}

std::string TextWriter::type_use(std::uint32_t index, std::optional<std::uint32_t> function) const {
  const std::string text = fmt::format("(type {})", use(NameKind::kType, index));
  return index < module_.types.size() ? text + signature(module_.types[index], function) : text;
}

std::string TextWriter::block_header(const Instruction& instruction, const Scope& scope) const {
  constexpr std::array kClauses = {"catch", "catch_ref", "catch_all", "catch_all_ref"};
  const BlockType& block = instruction.block;
  std::string text = words({scope.new_label, block.type_index ? type_use(*block.type_index) : "",
                            block.result ? fmt::format("(result {})", type(*block.result)) : ""});
  if (instruction.opcode != Opcode::kTryTable) return text;
  for (const CatchClause& clause : instruction.catches) {
    text += text.empty() ? "(" : " (";
    text += words({kClauses.at(static_cast<std::size_t>(clause.kind)),
                   clause.has_tag() ? use(NameKind::kTag, clause.tag) : "",
                   branch_target(clause.label, scope)});
    text += ')';
  }
  return text;
}

std::string TextWriter::memory_operand(std::uint32_t memory) const {
  return memory == 0 ? "" : use(NameKind::kMemory, memory);
}

std::string TextWriter::access(const Instruction& instruction) const {
  const std::uint64_t alignment = std::uint64_t{1} << instruction.alignment_log2;
  const std::uint64_t offset = instruction.address_offset;
  return words(
      {memory_operand(instruction.memory), offset == 0 ? "" : fmt::format("offset={}", offset),
       alignment == info(instruction.opcode).width ? "" : fmt::format("align={}", alignment)});
}

std::string TextWriter::immediates(const Instruction& instruction, const Scope& scope) const {
  const auto first = [&](NameKind kind) { return use(kind, instruction.index); };
  const auto second = [&](NameKind kind) { return use(kind, instruction.second_index); };
  std::string text;
  switch (info(instruction.opcode).immediates) {
    case Immediates::kNone:
    case Immediates::kZeroByte:
      break;
    case Immediates::kBlock:
    case Immediates::kTryTable:
      return block_header(instruction, scope);
    case Immediates::kLabelTable:
      for (const std::uint32_t depth : instruction.labels)
        text += branch_target(depth, scope) + ' ';
      [[fallthrough]];
    case Immediates::kLabel:
      return text + branch_target(instruction.index, scope);
    case Immediates::kBranchCast:
      return words({branch_target(instruction.index, scope), type(instruction.source_type),
                    type(instruction.type)});
    case Immediates::kFunction:
      return first(NameKind::kFunction);
    case Immediates::kLocal:
      return use(NameKind::kLocal, instruction.index, scope.function);
    case Immediates::kGlobal:
      return first(NameKind::kGlobal);
    case Immediates::kTable:
      return first(NameKind::kTable);
    case Immediates::kTag:
      return first(NameKind::kTag);
    case Immediates::kType:
      return first(NameKind::kType);
    case Immediates::kData:
      return first(NameKind::kData);
    case Immediates::kElement:
      return first(NameKind::kElement);
    case Immediates::kTypeAndTable:
      return words({instruction.second_index == 0 ? "" : second(NameKind::kTable),
                    type_use(instruction.index)});
    case Immediates::kField:
      return words({first(NameKind::kType),
                    use(NameKind::kField, instruction.second_index, instruction.index)});
    case Immediates::kTypeAndCount:
      return words({first(NameKind::kType), std::to_string(instruction.second_index)});
    case Immediates::kTypeAndData:
      return words({first(NameKind::kType), second(NameKind::kData)});
    case Immediates::kTypeAndElement:
      return words({first(NameKind::kType), second(NameKind::kElement)});
    case Immediates::kElementAndTable:
      return words({second(NameKind::kTable), first(NameKind::kElement)});
    case Immediates::kTwoTypes:
      return words({first(NameKind::kType), second(NameKind::kType)});
    case Immediates::kTwoTables:
      return words({first(NameKind::kTable), second(NameKind::kTable)});
    case Immediates::kTwoMemories:
      if (instruction.memory == 0 && instruction.second_index == 0) break;
      return words({use(NameKind::kMemory, instruction.memory), second(NameKind::kMemory)});
    case Immediates::kMemory:
      return memory_operand(instruction.memory);
    case Immediates::kDataAndMemory:
      return words({memory_operand(instruction.memory), first(NameKind::kData)});
    case Immediates::kAccess:
      return access(instruction);
    case Immediates::kLaneAccess:
      return words({access(instruction), std::to_string(instruction.lane)});
    case Immediates::kLane:
      return std::to_string(instruction.lane);
    case Immediates::kI32:
      return std::to_string(static_cast<std::int32_t>(instruction.bits));
    case Immediates::kI64:
      return std::to_string(static_cast<std::int64_t>(instruction.bits));
    case Immediates::kF32:
      return float_literal<float>(static_cast<std::uint32_t>(instruction.bits));
    case Immediates::kF64:
      return float_literal<double>(instruction.bits);
    case Immediates::kV128:
      for (const auto lane : std::bit_cast<std::array<std::uint32_t, 4>>(instruction.vector)) {
        text += fmt::format(" {:#010x}", lane);
      }
      return "i32x4" + text;
    case Immediates::kShuffle:
      for (const std::uint8_t lane : instruction.vector) text = words({text, std::to_string(lane)});
      break;
    case Immediates::kHeapType:
      return heap_type(instruction.type);
    case Immediates::kCastType:
      return type(instruction.type);
    case Immediates::kValueTypes:
      return instruction.index == 1 ? fmt::format("(result {})", type(instruction.type))
                                    : fmt::format("(;{} types;)", instruction.index);
  }
  return text;
}

std::string TextWriter::instruction(const Instruction& instruction, const Scope& scope) const {
  const OpcodeInfo& entry = info(instruction.opcode);
  if (entry.immediates == Immediates::kNone) return std::string(entry.text);
  return words({entry.text, immediates(instruction, scope)});
}

}  // namespace borescope::wasm
