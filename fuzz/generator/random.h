#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string_view>

namespace borescope::fuzz {

// SplitMix64. Unlike the standard distributions, it gives the same numbers everywhere, so a saved
// input makes the same choices on another machine.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}
  explicit Random(std::string_view input) {
    for (const char byte : input) state_ = (state_ ^ static_cast<std::uint8_t>(byte)) * kStep + 1;
  }

  std::uint64_t bits() {
    std::uint64_t mixed = state_ += kStep;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
  }
  // 0 when `count` is 0.
  std::uint32_t below(std::uint64_t count) { return count == 0 ? 0 : bits() % count; }
  bool one_in(std::uint32_t count) { return below(count) == 0; }

  template <typename Items>
  const auto& pick(const Items& items) {
    return items[below(std::size(items))];
  }
  template <typename T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

  // An index below `count` that `suits`. A long list is only searched in part.
  template <typename Predicate>
  std::optional<std::uint32_t> find(std::size_t count, Predicate suits) {
    constexpr std::size_t kMostTried = 64;
    const std::uint32_t start = below(count);
    for (std::size_t tried = 0; tried < count && tried < kMostTried; ++tried) {
      const auto index = static_cast<std::uint32_t>((start + tried) % count);
      if (suits(index)) return index;
    }
    return std::nullopt;
  }

 private:
  static constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15;

  std::uint64_t state_ = 0;
};

}  // namespace borescope::fuzz
