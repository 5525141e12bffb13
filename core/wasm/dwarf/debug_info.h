#pragma once

#include <memory>
#include <span>

#include "core/wasm/dwarf/model.h"

namespace borescope::dwarf {

// A module's DWARF, of version 4 or 5. Making one reads only the units' headers; a unit's entries
// and lines are read when something asks about it. Any thread may use it. Damage is never an error:
// what cannot be read is missing, and warnings() says so.
class DebugInfo {
 public:
  // `module` must outlive it. The sections are those of `companion`, if that is given.
  explicit DebugInfo(const wasm::Module& module,
                     std::shared_ptr<const wasm::Module> companion = nullptr);
  ~DebugInfo();

  std::uint32_t unit_count() const;
  std::optional<std::uint32_t> unit_at(std::uint32_t offset) const;
  std::size_t line_program_bytes() const;
  // The files that a unit's lines may name. Much cheaper than the lines.
  std::vector<std::string> files_of(std::uint32_t unit) const;
  UnitLines lines_of(std::uint32_t unit) const;

  // The innermost. Null for code that DWARF does not describe.
  const Block* block_at(std::uint32_t offset) const;
  const std::vector<const Variable*>& variables_of(const Block& block) const;
  const Type& result_of(const Block& routine) const;
  // Those of the unit that holds `offset`.
  std::vector<const Variable*> globals_at(std::uint32_t offset) const;

  // `name` may leave out namespaces at its start. These look in the unit of `near` first, and there
  // prefer the namespaces of its function.
  const Variable* find_global(std::string_view name, const Block* near) const;
  const Type* find_type(std::string_view name, const Block* near) const;
  // The enum and the value.
  std::optional<std::pair<const Type*, std::uint64_t>> find_enumerator(std::string_view name,
                                                                       const Block* near) const;
  // Functions, and calls of them that were inlined.
  std::vector<const Block*> find_routines(std::string_view name) const;

  // Without aliases, and defined if any unit defines it.
  const Type& resolve(const Type& type) const;
  std::uint64_t size_of(const Type& type) const;
  // Of a struct or a union that is resolved.
  const Layout& layout_of(const Type& type) const;
  const Type& pointer_to(const Type& type) const;
  const Type& array_of(const Type& element, std::uint64_t count) const;
  std::uint32_t pointer_size() const;

  // One for each damaged unit among those read so far, and at most a few.
  std::vector<std::string> warnings() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// "ns::vector<int>::at(unsigned) const" gives "ns::vector::at".
std::string without_arguments(std::string_view name);

// Whether `wanted` is the end of a function's or a type's qualified name, with or without the
// template arguments and parameters.
bool is_named(std::string_view qualified, std::string_view wanted);

}  // namespace borescope::dwarf
