#pragma once

#include <pthread.h>
#include <v8-internal.h>

#include <algorithm>
#include <cstdint>
#include <span>

namespace borescope::probe {

inline std::uint64_t mixed(std::uint64_t key, std::uintptr_t address) {
  return (key ^ key >> 29 ^ address) * 0x9e3779b97f4a7c15;
}

// The places in code that frame pointers lead to, from the caller outwards. It reads only this
// thread's stack, so code that keeps no frame pointer merely ends the chain early.
class FrameChain {
 public:
  // Every interpreted frame has the return address `in_interpreter`, which may not be known yet.
  [[gnu::always_inline]] FrameChain(const void* start, std::uintptr_t in_interpreter) {
    std::uint64_t key = 0;
    std::size_t size = 0;
    walk(start, [&](std::uintptr_t address, const std::uintptr_t* frame) {
      if (address == in_interpreter && frame) address = bytecode_of(frame);
      key = mixed(key, addresses_[size++] = address);
    });
    key_ = key;
    size_ = size;
  }

  // The return address of a frame whose bytecode V8 names in `sample`, or zero. So a V8 that lays
  // out its frames differently only loses the short cut.
  static std::uintptr_t find_interpreter(const void* start, std::span<void* const> sample) {
    std::uintptr_t found = 0;
    walk(start, [&](std::uintptr_t address, const std::uintptr_t* frame) {
      const auto is_sampled = [&](std::uintptr_t place) {
        return std::find(sample.begin(), sample.end(), reinterpret_cast<void*>(place)) !=
               sample.end();
      };
      if (frame && !is_sampled(address) && is_sampled(bytecode_of(frame))) found = address;
    });
    return found;
  }

  std::uint64_t key() const { return key_; }

  // Whether `sample` has only places of this chain.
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

  static constexpr std::size_t kMaxFrames = 48;
  static constexpr int kBytecodeArrayWord = -4;
  static constexpr int kBytecodeOffsetWord = -5;

  // Calls `visit` with each return address and the frame that it returns to, if that can be read.
  template <typename Visit>
  [[gnu::always_inline, gnu::no_sanitize_address]] static void walk(const void* start,
                                                                    Visit visit) {
    const auto [low, high] = stack_bounds();
    const auto is_frame = [high = high](std::uintptr_t frame, std::uintptr_t floor) {
      return frame >= floor && frame < high && frame % sizeof frame == 0;
    };
    auto frame = reinterpret_cast<std::uintptr_t>(start);
    bool goes_on = is_frame(frame, low - kBytecodeOffsetWord * sizeof frame);
    for (std::size_t count = 0; goes_on && count < kMaxFrames; ++count) {
      const auto* words = reinterpret_cast<const std::uintptr_t*>(frame);
      goes_on = is_frame(words[0], frame + 1);
      frame = words[0];
      visit(words[1], goes_on ? reinterpret_cast<const std::uintptr_t*>(frame) : nullptr);
    }
  }

  [[gnu::no_sanitize_address]] static std::uintptr_t bytecode_of(const std::uintptr_t* frame) {
    return frame[kBytecodeArrayWord] +
           v8::internal::Internals::SmiValue(frame[kBytecodeOffsetWord]);
  }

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

  std::uintptr_t addresses_[kMaxFrames];
  std::size_t size_;
  std::uint64_t key_;
};

}  // namespace borescope::probe
