#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/interp/store.h"

namespace borescope::interp {

inline bool is_within(std::uint64_t first, std::uint64_t count, std::uint64_t size) {
  return count <= size && first <= size - count;
}

inline std::uint64_t data_segment_address(const Instance& instance, std::uint32_t index) {
  return instance.first_segment + instance.elements.size() + index;
}

// These two give part of a segment, or nothing when it is out of bounds. A dropped one is empty.
inline std::optional<std::string_view> data_part(const Store& store, const Instance& instance,
                                                 std::uint32_t index, std::uint64_t first,
                                                 std::uint64_t count) {
  std::string_view bytes = instance.module->view(instance.module->data[index].bytes);
  if (store.is_dropped(data_segment_address(instance, index))) bytes = {};
  if (!is_within(first, count, bytes.size())) return std::nullopt;
  return bytes.substr(first, count);
}

inline std::optional<std::span<const Reference>> element_part(const Store& store,
                                                              const Instance& instance,
                                                              std::uint32_t index,
                                                              std::uint64_t first,
                                                              std::uint64_t count) {
  std::span<const Reference> items = instance.elements[index];
  if (store.is_dropped(instance.first_segment + index)) items = {};
  if (!is_within(first, count, items.size())) return std::nullopt;
  return items.subspan(first, count);
}

}  // namespace borescope::interp
