#include "core/wasm/dwarf/name_search.h"

#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "core/wasm/dwarf/debug_info.h"

namespace borescope::dwarf {
namespace {

// Below this every unit is read, which also finds names that are not in the table of strings.
constexpr std::size_t kSmallInfoBytes = 128 << 10;

bool ends_with_path(std::string_view path, std::string_view end) {
  if (!path.ends_with(end)) return false;
  path.remove_suffix(end.size());
  return path.empty() || path.ends_with("::") || path.ends_with(' ');
}

std::string last_word(std::string_view name) {
  const std::string plain = without_arguments(name);
  return plain.substr(plain.rfind(':') + 1);
}

// The offsets of the strings that are `word`, or start with it and go on with template arguments.
// A linker lets a string be the tail of another.
std::unordered_set<std::uint32_t> strings_of(std::string_view strings, std::string_view word) {
  std::unordered_set<std::uint32_t> offsets;
  for (std::size_t at = 0; at < strings.size();) {
    const void* found = memmem(strings.data() + at, strings.size() - at, word.data(), word.size());
    if (found == nullptr) break;
    at = static_cast<const char*>(found) - strings.data();
    const std::string_view rest = strings.substr(at + word.size());
    if (rest.starts_with('\0') || rest.starts_with('<')) offsets.insert(at);
    ++at;
  }
  return offsets;
}

bool holds_any(std::string_view bytes, const std::unordered_set<std::uint32_t>& numbers,
               const std::vector<bool>& low_halves) {
  for (std::size_t at = 0; at + 4 <= bytes.size(); ++at) {
    std::uint32_t number = 0;
    std::memcpy(&number, bytes.data() + at, 4);
    if (low_halves[number & 0xffff] && numbers.contains(number)) return true;
  }
  return false;
}

}  // namespace

std::string without_arguments(std::string_view name) {
  std::string plain;
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char next = name[at];
    const bool starts_part = plain.empty() || plain.ends_with("::");
    if (depth == 0 && plain.ends_with("operator") && std::strchr("<>(-", next) != nullptr) {
      const std::size_t end = std::min(name.find('(', at + 1), name.size());
      return plain + std::string(name.substr(at, end - at));
    }
    if (depth == 0 && next == '(' && !starts_part) break;
    if (next == '<' || next == '(') ++depth;
    if (depth == 0) plain += next;
    if (depth > 0 && (next == ')' || (next == '>' && name[at - 1] != '-'))) --depth;
  }
  // Rust writes `name::<T>`.
  if (plain.ends_with("::")) plain.resize(plain.size() - 2);
  return plain;
}

bool is_named(std::string_view qualified, std::string_view wanted) {
  if (wanted.empty()) return false;
  return ends_with_path(qualified, wanted) || ends_with_path(without_arguments(qualified), wanted);
}

// A unit that uses a name has the offset of its string among its bytes, or in version 5 in its
// table of strings. Finding that takes a thousandth of the time that reading the unit does.
std::vector<Unit*> NameSearch::units_mentioning(std::string_view word) {
  const std::string_view info = reader_.section(".debug_info");
  const std::string_view tables = reader_.section(".debug_str_offsets");
  const bool is_small = info.size() < kSmallInfoBytes;
  const std::unordered_set<std::uint32_t> offsets =
      is_small ? std::unordered_set<std::uint32_t>()
               : strings_of(reader_.section(".debug_str"), word);
  std::vector<bool> low_halves(1 << 16);
  for (const std::uint32_t offset : offsets) low_halves[offset & 0xffff] = true;

  std::vector<Unit*> units;
  for (Unit& unit : reader_.units()) {
    std::string_view bytes = info.substr(unit.bytes.begin, unit.bytes.size());
    constexpr std::size_t kHeaderBytes = 8;
    const Attribute* base = find_attribute(unit.attributes, DW_AT_str_offsets_base);
    if (base != nullptr && base->number >= kHeaderBytes && base->number <= tables.size()) {
      std::uint32_t length = 0;
      std::memcpy(&length, tables.data() + base->number - kHeaderBytes, 4);
      bytes = tables.substr(base->number, length);
    }
    if (is_small || (!offsets.empty() && holds_any(bytes, offsets, low_halves))) {
      units.push_back(&unit);
    }
  }
  return units;
}

std::vector<Entry> NameSearch::in_unit(Unit& unit, std::string_view name,
                                       std::span<const std::uint16_t> tags) {
  const std::string word = last_word(name);
  std::vector<Entry> found;
  reader_.root_of(unit);
  for (std::uint32_t index = 0; index < unit.nodes.size(); ++index) {
    if (!std::ranges::contains(tags, unit.nodes[index].tag)) continue;
    const Entry entry(reader_, unit, index);
    if (entry.name().starts_with(word) && is_named(entry.qualified_name(), name)) {
      found.push_back(entry);
    }
  }
  return found;
}

std::vector<Entry> NameSearch::nearest(std::string_view name, std::span<const std::uint16_t> tags,
                                       Unit* first,
                                       const std::function<bool(const Entry&)>& accept) {
  const auto search = [&](Unit& unit) {
    std::vector<Entry> found = in_unit(unit, name, tags);
    std::erase_if(found, std::not_fn(accept));
    return found;
  };
  const std::string word = last_word(name);
  if (word.empty()) return {};
  if (std::vector<Entry> found = first != nullptr ? search(*first) : std::vector<Entry>();
      !found.empty()) {
    return found;
  }
  for (Unit* unit : units_mentioning(word)) {
    if (unit == first) continue;
    if (std::vector<Entry> found = search(*unit); !found.empty()) return found;
  }
  return {};
}

std::vector<Entry> NameSearch::all(std::string_view name, std::span<const std::uint16_t> tags) {
  const std::string word = last_word(name);
  std::vector<Entry> found;
  if (word.empty()) return found;
  for (Unit* unit : units_mentioning(word)) {
    std::ranges::copy(in_unit(*unit, name, tags), std::back_inserter(found));
  }
  return found;
}

}  // namespace borescope::dwarf
