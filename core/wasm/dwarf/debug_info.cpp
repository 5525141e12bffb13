#include "core/wasm/dwarf/debug_info.h"

#include <algorithm>
#include <mutex>

#include "core/wasm/dwarf/blocks.h"
#include "core/wasm/dwarf/name_search.h"

namespace borescope::dwarf {
namespace {

constexpr std::uint16_t kTypeTags[] = {DW_TAG_structure_type, DW_TAG_class_type,
                                       DW_TAG_union_type,     DW_TAG_enumeration_type,
                                       DW_TAG_typedef,        DW_TAG_base_type};

wasm::ByteRange code_of(const wasm::Module& module) {
  const wasm::Section* code = module.find_section(wasm::SectionId::kCode);
  return code != nullptr ? code->payload : wasm::ByteRange();
}

// A tool that rewrites the code may leave the DWARF as it was, and then all that it says is false.
Reader& without_stale_units(Reader& reader, const wasm::Module& module) {
  constexpr std::uint32_t kLongestSize = 5;  // Some compilers count a function from its size.
  std::size_t count = 0;
  std::size_t fitting = 0;
  for (const Unit& unit : reader.units()) {
    for (const wasm::ByteRange range : reader.ranges_of(unit, unit.attributes)) {
      const auto first =
          std::ranges::lower_bound(module.functions, range.begin, {},
                                   [](const wasm::Function& each) { return each.body.begin; });
      const std::optional<std::uint32_t> last = module.function_at(range.end - 1);
      ++count;
      fitting +=
          (first != module.functions.end() && first->body.begin - range.begin <= kLongestSize) ||
          (last && module.functions[*last].body.end == range.end);
    }
  }
  if (count != 0 && 2 * fitting <= count) {
    reader.discard(
        "the DWARF describes other code than the module has, so it is not used: a tool "
        "may have changed the module after it was linked");
  }
  return reader;
}

bool is_defined(const Entry& entry) {
  return entry.own(DW_AT_declaration) == nullptr;
}

bool is_global(const Entry& entry) {
  const std::uint16_t outer = entry.parent().tag();
  return entry.tag() == DW_TAG_variable &&
         (outer == DW_TAG_compile_unit || outer == DW_TAG_namespace) && is_defined(entry) &&
         !entry.name().empty();
}

// As the language looks a name up from inside `near`: the innermost namespace first. Failing that,
// the one with the shortest path.
Entry closest(const std::vector<Entry>& entries, std::string_view name, const Block* near) {
  const std::string_view here = near != nullptr ? near->routine().name : std::string_view();
  const auto rank = [&](const Entry& entry) {
    const std::string qualified = entry.qualified_name();
    const auto size = static_cast<std::int64_t>(qualified.size());
    const bool is_visible = qualified.ends_with(name) &&
                            here.starts_with(qualified.substr(0, qualified.size() - name.size()));
    return is_visible ? size : -size;
  };
  return entries.empty() ? Entry() : *std::ranges::max_element(entries, {}, rank);
}

}  // namespace

struct DebugInfo::Parts {
  Parts(const wasm::Module& module, std::shared_ptr<const wasm::Module> given)
      : companion(std::move(given)),
        pointer_size(!module.memories.empty() && module.memories[0].limits.is_64 ? 8 : 4),
        reader(companion ? *companion : module, code_of(module)),
        blocks(without_stale_units(reader, module), types, module) {}

  Unit* unit_of(const Block* block) {
    return block != nullptr ? &reader.entry_at(block->entry).unit() : nullptr;
  }

  const std::shared_ptr<const wasm::Module> companion;
  const std::uint32_t pointer_size;
  std::mutex mutex;
  Reader reader;
  Types types{reader, pointer_size};
  Blocks blocks;
  NameSearch search{reader};
  std::unordered_map<std::string, const Type*> definitions;
};

DebugInfo::DebugInfo(const wasm::Module& module, std::shared_ptr<const wasm::Module> companion)
    : parts_(std::make_unique<Parts>(module, std::move(companion))) {}

DebugInfo::~DebugInfo() = default;

std::uint32_t DebugInfo::unit_count() const {
  return parts_->reader.units().size();
}

std::optional<std::uint32_t> DebugInfo::unit_at(std::uint32_t offset) const {
  const Unit* unit = parts_->blocks.unit_at(offset);
  return unit != nullptr ? std::optional(unit->index) : std::nullopt;
}

std::size_t DebugInfo::line_program_bytes() const {
  return parts_->reader.section(".debug_line").size();
}

std::uint32_t DebugInfo::pointer_size() const {
  return parts_->pointer_size;
}

std::vector<std::string> DebugInfo::files_of(std::uint32_t unit) const {
  const std::scoped_lock lock(parts_->mutex);
  return parts_->reader.files_of(parts_->reader.units()[unit]);
}

UnitLines DebugInfo::lines_of(std::uint32_t unit) const {
  const std::scoped_lock lock(parts_->mutex);
  return parts_->reader.lines_of(parts_->reader.units()[unit]);
}

const Block* DebugInfo::block_at(std::uint32_t offset) const {
  const std::scoped_lock lock(parts_->mutex);
  return parts_->blocks.innermost_at(offset);
}

const std::vector<const Variable*>& DebugInfo::variables_of(const Block& block) const {
  const std::scoped_lock lock(parts_->mutex);
  return parts_->blocks.variables_of(block);
}

const Type& DebugInfo::result_of(const Block& routine) const {
  const std::scoped_lock lock(parts_->mutex);
  return parts_->types.of(parts_->reader.entry_at(routine.entry));
}

std::vector<const Variable*> DebugInfo::globals_at(std::uint32_t offset) const {
  const std::scoped_lock lock(parts_->mutex);
  Unit* unit = parts_->blocks.unit_at(offset);
  std::vector<const Variable*> globals;
  if (unit == nullptr) return globals;
  parts_->reader.root_of(*unit);
  for (std::uint32_t index = 0; index < unit->nodes.size(); ++index) {
    const Entry entry(parts_->reader, *unit, index);
    // Rust describes each of its tables of methods as a variable, named "<T as Trait>::{vtable}".
    if (is_global(entry) && entry.own(DW_AT_location) != nullptr &&
        !entry.name().starts_with('<')) {
      globals.push_back(&parts_->blocks.variable(entry, nullptr));
    }
  }
  return globals;
}

const Variable* DebugInfo::find_global(std::string_view name, const Block* near) const {
  const std::scoped_lock lock(parts_->mutex);
  constexpr std::uint16_t kTags[] = {DW_TAG_variable};
  const Entry found =
      closest(parts_->search.nearest(name, kTags, parts_->unit_of(near), is_global), name, near);
  return found ? &parts_->blocks.variable(found, nullptr) : nullptr;
}

const Type* DebugInfo::find_type(std::string_view name, const Block* near) const {
  const std::scoped_lock lock(parts_->mutex);
  // Without its arguments, a template's name would stand for any one of its instances.
  const auto is_it = [&](const Entry& entry) {
    return is_defined(entry) && entry.qualified_name().ends_with(name);
  };
  const Entry found =
      closest(parts_->search.nearest(name, kTypeTags, parts_->unit_of(near), is_it), name, near);
  return found ? &parts_->types.at(found) : nullptr;
}

std::optional<std::pair<const Type*, std::uint64_t>> DebugInfo::find_enumerator(
    std::string_view name, const Block* near) const {
  const std::scoped_lock lock(parts_->mutex);
  constexpr std::uint16_t kTags[] = {DW_TAG_enumerator};
  const Entry found =
      closest(parts_->search.nearest(name, kTags, parts_->unit_of(near), is_defined), name, near);
  if (!found) return std::nullopt;
  return std::pair(&parts_->types.at(found.parent()), found.number(DW_AT_const_value).value_or(0));
}

std::vector<const Block*> DebugInfo::find_routines(std::string_view name) const {
  const std::scoped_lock lock(parts_->mutex);
  constexpr std::uint16_t kTags[] = {DW_TAG_subprogram, DW_TAG_inlined_subroutine};
  std::vector<const Block*> routines;
  for (const Entry& entry : parts_->search.all(name, kTags)) {
    if (const Block* block = parts_->blocks.block_of(entry)) routines.push_back(block);
  }
  return routines;
}

const Type& DebugInfo::resolve(const Type& type) const {
  const Type* plain = &type;
  while (plain->kind == Type::Kind::kAlias) plain = plain->target;
  if (!plain->is_declaration) return *plain;
  const std::scoped_lock lock(parts_->mutex);
  const auto [known, is_new] = parts_->definitions.try_emplace(plain->name, nullptr);
  if (is_new) {
    const std::string name = parts_->reader.entry_at(plain->entry).qualified_name();
    const std::vector<Entry> found = parts_->search.nearest(
        name, std::span(kTypeTags).first(3), nullptr,
        [&](const Entry& entry) { return is_defined(entry) && entry.qualified_name() == name; });
    if (!found.empty()) known->second = &parts_->types.at(found.front());
  }
  return known->second != nullptr ? *known->second : *plain;
}

std::uint64_t DebugInfo::size_of(const Type& type) const {
  const Type& plain = resolve(type);
  if (plain.kind != Type::Kind::kArray) return plain.size;
  std::uint64_t size = 0;
  return __builtin_mul_overflow(plain.count.value_or(0), size_of(*plain.target), &size) ? UINT64_MAX
                                                                                        : size;
}

const Layout& DebugInfo::layout_of(const Type& type) const {
  const std::scoped_lock lock(parts_->mutex);
  return parts_->types.layout_of(type);
}

const Type& DebugInfo::pointer_to(const Type& type) const {
  const std::scoped_lock lock(parts_->mutex);
  return parts_->types.pointer_to(type);
}

const Type& DebugInfo::array_of(const Type& element, std::uint64_t count) const {
  const std::scoped_lock lock(parts_->mutex);
  return parts_->types.array_of(element, count);
}

std::vector<std::string> DebugInfo::warnings() const {
  const std::scoped_lock lock(parts_->mutex);
  return parts_->reader.warnings();
}

}  // namespace borescope::dwarf
