#include "fuzz/generator/scope.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace borescope::fuzz {

using namespace wasm;

namespace {

std::uint64_t interesting_integer(Random& random, int width) {
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - width);
  switch (random.below(6)) {
    case 0:
      return random.below(3);
    case 1:
      return (std::uint64_t{random.below(140)} - 70) & mask;
    case 2: {
      const std::uint64_t power = std::uint64_t{1} << random.below(width);
      return (power - random.below(2)) & mask;
    }
    case 3:
      return random.pick({mask, mask / 2, mask / 2 + 1});
    default:
      return random.bits() & mask;
  }
}

template <typename Float, typename Bits>
Bits interesting_float(Random& random) {
  using Limits = std::numeric_limits<Float>;
  Float value = 0;
  switch (random.below(8)) {
    case 0:
      return static_cast<Bits>(random.bits());
    case 1:
      value = random.pick<Float>({0, 0, 1, Limits::infinity(), Limits::max(), Limits::min(),
                                  Limits::denorm_min(), Limits::quiet_NaN()});
      break;
    case 2:
      // Where conversions to integers overflow, and where rounding stops.
      value = std::ldexp(Float{1}, random.pick({7, 15, 23, 24, 31, 32, 52, 53, 63, 64}));
      value =
          std::bit_cast<Float>(static_cast<Bits>(std::bit_cast<Bits>(value) + random.below(3) - 1));
      break;
    case 3:
      value = static_cast<Float>(random.below(20)) / 2;
      break;
    default:
      value = static_cast<Float>(random.below(1'000'000)) / 97;
  }
  return std::bit_cast<Bits>(random.one_in(3) ? -value : value);
}

}  // namespace

std::uint64_t interesting_bits(Random& random, ValueType type) {
  if (type == kF32) return interesting_float<float, std::uint32_t>(random);
  if (type == kF64) return interesting_float<double, std::uint64_t>(random);
  return interesting_integer(random, type == kI8 ? 8 : type == kI16 ? 16 : type == kI32 ? 32 : 64);
}

std::array<std::uint8_t, 16> interesting_vector(Random& random) {
  constexpr std::array<std::pair<ValueType, std::size_t>, 6> kShapes = {
      {{kI8, 1}, {kI16, 2}, {kI32, 4}, {kI64, 8}, {kF32, 4}, {kF64, 8}}};
  const auto [lane_type, width] = random.pick(kShapes);
  std::array<std::uint8_t, 16> vector{};
  for (std::size_t at = 0; at < vector.size(); at += width) {
    const std::uint64_t lane = interesting_bits(random, lane_type);
    std::memcpy(&vector[at], &lane, width);
  }
  return vector;
}

Features Features::choose(Random& random) {
  Features features;
  features.floats = !random.one_in(3);
  features.simd = random.one_in(2);
  features.relaxed_simd = features.simd && random.one_in(6);
  features.atomics = random.one_in(4);
  features.gc = random.one_in(2);
  features.legacy_exceptions = random.one_in(3);
  // V8 refuses a module that has both kinds.
  features.exception_references = random.one_in(features.legacy_exceptions ? 12 : 2);
  return features;
}

bool Features::allows(Opcode opcode) const {
  const OpcodeInfo& entry = info(opcode);
  if (entry.is_relaxed()) return relaxed_simd;
  if (entry.is_atomic()) return atomics;
  if (entry.prefix == kGcPrefix) return gc;
  if (opcode == Opcode::kTry || opcode == Opcode::kRethrow) return legacy_exceptions;
  if (opcode == Opcode::kTryTable || opcode == Opcode::kThrowRef) return exception_references;
  return (simd || entry.prefix != kSimdPrefix) && (floats || !entry.text.starts_with('f'));
}

ValueType Scope::number_type() {
  if (features.simd && random.one_in(4)) return kV128;
  if (features.floats && random.one_in(3)) return random.pick({kF32, kF64});
  return random.pick({kI32, kI32, kI64});
}

ValueType Scope::storable_type(std::uint32_t type_count) {
  return random.one_in(features.gc ? 3 : 8) ? storable_reference(type_count) : number_type();
}

ValueType Scope::storable_reference(std::uint32_t type_count) {
  using enum HeapKind;
  if (features.exception_references && random.one_in(6)) {
    return ValueType::reference(random.pick({kExn, kExn, kNoExn}), true);
  }
  if (!features.gc) return random.pick({kFuncRef, kExternRef});
  if (type_count != 0 && random.one_in(2)) {
    const std::uint32_t index = random.below(type_count);
    const bool can_be_made =
        index < module.types.size() && module.types[index].form != TypeForm::kFunction;
    return ValueType::defined(index, !can_be_made || !random.one_in(3));
  }
  if (random.one_in(2)) {
    const HeapKind heap = random.pick({kAny, kEq, kI31, kExtern});
    return ValueType::reference(heap, !random.one_in(3));
  }
  return ValueType::reference(
      random.pick({kFunc, kFunc, kStruct, kArray, kAny, HeapKind::kNone, kNoFunc, kNoExtern}),
      true);
}

ValueType Scope::narrower(ValueType wide) {
  constexpr int kAttempts = 8;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    ValueType type = storable_reference(module.types.size());
    type = type.with_nullable(wide.is_nullable() && random.one_in(2));
    if (module.is_subtype(type, wide)) return type;
  }
  return wide;
}

std::optional<std::uint32_t> Scope::find_type(TypeForm form) {
  return random.find(module.types.size(),
                     [&](std::uint32_t index) { return module.types[index].form == form; });
}

}  // namespace borescope::fuzz
