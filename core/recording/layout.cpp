#include "core/recording/layout.h"

#include <algorithm>

namespace borescope::recording {

using wasm::DefinedType;
using wasm::kI32;
using wasm::kI64;
using wasm::ValueType;

bool crosses_to_javascript(const wasm::Module& module, const DefinedType& type) {
  const auto crosses = [&](ValueType value) {
    return value.is_reference() ? module.top(value) != wasm::HeapKind::kExn : value != wasm::kV128;
  };
  return std::ranges::all_of(type.params, crosses) && std::ranges::all_of(type.results, crosses);
}

Layout::Layout(const wasm::Module& module)
    : module_(module),
      type_count_(module.types.size()),
      function_count_(module.functions.size()),
      memory_count_(module.memories.size()),
      imported_memories_(std::ranges::count(module.memories, true, &wasm::Memory::is_imported)),
      imported_tables_(std::ranges::count(module.tables, true, &wasm::Table::is_imported)),
      hook_by_function_(function_count_) {
  std::vector<std::optional<std::uint32_t>> hook_by_type(type_count_);
  for (std::uint32_t index = module.imported_function_count; index < function_count_; ++index) {
    const wasm::Function& function = module.functions[index];
    if (!function.is_declared && module.start != index) continue;
    std::optional<std::uint32_t>& hook = hook_by_type[function.type_index];
    if (!hook && crosses_to_javascript(module, module.function_type(index))) {
      hook = hook_count();
      guarded_types_.push_back(function.type_index);
    }
    hook = hook.value_or(0);
    hook_by_function_[index] = *hook;
  }
}

std::optional<std::uint32_t> Layout::guard_hook(std::uint32_t function) const {
  const std::uint32_t hook = hook_by_function_[function];
  return hook == 0 ? std::nullopt : std::optional(hook);
}

std::uint32_t Layout::helper_type(std::uint32_t memory, Helper which) const {
  const wasm::Limits& limits = module_.memories[memory].limits;
  if (limits.is_shared && which == Helper::kCatchUpAtLoad) which = Helper::kCatchUp;
  const std::uint32_t first = limits.is_64 ? kHelpersPerMemory : 0;
  return type_count_ + hook_count() + first + static_cast<std::uint32_t>(which);
}

std::vector<DefinedType> Layout::appended_types() const {
  std::vector<DefinedType> types = {{.params = {kI32, wasm::kF64, kI32}}, {.params = {wasm::kF64}}};
  for (const std::uint32_t index : guarded_types_) {
    DefinedType guard{.params = {kI32, wasm::kFuncRef}, .results = module_.types[index].results};
    std::ranges::copy(module_.types[index].params, std::back_inserter(guard.params));
    types.push_back(std::move(guard));
  }
  for (const ValueType address : {kI32, kI64}) {
    types.push_back({.params = {kI64, kI64}});
    types.push_back({.params = {address}});
    types.push_back({.params = {address}, .results = {address}});
  }
  return types;
}

}  // namespace borescope::recording
