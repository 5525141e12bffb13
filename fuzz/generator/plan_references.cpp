#include <algorithm>

#include "fuzz/generator/planner.h"

namespace borescope::fuzz {

using namespace wasm;
using enum Role;

namespace {

constexpr std::uint32_t kLongestFixedArray = 6;

bool has_defaults(const DefinedType& type) {
  return std::ranges::all_of(type.fields, &ValueType::is_defaultable, &FieldType::type);
}

}  // namespace

ValueType Planner::some_reference() {
  return wanted_.is_reference() ? scope_.narrower(wanted_)
                                : scope_.storable_reference(module_.types.size());
}

ValueType Planner::top_of(ValueType reference) const {
  return ValueType::reference(module_.top(reference), true);
}

bool Planner::plan_struct() {
  const bool is_new = opcode_ == Opcode::kStructNew || opcode_ == Opcode::kStructNewDefault;
  const auto suits = [&](std::uint32_t index) {
    return module_.types[index].form == TypeForm::kStruct &&
           (!is_new || fits(ValueType::defined(index, false)));
  };
  if (!choose(instruction_.index, module_.types.size(), suits)) return false;
  const DefinedType& type = module_.types[instruction_.index];
  const ValueType reference = ValueType::defined(instruction_.index, false);
  if (opcode_ == Opcode::kStructNewDefault)
    return obeys(has_defaults(type)) && takes({}, {reference});
  if (opcode_ == Opcode::kStructNew) {
    for (const FieldType& field : type.fields) takes({field.type.unpacked()}, {});
    return takes({}, {reference});
  }
  const bool is_set = opcode_ == Opcode::kStructSet;
  const auto is_usable = [&](std::uint32_t index) {
    const FieldType& field = type.fields[index];
    return is_set ? field.is_mutable : field.type.is_packed() == (opcode_ != Opcode::kStructGet);
  };
  if (!choose(instruction_.second_index, type.fields.size(), is_usable)) return false;
  const ValueType value = type.fields[instruction_.second_index].type.unpacked();
  const Need object{reference.with_nullable(true), kNotNull};
  return is_set ? takes({object, value}, {}) : takes({object}, {value});
}

bool Planner::choose_array_source(ValueType element) {
  if (info(opcode_).immediates == Immediates::kTypeAndData) {
    return obeys(!element.is_reference()) &&
           choose(instruction_.second_index, module_.data_count.value_or(0));
  }
  return choose(instruction_.second_index, module_.elements.size(), [&](std::uint32_t index) {
    return module_.is_subtype(module_.elements[index].type, element);
  });
}

bool Planner::plan_array() {
  const bool is_new = info(opcode_).text.starts_with("array.new");
  const auto suits = [&](std::uint32_t index) {
    return module_.types[index].form == TypeForm::kArray &&
           (!is_new || fits(ValueType::defined(index, false)));
  };
  if (!choose(instruction_.index, module_.types.size(), suits)) return false;
  const DefinedType& type = module_.types[instruction_.index];
  if (type.fields.empty()) return false;
  const FieldType& element = type.fields.front();
  const ValueType value = element.type.unpacked();
  const ValueType made = ValueType::defined(instruction_.index, false);
  const Need array{made.with_nullable(true), kNotNull};
  const Need small{kI32, kSmall};
  const Need length{kI32, kLength};
  switch (opcode_) {
    case Opcode::kArrayNew:
      return takes({value, length}, {made});
    case Opcode::kArrayNewDefault:
      return obeys(has_defaults(type)) && takes({length}, {made});
    case Opcode::kArrayNewFixed:
      instruction_.second_index = random_.below(kLongestFixedArray + 1);
      plan_.operands.assign(instruction_.second_index, value);
      return takes({}, {made});
    case Opcode::kArrayNewData:
    case Opcode::kArrayNewElem:
      return choose_array_source(element.type) && takes({small, small}, {made});
    case Opcode::kArraySet:
      return obeys(element.is_mutable) && takes({array, small, value}, {});
    case Opcode::kArrayFill:
      return obeys(element.is_mutable) && takes({array, small, value, small}, {});
    case Opcode::kArrayCopy: {
      instruction_.second_index =
          scope_.slips() ? random_.below(module_.types.size()) : instruction_.index;
      const Need source{ValueType::defined(instruction_.second_index, true), kNotNull};
      return obeys(element.is_mutable) && takes({array, small, source, small, small}, {});
    }
    case Opcode::kArrayInitData:
    case Opcode::kArrayInitElem:
      return obeys(element.is_mutable) && choose_array_source(element.type) &&
             takes({array, small, small, small}, {});
    case Opcode::kArrayLen:
      return takes({array}, {kI32});
    default:
      return obeys(element.type.is_packed() == (opcode_ != Opcode::kArrayGet)) &&
             takes({array, small}, {value});
  }
}

bool Planner::plan_branch_on_reference() {
  const bool takes_reference = opcode_ != Opcode::kBrOnNull;
  if (!choose_label(takes_reference)) return false;
  std::vector<ValueType> types = label(instruction_.index).types;
  if (takes_reference && (types.empty() || !types.back().is_reference() || scope_.slips())) {
    // The reference that is carried is not the label's.
    if (!types.empty()) types.pop_back();
    types.push_back(some_reference());
  }
  plan_.results.assign(types.begin(), types.end() - (takes_reference ? 1 : 0));
  carries(plan_.results);
  if (opcode_ == Opcode::kBrOnNull) {
    const ValueType tested = some_reference();
    return takes({tested}, {tested.with_nullable(false)});
  }
  if (opcode_ == Opcode::kBrOnNonNull) return takes({types.back().with_nullable(true)}, {});

  const bool on_failure = opcode_ == Opcode::kBrOnCastFail;
  const ValueType source = instruction_.source_type =
      on_failure ? types.back() : top_of(types.back());
  instruction_.type = scope_.slips() ? some_reference() : scope_.narrower(types.back());
  if (!on_failure && scope_.slips()) instruction_.source_type = some_reference();
  return takes({instruction_.source_type}, {on_failure ? instruction_.type : source});
}

bool Planner::plan_reference() {
  constexpr ValueType kEqRef = ValueType::reference(HeapKind::kEq, true);
  constexpr ValueType kI31Ref = ValueType::reference(HeapKind::kI31, true);
  switch (opcode_) {
    case Opcode::kRefNull:
      instruction_.type = some_reference().with_nullable(true);
      return takes({}, {instruction_.type});
    case Opcode::kRefIsNull:
      return takes({some_reference()}, {kI32});
    case Opcode::kRefFunc: {
      const auto type_of = [&](std::uint32_t index) {
        return ValueType::defined(module_.functions[index].type_index, false);
      };
      const auto suits = [&](std::uint32_t index) {
        return module_.functions[index].is_declared && fits(type_of(index));
      };
      return choose(instruction_.index, module_.functions.size(), suits) &&
             takes({}, {type_of(instruction_.index)});
    }
    case Opcode::kRefEq:
      return takes({kEqRef, kEqRef}, {kI32});
    case Opcode::kRefAsNonNull: {
      const ValueType type = some_reference();
      return takes({{type.with_nullable(true), kNotNull}}, {type.with_nullable(false)});
    }
    case Opcode::kBrOnNull:
    case Opcode::kBrOnNonNull:
    case Opcode::kBrOnCast:
    case Opcode::kBrOnCastFail:
      return plan_branch_on_reference();
    case Opcode::kRefTest:
    case Opcode::kRefTestNull:
      instruction_.type = some_reference().with_nullable(opcode_ == Opcode::kRefTestNull);
      return takes({top_of(instruction_.type)}, {kI32});
    case Opcode::kRefCast:
    case Opcode::kRefCastNull: {
      const ValueType type = instruction_.type =
          some_reference().with_nullable(opcode_ == Opcode::kRefCastNull);
      return takes({random_.one_in(8) ? top_of(type) : type}, {type});
    }
    case Opcode::kAnyConvertExtern:
    case Opcode::kExternConvertAny: {
      const bool is_nullable = wanted_.is_nullable() && random_.one_in(2);
      const ValueType outside = kExternRef.with_nullable(is_nullable);
      const ValueType inside = kAnyRef.with_nullable(is_nullable);
      return opcode_ == Opcode::kAnyConvertExtern ? takes({outside}, {inside})
                                                  : takes({inside}, {outside});
    }
    case Opcode::kRefI31:
      return takes({kI32}, {kI31Ref.with_nullable(false)});
    case Opcode::kI31GetS:
    case Opcode::kI31GetU:
      return takes({{kI31Ref, kNotNull}}, {kI32});
    default:
      return info(opcode_).text.starts_with("struct") ? plan_struct() : plan_array();
  }
}

}  // namespace borescope::fuzz
