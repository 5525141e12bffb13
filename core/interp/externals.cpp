#include "core/interp/externals.h"

#include <algorithm>
#include <cstring>

#include "core/interp/code.h"
#include "core/interp/run_limits.h"

namespace borescope::interp {
namespace {

bool has_room(const wasm::Limits& limits, std::uint64_t our_limit, std::uint64_t size,
              std::uint64_t added) {
  const std::uint64_t limit = std::min(limits.maximum.value_or(our_limit), our_limit);
  return added <= limit && size <= limit - added;
}

}  // namespace

bool Memory::grow(std::uint64_t added_pages) {
  const std::uint64_t our_limit = limits.is_64 ? kMaxMemory64Pages : kMaxMemory32Pages;
  return has_room(limits, our_limit, pages(), added_pages) &&
         contents.grow_to((pages() + added_pages) * wasm::kPageSize);
}

bool Memory::write(std::uint64_t at, std::string_view bytes) {
  if (!contents.contains(at, bytes.size())) return false;
  if (!bytes.empty()) std::memmove(contents.writable(at, bytes.size()), bytes.data(), bytes.size());
  return true;
}

std::optional<std::string_view> Memory::read(std::uint64_t at, std::uint64_t size) const {
  if (!contents.contains(at, size)) return std::nullopt;
  return std::string_view(reinterpret_cast<const char*>(contents.data()) + at, size);
}

bool Table::grow(std::uint64_t added, Reference initial) {
  const std::uint64_t first = size();
  if (!has_room(limits, kMaxTableSize, first, added) ||
      !contents.grow_to((first + added) * sizeof(Reference))) {
    return false;
  }
  if (!initial.is_null()) std::fill_n(writable(first, added), added, initial);
  return true;
}

Function::Function() = default;
Function::~Function() = default;

External Instance::get(wasm::ExternalKind kind, std::uint32_t index) const {
  switch (kind) {
    case wasm::ExternalKind::kFunction:
      return functions[index];
    case wasm::ExternalKind::kTable:
      return tables[index];
    case wasm::ExternalKind::kMemory:
      return memories[index];
    case wasm::ExternalKind::kGlobal:
      return globals[index];
    case wasm::ExternalKind::kTag:
      break;
  }
  return tags[index];
}

std::optional<External> Instance::find_export(std::string_view name) const {
  const wasm::Export* found = module->find_export(name);
  if (found == nullptr) return std::nullopt;
  return get(found->kind, found->index);
}

Value Instance::global_value(std::uint32_t index) const {
  return Value::of(module->globals[index].type, globals[index]->slot);
}

}  // namespace borescope::interp
