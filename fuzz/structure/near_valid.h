#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/wasm/module.h"
#include "fuzz/generator/random.h"
#include "fuzz/structure/proposals.h"

// Modules that are valid but for one rule. A decoder that forgets the rule accepts them, whereas a
// module with two faults would hide that. Some come out valid, which tests the rule's other side.
namespace borescope::fuzz {

// A type that is close to `type`, in a module of `type_count` types.
wasm::ValueType near_type(wasm::ValueType type, std::uint32_t type_count, Random& random);

// Code that makes a value of exactly this type, and after which an engine sees code as live.
std::string plain_value(wasm::ValueType type);

// Puts one field off: an index, count, length, flag, type, limit, name or opcode, or its encoding.
std::string put_field_off(std::string_view bytes, Random& random,
                          wasm::ByteRange within = {0, UINT32_MAX});

// The same module after `count` unused types, so that each index of a type is a large one.
std::string shift_types(std::string_view bytes, std::uint32_t count);

// Modules that reach each limit of the decoder and that pass it by one, the smallest first. Empty
// after the last.
std::optional<std::string> limit_module(std::size_t number);

// Makes trials in surroundings that it renews now and then.
class TrialMaker {
 public:
  // It mostly does without the proposals that are `lacking`.
  explicit TrialMaker(Proposals lacking = {}) : lacking_(lacking) {}

  // The last function tries one instruction, in live or in dead code. One of its operands,
  // immediates or labels, or the use of one result, may be off.
  std::string next(Random& random);
  // The same for a global's initial value, a subtype or the start function.
  std::string next_declaration(Random& random);

 private:
  const wasm::Module& surroundings(Random& random);

  Proposals lacking_;
  std::shared_ptr<const wasm::Module> surroundings_;
};

}  // namespace borescope::fuzz
