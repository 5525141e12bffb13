#include "core/debug/values/datum.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace borescope::replay {
namespace {

using dwarf::Type;
using Kind = Type::Kind;

Type integer(const char* name, std::uint64_t size, bool is_signed, bool is_character = false) {
  return {.kind = Kind::kInteger,
          .name = name,
          .size = size,
          .is_signed = is_signed,
          .is_character = is_character};
}

Type other(Kind kind, const char* name, std::uint64_t size) {
  return {.kind = kind, .name = name, .size = size};
}

enum WasmType : std::uint8_t { kI32, kU32, kI64, kU64, kF32, kF64, kOpaque };

const std::array<Type, kOpaque + 1>& wasm_types() {
  static const std::array kTypes = {integer("i32", 4, true),
                                    integer("i32", 4, false),
                                    integer("i64", 8, true),
                                    integer("i64", 8, false),
                                    other(Kind::kFloat, "f32", 4),
                                    other(Kind::kFloat, "f64", 8),
                                    other(Kind::kOpaque, "a reference or a v128", 0)};
  return kTypes;
}

template <typename Number>
std::string bytes_of(Number number, std::uint64_t size = sizeof(Number)) {
  return {reinterpret_cast<const char*>(&number), std::min<std::uint64_t>(size, sizeof(Number))};
}

}  // namespace

const Type* builtin_type(std::string_view name, std::uint32_t pointer_size) {
  static const std::vector<Type> kTypes = {other(Kind::kVoid, "void", 0),
                                           other(Kind::kBool, "bool", 1),
                                           other(Kind::kFloat, "float", 4),
                                           other(Kind::kFloat, "double", 8),
                                           other(Kind::kFloat, "f32", 4),
                                           other(Kind::kFloat, "f64", 8),
                                           integer("char", 1, true, true),
                                           integer("signed char", 1, true, true),
                                           integer("unsigned char", 1, false, true),
                                           integer("short", 2, true),
                                           integer("unsigned short", 2, false),
                                           integer("int", 4, true),
                                           integer("unsigned int", 4, false),
                                           integer("long long", 8, true),
                                           integer("unsigned long long", 8, false),
                                           integer("__int128", 16, true),
                                           integer("unsigned __int128", 16, false),
                                           integer("i8", 1, true),
                                           integer("u8", 1, false),
                                           integer("i16", 2, true),
                                           integer("u16", 2, false),
                                           integer("i32", 4, true),
                                           integer("u32", 4, false),
                                           integer("i64", 8, true),
                                           integer("u64", 8, false)};
  static const std::vector<Type> kAsWideAsPointers = {
      integer("long", 4, true),           integer("long", 8, true),
      integer("unsigned long", 4, false), integer("unsigned long", 8, false),
      integer("isize", 4, true),          integer("isize", 8, true),
      integer("usize", 4, false),         integer("usize", 8, false)};
  for (const Type& type : kTypes) {
    if (type.name == name) return &type;
  }
  for (const Type& type : kAsWideAsPointers) {
    if (type.name == name && type.size == pointer_size) return &type;
  }
  return nullptr;
}

const Type& wasm_type(wasm::ValueType type, bool is_signed) {
  if (type == wasm::kI32) return wasm_types()[is_signed ? kI32 : kU32];
  if (type == wasm::kI64) return wasm_types()[is_signed ? kI64 : kU64];
  return wasm_types()[type == wasm::kF32 ? kF32 : type == wasm::kF64 ? kF64 : kOpaque];
}

bool is_wasm_type(const Type& type) {
  return std::ranges::any_of(wasm_types(), [&](const Type& each) { return &each == &type; });
}

Datum to_datum(const interp::Value& value, Home home) {
  Datum datum{.type = &wasm_type(value.type)};
  datum.bytes = bytes_of(value.bits, datum.type->size);
  if (datum.type->kind == Kind::kOpaque) datum.wasm_value = value;
  home.size = datum.wasm_value ? sizeof(interp::Slot) : datum.type->size;
  if (home.kind != Home::Kind::kNone) datum.pieces = {{.home = home}};
  return datum;
}

interp::Value to_wasm_value(const Datum& datum) {
  if (datum.wasm_value) return *datum.wasm_value;
  const bool is_wide = datum.type->size == 8;
  interp::Value value{is_wide ? wasm::kI64 : wasm::kI32};
  if (datum.type->kind == Kind::kFloat) value.type = is_wide ? wasm::kF64 : wasm::kF32;
  std::memcpy(&value.bits, datum.bytes.data(), datum.bytes.size());
  return value;
}

Datum make_integer(const Type& type, __int128 number) {
  return {.type = &type, .bytes = bytes_of(number, type.size)};
}

Datum make_float(const Type& type, long double number) {
  if (type.size == sizeof(float)) {
    return {.type = &type, .bytes = bytes_of(static_cast<float>(number))};
  }
  return {.type = type.size == sizeof(double) ? &type : builtin_type("double"),
          .bytes = bytes_of(static_cast<double>(number))};
}

}  // namespace borescope::replay
