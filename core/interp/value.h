#pragma once

#include <bit>
#include <cstdint>

#include "core/wasm/types.h"

namespace borescope::interp {

// Null, an i31, a function, something of the host's, or an object in the GC heap.
class Reference {
 public:
  enum class Kind : std::uint8_t { kNull, kI31, kFunction, kHost, kObject };

  constexpr Reference() = default;
  constexpr explicit Reference(std::uint64_t bits) : bits_(bits) {}
  static constexpr Reference i31(std::uint32_t value) { return {Kind::kI31, value & 0x7fffffff}; }
  static constexpr Reference function(std::uint32_t address) { return {Kind::kFunction, address}; }
  // Opaque: equal ids are the same value. An id has at most 61 bits.
  static constexpr Reference host(std::uint64_t id) { return {Kind::kHost, id}; }
  static constexpr Reference object(std::uint64_t address) { return {Kind::kObject, address}; }

  constexpr Kind kind() const { return static_cast<Kind>(bits_ & ((1U << kKindBits) - 1)); }
  constexpr bool is_null() const { return bits_ == 0; }
  // The value, address or id that it was made from.
  constexpr std::uint64_t payload() const { return bits_ >> kKindBits; }
  constexpr std::int32_t signed_i31() const {
    return static_cast<std::int32_t>(payload() << 1) >> 1;
  }
  constexpr std::uint64_t bits() const { return bits_; }
  constexpr bool operator==(const Reference&) const = default;

 private:
  static constexpr unsigned kKindBits = 3;
  constexpr Reference(Kind kind, std::uint64_t payload)
      : bits_(payload << kKindBits | static_cast<std::uint64_t>(kind)) {}

  std::uint64_t bits_ = 0;
};

// Where the interpreter keeps one value. 32-bit values are zero-extended, and only a v128 gives
// meaning to `high`.
struct alignas(16) Slot {
  std::uint64_t bits;
  std::uint64_t high;
};

struct Value {
  wasm::ValueType type;    // A type index counts in the module that the value was read from.
  std::uint64_t bits = 0;  // Zero-extended. The low half of a v128.
  std::uint64_t high = 0;  // The high half of a v128.

  static Value i32(std::int32_t value) { return {wasm::kI32, static_cast<std::uint32_t>(value)}; }
  static Value i64(std::int64_t value) { return {wasm::kI64, static_cast<std::uint64_t>(value)}; }
  static Value f32(float value) { return {wasm::kF32, std::bit_cast<std::uint32_t>(value)}; }
  static Value f64(double value) { return {wasm::kF64, std::bit_cast<std::uint64_t>(value)}; }
  static Value of(wasm::ValueType type, Reference reference) { return {type, reference.bits()}; }
  static Value of(wasm::ValueType type, Slot slot) {
    return {type, slot.bits, type == wasm::kV128 ? slot.high : 0};
  }

  Reference reference() const { return Reference(bits); }
  Slot slot() const { return {bits, high}; }
  bool operator==(const Value&) const = default;
};

}  // namespace borescope::interp
