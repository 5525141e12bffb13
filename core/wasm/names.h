#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/wasm/module.h"

namespace borescope::wasm {

// The values are the ids of the name section's subsections.
enum class NameKind : std::uint8_t {
  kModule,
  kFunction,
  kLocal,  // Owned by a function.
  kLabel,  // Owned by a function; counts its blocks in the order in which they open.
  kType,
  kTable,
  kMemory,
  kGlobal,
  kElement,
  kData,
  kField,  // Owned by a type.
  kTag,
};

NameKind name_kind(ExternalKind kind);

// A module's names: from its name section, else its imports ("module.name"), else its exports.
// They are the module's own text, so pass them through `printable` before showing them.
class Names {
 public:
  explicit Names(const Module& module);

  // Empty when it has none.
  std::string_view find(NameKind kind, std::uint32_t index, std::uint32_t owner = 0) const;
  // For people: demangled, or "func[7]" for a function without a name.
  std::string function(std::uint32_t index) const;
  // By export, by name (with or without its $, mangled or not) or by index, in that order.
  std::optional<std::uint32_t> find_function(std::string_view text) const;

  // What is wrong with the name section. The names before the fault are kept.
  const std::vector<std::string>& warnings() const { return warnings_; }

  using Key = std::tuple<NameKind, std::uint32_t, std::uint32_t>;  // Kind, owner, index.
  const std::map<Key, std::string>& all() const { return names_; }

 private:
  void read_name_section(const Section& section);

  const Module& module_;
  std::map<Key, std::string> names_;
  std::vector<std::string> warnings_;
};

// A C++ or Rust symbol as its source spells it. Any other name comes back as it is.
std::string demangle(std::string_view name);
// The same without Rust's v0 symbols, and so without a library that a probe would have to load.
std::string demangle_itanium(std::string_view name);

}  // namespace borescope::wasm
