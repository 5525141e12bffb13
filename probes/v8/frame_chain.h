#pragma once

#include <pthread.h>

#include <algorithm>
#include <cstdint>
#include <span>

namespace borescope::probe {

inline std::uint64_t mixed(std::uint64_t key, std::uintptr_t address) {
  return (key ^ key >> 29 ^ address) * 0x9e3779b97f4a7c15;
}

// The return addresses that frame pointers lead to, from the caller outwards. It reads only this
// thread's stack, so code that keeps no frame pointer merely ends the chain early.
class FrameChain {
 public:
  [[gnu::always_inline, gnu::no_sanitize_address]] explicit FrameChain(const void* start) {
    const auto [low, high] = stack_bounds();
    auto frame = reinterpret_cast<std::uintptr_t>(start);
    std::uint64_t key = 0;
    std::size_t size = 0;
    for (std::uintptr_t floor = low; size < std::size(addresses_) && frame >= floor &&
                                     frame < high && frame % sizeof frame == 0;) {
      const auto* words = reinterpret_cast<const std::uintptr_t*>(frame);
      key = mixed(key, addresses_[size++] = words[1]);
      floor = frame + 1;
      frame = words[0];
    }
    key_ = key;
    size_ = size;
  }

  std::uint64_t key() const { return key_; }

  // Whether `sample` has only return addresses of this chain. One with interpreted frames does not.
  bool determines(std::span<void* const> sample) const {
    const std::uintptr_t* next = addresses_;
    for (const void* address : sample) {
      next = std::find(next, addresses_ + size_, reinterpret_cast<std::uintptr_t>(address));
      if (next++ == addresses_ + size_) return false;
    }
    return !sample.empty();
  }

 private:
  struct Bounds {
    std::uintptr_t low = 0;
    std::uintptr_t high = 0;  // Of a frame's address, so it leaves room for the frame's two words.
  };

  static Bounds stack_bounds() {
    static constinit thread_local Bounds bounds;
    if (bounds.low != 0) return bounds;
    bounds.low = 1;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return bounds;
    void* low = nullptr;
    std::size_t size = 0;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    const auto start = reinterpret_cast<std::uintptr_t>(low);
    return bounds = {start, start + size - 2 * sizeof start};
  }

  std::uintptr_t addresses_[48];
  std::size_t size_;
  std::uint64_t key_;
};

}  // namespace borescope::probe
