#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace borescope::wasm {

enum class ValueKind : std::uint8_t {
  kBottom,  // What unreachable code pops from an empty stack. It matches every type.
  kI32,
  kI64,
  kF32,
  kF64,
  kV128,
  kI8,  // This and kI16 are only for fields.
  kI16,
  kRef,
};

// The values of the abstract types are their bytes in the binary format.
enum class HeapKind : std::uint8_t {
  kDefined = 0,  // A type index.
  kBottom = 1,   // Only in unreachable code.
  kExn = 0x69,
  kArray = 0x6a,
  kStruct = 0x6b,
  kI31 = 0x6c,
  kEq = 0x6d,
  kAny = 0x6e,
  kExtern = 0x6f,
  kFunc = 0x70,
  kNone = 0x71,
  kNoExtern = 0x72,
  kNoFunc = 0x73,
  kNoExn = 0x74,
};

// A value type or a field's storage type, in 32 bits. Its type index counts in the module that it
// came from, or in a TypeRegistry once it has been through `canonical`.
class ValueType {
 public:
  static constexpr std::uint32_t kMaxTypeIndex = (1U << 26) - 1;

  constexpr ValueType() = default;
  constexpr explicit ValueType(ValueKind kind) : bits_(static_cast<std::uint32_t>(kind)) {}

  static constexpr ValueType reference(HeapKind heap, bool nullable) {
    return from_bits(kRefBits | static_cast<std::uint32_t>(heap) << kHeapShift)
        .with_nullable(nullable);
  }
  static constexpr ValueType defined(std::uint32_t type_index, bool nullable) {
    return from_bits(kRefBits | kDefinedBit | type_index << kHeapShift).with_nullable(nullable);
  }
  static constexpr ValueType from_bits(std::uint32_t bits) {
    ValueType type;
    type.bits_ = bits;
    return type;
  }

  constexpr ValueKind kind() const { return static_cast<ValueKind>(bits_ & kKindMask); }
  constexpr bool is_reference() const { return kind() == ValueKind::kRef; }
  constexpr bool is_packed() const { return kind() == ValueKind::kI8 || kind() == ValueKind::kI16; }
  constexpr bool is_nullable() const { return (bits_ & kNullableBit) != 0; }
  constexpr bool is_defaultable() const { return !is_reference() || is_nullable(); }
  constexpr bool has_type_index() const { return (bits_ & kDefinedBit) != 0; }
  constexpr std::uint32_t type_index() const { return bits_ >> kHeapShift; }
  constexpr HeapKind heap() const {
    return has_type_index() ? HeapKind::kDefined : static_cast<HeapKind>(bits_ >> kHeapShift);
  }
  constexpr ValueType with_nullable(bool nullable) const {
    return from_bits(nullable ? bits_ | kNullableBit : bits_ & ~kNullableBit);
  }
  constexpr ValueType unpacked() const { return is_packed() ? ValueType(ValueKind::kI32) : *this; }
  constexpr std::uint32_t bits() const { return bits_; }

  constexpr bool operator==(const ValueType&) const = default;

 private:
  static constexpr std::uint32_t kKindMask = 0xf;
  static constexpr std::uint32_t kNullableBit = 0x10;
  static constexpr std::uint32_t kDefinedBit = 0x20;
  static constexpr std::uint32_t kHeapShift = 6;
  static constexpr std::uint32_t kRefBits = static_cast<std::uint32_t>(ValueKind::kRef);

  std::uint32_t bits_ = 0;
};

constexpr ValueType kBottom(ValueKind::kBottom);
constexpr ValueType kI32(ValueKind::kI32);
constexpr ValueType kI64(ValueKind::kI64);
constexpr ValueType kF32(ValueKind::kF32);
constexpr ValueType kF64(ValueKind::kF64);
constexpr ValueType kV128(ValueKind::kV128);
constexpr ValueType kI8(ValueKind::kI8);
constexpr ValueType kI16(ValueKind::kI16);
constexpr ValueType kFuncRef = ValueType::reference(HeapKind::kFunc, true);
constexpr ValueType kExternRef = ValueType::reference(HeapKind::kExtern, true);
constexpr ValueType kAnyRef = ValueType::reference(HeapKind::kAny, true);
constexpr ValueType kExnRef = ValueType::reference(HeapKind::kExn, true);

// As in the text format: "i32", "funcref", "(ref null 3)".
std::string to_string(ValueType type);
// "func", "none" or a type index.
std::string heap_to_string(ValueType reference);

struct FieldType {
  ValueType type;
  bool is_mutable = false;
};

enum class TypeForm : std::uint8_t { kFunction, kStruct, kArray };

// One entry of the type section.
struct DefinedType {
  TypeForm form = TypeForm::kFunction;
  bool is_final = true;
  std::optional<std::uint32_t> supertype;
  std::uint32_t group_start = 0;  // The first type of its recursion group.
  std::uint32_t group_size = 1;
  std::vector<ValueType> params;
  std::vector<ValueType> results;
  std::vector<FieldType> fields;  // An array has one.
};

// Of a memory in pages, or of a table in elements.
struct Limits {
  std::uint64_t minimum = 0;
  std::optional<std::uint64_t> maximum;
  bool is_64 = false;
  bool is_shared = false;

  ValueType address_type() const { return is_64 ? kI64 : kI32; }
};

constexpr std::uint64_t kPageSize = 65536;

}  // namespace borescope::wasm
