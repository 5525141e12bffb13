#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/wasm/module.h"
#include "core/wasm/opcode.h"
#include "fuzz/generator/random.h"

namespace borescope::fuzz {

// Each module leaves out some features, which lets the others go deeper.
struct Features {
  static Features choose(Random& random);
  bool allows(wasm::Opcode opcode) const;

  bool floats = false;
  bool simd = false;
  bool relaxed_simd = false;
  bool atomics = false;
  bool gc = false;
  bool legacy_exceptions = false;
  bool exception_references = false;
  bool several_memories = true;
  bool wide_addresses = true;
};

struct Label {
  std::vector<wasm::ValueType> types;
  bool is_loop = false;
  bool is_catch = false;
};

// What generated code may refer to.
struct Scope {
  wasm::ValueType number_type();
  // A type for which a constant expression can make a value. It names only the first `type_count`
  // types, and is null if it names one that the module does not have yet.
  wasm::ValueType storable_type(std::uint32_t type_count);
  wasm::ValueType storable_reference(std::uint32_t type_count);
  wasm::ValueType storable_type() { return storable_type(module.types.size()); }
  // A reference that is a subtype of `wide`.
  wasm::ValueType narrower(wasm::ValueType wide);
  std::optional<std::uint32_t> find_type(wasm::TypeForm form);
  // Asked before each choice that a rule constrains. True at most once: that choice breaks the
  // rule.
  bool slips() { return choices_before_slip && (*choices_before_slip)-- == 0; }

  const wasm::Module& module;
  Random& random;
  Features features;
  bool is_constant = false;
  std::uint32_t function = 0;
  std::vector<wasm::ValueType> locals;  // Those that may be read.
  std::vector<Label> labels;            // Outermost first.
  std::optional<int> choices_before_slip;
};

// The bits of a number, often at an edge of its range.
std::uint64_t interesting_bits(Random& random, wasm::ValueType type);
std::array<std::uint8_t, 16> interesting_vector(Random& random);

}  // namespace borescope::fuzz
