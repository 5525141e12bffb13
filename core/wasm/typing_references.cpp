// The typing rules of references, casts, structs and arrays.

#include <algorithm>

#include "core/wasm/module_limits.h"
#include "core/wasm/typing_rules.h"

namespace borescope::wasm {
namespace {

constexpr ValueType kEqRef = ValueType::reference(HeapKind::kEq, true);
constexpr ValueType kI31Ref = ValueType::reference(HeapKind::kI31, true);
constexpr ValueType kArrayRef = ValueType::reference(HeapKind::kArray, true);

}  // namespace

void TypingRules::check_field_read(const FieldType& field, bool extends) {
  if (field.type.is_packed() == extends) return;
  fail("expected {} field, found {}", extends ? "a packed" : "an unpacked", to_string(field.type));
}

void TypingRules::check_field_write(const FieldType& field) {
  if (!field.is_mutable) fail("expected a mutable field, found an immutable one");
}

void TypingRules::check_defaults(const DefinedType& type) {
  for (const FieldType& field : type.fields) {
    if (!field.type.is_defaultable()) {
      return fail("expected fields with a default value, found {}", to_string(field.type));
    }
  }
}

void TypingRules::apply_struct() {
  const DefinedType* type = find_type(instruction_.index, TypeForm::kStruct);
  if (type == nullptr) return;
  const ValueType reference = ValueType::defined(instruction_.index, true);
  if (instruction_.opcode == Opcode::kStructNewDefault) {
    check_defaults(*type);
    return push(reference.with_nullable(false));
  }
  if (instruction_.opcode == Opcode::kStructNew) {
    // One pop beyond the block's values either fails or shows that all the others would pass.
    const std::size_t count = std::min<std::size_t>(type->fields.size(), available() + 1);
    for (std::size_t back = 1; back <= count; ++back) {
      pop(type->fields[type->fields.size() - back].type.unpacked());
    }
    return push(reference.with_nullable(false));
  }
  const FieldType* field = find(type->fields, instruction_.second_index, "a field index");
  if (field == nullptr) return;
  if (instruction_.opcode == Opcode::kStructSet) {
    check_field_write(*field);
    return pop({reference, field->type.unpacked()});
  }
  check_field_read(*field, instruction_.opcode != Opcode::kStructGet);
  pop(reference);
  push(field->type.unpacked());
}

// Checks the segment that fills an array.
void TypingRules::check_array_source(const FieldType& element) {
  if (info(instruction_.opcode).immediates == Immediates::kTypeAndData) {
    check_data_index(instruction_.second_index);
    if (element.type.is_reference()) {
      fail("expected an array of numbers or vectors, found one of {}", to_string(element.type));
    }
  } else if (const ElementSegment* segment =
                 find(module_.elements, instruction_.second_index, "an element index")) {
    require_subtype(segment->type, element.type);
  }
}

void TypingRules::apply_array() {
  const DefinedType* type = find_type(instruction_.index, TypeForm::kArray);
  if (type == nullptr) return;
  const FieldType& element = type->fields.front();
  const ValueType value = element.type.unpacked();
  const ValueType reference = ValueType::defined(instruction_.index, true);
  switch (instruction_.opcode) {
    case Opcode::kArrayNew:
      pop({value, kI32});
      break;
    case Opcode::kArrayNewDefault:
      check_defaults(*type);
      pop(kI32);
      break;
    case Opcode::kArrayNewFixed:
      if (instruction_.second_index > kMaxFixedArrayLength) {
        return fail_with(Fault::kOverLimit,
                         fmt::format("expected at most {} elements, found {}", kMaxFixedArrayLength,
                                     instruction_.second_index));
      }
      for (auto left = std::min(instruction_.second_index, available() + 1); left > 0; --left) {
        pop(value);
      }
      break;
    case Opcode::kArrayNewData:
    case Opcode::kArrayNewElem:
      check_array_source(element);
      pop({kI32, kI32});
      break;
    case Opcode::kArraySet:
      check_field_write(element);
      return pop({reference, kI32, value});
    case Opcode::kArrayFill:
      check_field_write(element);
      return pop({reference, kI32, value, kI32});
    case Opcode::kArrayCopy:
      check_field_write(element);
      if (const DefinedType* source = find_type(instruction_.second_index, TypeForm::kArray)) {
        require_subtype(source->fields.front().type, element.type);
        pop({reference, kI32, ValueType::defined(instruction_.second_index, true), kI32, kI32});
      }
      return;
    case Opcode::kArrayInitData:
    case Opcode::kArrayInitElem:
      check_field_write(element);
      check_array_source(element);
      return pop({reference, kI32, kI32, kI32});
    default:
      check_field_read(element, instruction_.opcode != Opcode::kArrayGet);
      pop({reference, kI32});
      return push(value);
  }
  push(reference.with_nullable(false));
}

void TypingRules::apply_branch_on_reference() {
  const ControlFrame* target = find_label(instruction_.index);
  if (target == nullptr) return;
  std::span<const ValueType> beneath = target->label_types();
  std::optional<ValueType> taken;
  std::optional<ValueType> kept;
  if (instruction_.opcode == Opcode::kBrOnNull) {
    kept = pop_reference().with_nullable(false);
  } else if (instruction_.opcode == Opcode::kBrOnNonNull) {
    taken = pop_reference().with_nullable(false);
  } else {
    const ValueType source = instruction_.source_type;
    require_subtype(instruction_.type, source);
    pop(source);
    taken = instruction_.type;
    kept = source.with_nullable(source.is_nullable() && !instruction_.type.is_nullable());
    if (instruction_.opcode == Opcode::kBrOnCastFail) std::swap(taken, kept);
  }
  if (taken) {
    if (beneath.empty()) return fail("expected a label that takes a reference, found []");
    require_subtype(*taken, beneath.back());
    beneath = beneath.first(beneath.size() - 1);
  }
  pop(beneath);
  push(beneath);
  if (kept) push(*kept);
}

void TypingRules::convert(HeapKind from, HeapKind to) {
  push(ValueType::reference(to, pop(ValueType::reference(from, true)).is_nullable()));
}

void TypingRules::apply_reference() {
  switch (instruction_.opcode) {
    case Opcode::kRefNull:
      return push(instruction_.type);
    case Opcode::kRefIsNull:
      pop_reference();
      return push(kI32);
    case Opcode::kRefFunc:
      if (const auto* function = find(module_.functions, instruction_.index, "a function index")) {
        if (!function->is_declared && !state_.is_constant_) {
          fail("expected function {} to be declared in an element segment or an export",
               instruction_.index);
        }
        push(ValueType::defined(function->type_index, false));
      }
      return;
    case Opcode::kRefEq:
      pop({kEqRef, kEqRef});
      return push(kI32);
    case Opcode::kRefAsNonNull:
      return push(pop_reference().with_nullable(false));
    case Opcode::kBrOnNull:
    case Opcode::kBrOnNonNull:
    case Opcode::kBrOnCast:
    case Opcode::kBrOnCastFail:
      return apply_branch_on_reference();
    case Opcode::kStructNew:
    case Opcode::kStructNewDefault:
    case Opcode::kStructGet:
    case Opcode::kStructGetS:
    case Opcode::kStructGetU:
    case Opcode::kStructSet:
      return apply_struct();
    case Opcode::kArrayLen:
      pop(kArrayRef);
      return push(kI32);
    case Opcode::kRefTest:
    case Opcode::kRefTestNull:
      pop(ValueType::reference(module_.top(instruction_.type), true));
      return push(kI32);
    case Opcode::kRefCast:
    case Opcode::kRefCastNull:
      pop(ValueType::reference(module_.top(instruction_.type), true));
      return push(instruction_.type);
    case Opcode::kAnyConvertExtern:
      return convert(HeapKind::kExtern, HeapKind::kAny);
    case Opcode::kExternConvertAny:
      return convert(HeapKind::kAny, HeapKind::kExtern);
    case Opcode::kRefI31:
      pop(kI32);
      return push(kI31Ref.with_nullable(false));
    case Opcode::kI31GetS:
    case Opcode::kI31GetU:
      pop(kI31Ref);
      return push(kI32);
    default:
      return apply_array();
  }
}

}  // namespace borescope::wasm
