#include "core/wasm/types.h"

#include <fmt/format.h>

namespace borescope::wasm {
namespace {

std::string reference_to_string(ValueType type) {
  const std::string heap = heap_to_string(type);
  if (!type.is_nullable()) return fmt::format("(ref {})", heap);
  if (type.has_type_index()) return fmt::format("(ref null {})", heap);
  if (type.heap() == HeapKind::kNone) return "nullref";
  if (heap.starts_with("no")) return fmt::format("null{}ref", heap.substr(2));
  return heap + "ref";
}

}  // namespace

std::string heap_to_string(ValueType reference) {
  switch (reference.heap()) {
    case HeapKind::kDefined:
      return std::to_string(reference.type_index());
    case HeapKind::kExn:
      return "exn";
    case HeapKind::kArray:
      return "array";
    case HeapKind::kStruct:
      return "struct";
    case HeapKind::kI31:
      return "i31";
    case HeapKind::kEq:
      return "eq";
    case HeapKind::kAny:
      return "any";
    case HeapKind::kExtern:
      return "extern";
    case HeapKind::kFunc:
      return "func";
    case HeapKind::kNone:
      return "none";
    case HeapKind::kNoExtern:
      return "noextern";
    case HeapKind::kNoFunc:
      return "nofunc";
    case HeapKind::kNoExn:
      return "noexn";
    case HeapKind::kBottom:
      break;
  }
  return "bot";
}

std::string to_string(ValueType type) {
  switch (type.kind()) {
    case ValueKind::kI32:
      return "i32";
    case ValueKind::kI64:
      return "i64";
    case ValueKind::kF32:
      return "f32";
    case ValueKind::kF64:
      return "f64";
    case ValueKind::kV128:
      return "v128";
    case ValueKind::kI8:
      return "i8";
    case ValueKind::kI16:
      return "i16";
    case ValueKind::kRef:
      return reference_to_string(type);
    case ValueKind::kBottom:
      break;
  }
  return "bot";
}

}  // namespace borescope::wasm
