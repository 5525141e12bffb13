#pragma once

// The arithmetic that WebAssembly defines differently from C++. Scalars and SIMD lanes share it.

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace borescope::interp {

using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using f32 = float;
using f64 = double;

template <typename Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, u32, u64>;

template <std::floating_point Float>
Float quieted(Float nan) {
  constexpr auto kQuietBit = BitsOf<Float>{1} << (std::numeric_limits<Float>::digits - 2);
  return std::bit_cast<Float>(std::bit_cast<BitsOf<Float>>(nan) | kQuietBit);
}

// The NaN that an operation gives. The specification allows several, and compilers swap operands,
// so we fix the choice: that of x86-64, where most recordings are made.
template <std::floating_point Float>
Float nan_from(Float left, Float right) {
  if (std::isnan(left)) return quieted(left);
  if (std::isnan(right)) return quieted(right);
  return -std::numeric_limits<Float>::quiet_NaN();
}

// Whether `value`, rounded towards zero, is an Integer. False for a NaN.
template <std::integral Integer, std::floating_point Float>
bool fits_after_truncation(Float value) {
  constexpr auto kLowest = static_cast<Float>(std::numeric_limits<Integer>::min());
  constexpr auto kEnd = 2 * static_cast<Float>((std::numeric_limits<Integer>::max() >> 1) + 1);
  return value < kEnd && (value >= kLowest || value > kLowest - 1);
}

// Operations, in the manner of std::plus<>.

template <typename To>
struct Convert {
  template <typename T>
  To operator()(T value) const {
    return static_cast<To>(value);
  }
};

template <typename To>
struct TruncateSaturating {
  template <typename T>
  To operator()(T value) const {
    if (fits_after_truncation<To>(value)) return static_cast<To>(value);
    if (std::isnan(value)) return 0;
    return value < 0 ? std::numeric_limits<To>::min() : std::numeric_limits<To>::max();
  }
};

template <typename To>
struct Saturate {
  template <typename T>
  To operator()(T value) const {
    return static_cast<To>(
        std::clamp<T>(value, std::numeric_limits<To>::min(), std::numeric_limits<To>::max()));
  }
};

struct LeadingZeros {
  template <typename T>
  T operator()(T value) const {
    return std::countl_zero(value);
  }
};

struct TrailingZeros {
  template <typename T>
  T operator()(T value) const {
    return std::countr_zero(value);
  }
};

struct CountOnes {
  template <typename T>
  T operator()(T value) const {
    return std::popcount(value);
  }
};

struct ShiftLeft {
  template <typename T>
  T operator()(T value, T count) const {
    return value << (count & (8 * sizeof(T) - 1));
  }
};

struct ShiftRight {
  template <typename T>
  T operator()(T value, T count) const {
    return value >> (count & (8 * sizeof(T) - 1));
  }
};

struct RotateLeft {
  template <typename T>
  T operator()(T value, T count) const {
    return std::rotl(value, static_cast<int>(count % 64));
  }
};

struct RotateRight {
  template <typename T>
  T operator()(T value, T count) const {
    return std::rotr(value, static_cast<int>(count % 64));
  }
};

struct Absolute {
  template <typename T>
  T operator()(T value) const {
    return std::abs(value);
  }
};

struct Ceiling {
  template <typename T>
  T operator()(T value) const {
    return std::ceil(value);
  }
};

struct Floor {
  template <typename T>
  T operator()(T value) const {
    return std::floor(value);
  }
};

struct Truncate {
  template <typename T>
  T operator()(T value) const {
    return std::trunc(value);
  }
};

struct Nearest {
  template <typename T>
  T operator()(T value) const {
    return std::nearbyint(value);
  }
};

struct SquareRoot {
  template <typename T>
  T operator()(T value) const {
    return std::sqrt(value);
  }
};

struct CopySign {
  template <typename T>
  T operator()(T left, T right) const {
    return std::copysign(left, right);
  }
};

struct Minimum {
  template <typename T>
  T operator()(T left, T right) const {
    if (std::isunordered(left, right)) return nan_from(left, right);
    if (left == right) return std::signbit(left) ? left : right;
    return std::min(left, right);
  }
};

struct Maximum {
  template <typename T>
  T operator()(T left, T right) const {
    if (std::isunordered(left, right)) return nan_from(left, right);
    if (left == right) return std::signbit(left) ? right : left;
    return std::max(left, right);
  }
};

}  // namespace borescope::interp
