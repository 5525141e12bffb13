#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace borescope::trace {

inline std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  const auto product =
      static_cast<unsigned __int128>(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd6e8feb86659fd93);
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

inline std::uint64_t hash_text(std::string_view text, std::uint64_t seed = 0) {
  const auto load = [&]<typename Word>(Word word, std::size_t at) -> std::uint64_t {
    std::memcpy(&word, text.data() + at, sizeof word);
    return word;
  };
  const std::size_t size = text.size();
  std::uint64_t hash = mix(seed, size);
  if (size >= 8) {
    for (std::size_t at = 0; at + 8 < size; at += 8) hash = mix(hash, load(std::uint64_t{}, at));
    return mix(hash, load(std::uint64_t{}, size - 8));
  }
  if (size >= 4) return mix(hash, load(std::uint32_t{}, 0) << 32 | load(std::uint32_t{}, size - 4));
  if (size == 0) return hash;
  const std::uint8_t byte = 0;
  return mix(hash, load(byte, 0) << 16 | load(byte, size / 2) << 8 | load(byte, size - 1));
}

// Gives ids to 64-bit hashes. Equal hashes are taken for equal things: among a million different
// names, the odds of any clash are one in thirty million.
class IdTable {
 public:
  // The id of `hash`. The first time, `make()` supplies it.
  template <typename Make>
  std::uint32_t find_or_add(std::uint64_t hash, Make make) {
    Slot& slot = slot_for(hash);
    if (slot.id != kFree) return slot.id;
    const auto id = static_cast<std::uint32_t>(make());
    slot = {hash, id};
    if (++size_ * 3 > slots_.size() * 2) grow();
    return id;
  }

 private:
  static constexpr std::uint32_t kFree = UINT32_MAX;
  struct Slot {
    std::uint64_t hash = 0;
    std::uint32_t id = kFree;
  };

  Slot& slot_for(std::uint64_t hash) {
    for (std::size_t index = hash;; ++index) {
      Slot& slot = slots_[index & (slots_.size() - 1)];
      if (slot.hash == hash || slot.id == kFree) return slot;
    }
  }

  void grow() {
    std::vector<Slot> old(slots_.size() * 2);
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.id != kFree) slot_for(slot.hash) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(1024);
  std::size_t size_ = 0;
};

}  // namespace borescope::trace
