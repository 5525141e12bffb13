#include "core/debug/values/operators.h"

#include <fmt/format.h>

#include <cmath>
#include <compare>

#include "core/debug/values/contents.h"
#include "core/replay/numbers.h"

namespace borescope::replay {
namespace {

using dwarf::Type;
using Kind = Type::Kind;
using Bits = unsigned __int128;

constexpr int kMostPointers = 8;

bool is_literal_text(const Datum& datum) {
  return datum.type->kind == Kind::kOpaque && datum.type->size == 0 && !datum.wasm_value &&
         !datum.address && datum.absence.empty();
}

// An array stands for the address of its first element.
Datum decayed(const DatumReader& reader, const Datum& datum) {
  const Type& type = reader.type_of(datum);
  if (type.kind != Kind::kArray || !datum.address) return datum;
  return make_integer(reader.types().pointer_to(*type.target), *datum.address);
}

const Type& common_type(const Type& left, const Type& right) {
  const bool is_wasm = is_wasm_type(left) && is_wasm_type(right);
  if (left.kind == Kind::kFloat || right.kind == Kind::kFloat) {
    const auto is_wide = [](const Type& type) {
      return type.kind == Kind::kFloat && type.size > 4;
    };
    const bool is_double = is_wide(left) || is_wide(right);
    return is_wasm ? wasm_type(is_double ? wasm::kF64 : wasm::kF32)
                   : *builtin_type(is_double ? "double" : "float");
  }
  const auto size = std::max<std::uint64_t>({left.size, right.size, 4});
  const bool is_signed =
      (left.is_signed || left.size < size) && (right.is_signed || right.size < size);
  if (is_wasm) return wasm_type(size == 8 ? wasm::kI64 : wasm::kI32, is_signed);
  static const std::array kTypes = {builtin_type("unsigned int"),       builtin_type("int"),
                                    builtin_type("unsigned long long"), builtin_type("long long"),
                                    builtin_type("unsigned __int128"),  builtin_type("__int128")};
  return *kTypes[(size > 8 ? 4 : size > 4 ? 2 : 0) + is_signed];
}

std::optional<bool> compared(std::string_view symbol, std::partial_ordering order) {
  if (symbol == "==") return std::is_eq(order);
  if (symbol == "!=") return std::is_neq(order);
  if (symbol == "<") return std::is_lt(order);
  if (symbol == "<=") return std::is_lteq(order);
  if (symbol == ">") return std::is_gt(order);
  if (symbol == ">=") return std::is_gteq(order);
  return std::nullopt;
}

std::string_view text_of(const DatumReader& reader, const Datum& datum) {
  if (is_literal_text(datum)) return datum.bytes;
  const std::optional<Contents> contents = contents_of(reader, datum);
  if (contents && contents->kind == Contents::Kind::kText && contents->held.address) {
    return reader.bytes(contents->held);
  }
  const Datum pointer = decayed(reader, datum);
  const Type& type = reader.type_of(pointer);
  if (type.kind != Kind::kPointer || reader.types().size_of(*type.target) != 1) {
    throw ValueFault{"expected a string, found " + datum.type->full_name()};
  }
  const auto address = static_cast<std::uint64_t>(reader.integer(pointer));
  reader.read(address, 1);
  std::string_view bytes = reader.read(address, reader.memory().contents.size() - address);
  if (datum.home().size != 0 && reader.type_of(datum).kind == Kind::kArray) {
    bytes = bytes.substr(0, datum.home().size);
  }
  return bytes.substr(0, bytes.find('\0'));
}

Datum on_reals(std::string_view symbol, const Type& type, long double left, long double right) {
  if (const auto truth = compared(symbol, left <=> right)) return make_bool(*truth);
  if (symbol == "+") return make_float(type, left + right);
  if (symbol == "-") return make_float(type, left - right);
  if (symbol == "*") return make_float(type, left * right);
  if (symbol == "/") return make_float(type, left / right);
  throw ValueFault{fmt::format("{} needs integers", symbol)};
}

Datum on_integers(std::string_view symbol, const Type& type, __int128 left, __int128 right) {
  const auto first = static_cast<Bits>(left);
  const auto second = static_cast<Bits>(right);
  if (const auto truth = compared(symbol, type.is_signed ? left <=> right : first <=> second)) {
    return make_bool(*truth);
  }
  const auto result = [&](Bits bits) { return make_integer(type, static_cast<__int128>(bits)); };
  if (symbol == "+") return result(first + second);
  if (symbol == "-") return result(first - second);
  if (symbol == "*") return result(first * second);
  if (symbol == "&") return result(first & second);
  if (symbol == "|") return result(first | second);
  if (symbol == "^") return result(first ^ second);
  if (symbol == "<<" || symbol == ">>") {
    if (second >= Bits{8} * type.size) throw ValueFault{"the shift is negative or too wide"};
    if (symbol == "<<") return result(first << second);
    return type.is_signed ? make_integer(type, left >> right) : result(first >> second);
  }
  if (right == 0) throw ValueFault{"division by zero"};
  if (!type.is_signed) return result(symbol == "/" ? first / second : first % second);
  if (right == -1) return result(symbol == "/" ? 0 - first : 0);
  return make_integer(type, symbol == "/" ? left / right : left % right);
}

Datum on_pointer(const DatumReader& reader, std::string_view symbol, const Datum& pointer,
                 const Datum& other) {
  const Type& type = reader.type_of(pointer);
  const auto stride = std::max<std::uint64_t>(reader.types().size_of(*type.target), 1);
  if (reader.type_of(other).kind == Kind::kPointer) {
    if (symbol == "+") throw ValueFault{"pointers cannot be added"};
    return make_integer(*builtin_type("long", reader.types().pointer_size()),
                        (reader.integer(pointer) - reader.integer(other)) / stride);
  }
  const auto start = static_cast<std::uint64_t>(reader.integer(pointer));
  const std::uint64_t distance = static_cast<std::uint64_t>(reader.integer(other)) * stride;
  return make_integer(type, symbol == "+" ? start + distance : start - distance);
}

// What a pointer or a wrapper leads to. Empty for anything else.
std::optional<Datum> target_of(const DatumReader& reader, const Datum& datum) {
  if (const std::optional<Contents> contents = contents_of(reader, datum)) {
    if (contents->kind == Contents::Kind::kPointer) return reader.pointee(contents->held);
    if (contents->kind == Contents::Kind::kValue) return contents->held;
    if (contents->kind == Contents::Kind::kNothing) throw ValueFault{"it holds no value"};
  }
  const Datum pointer = decayed(reader, datum);
  if (reader.type_of(pointer).kind == Kind::kPointer) return reader.pointee(pointer);
  return std::nullopt;
}

// Rust reaches through its references by itself.
Datum sequence_in(const DatumReader& reader, Datum datum) {
  for (int count = 0; count < kMostPointers; ++count) {
    const Type& type = reader.type_of(datum);
    if (const std::optional<Contents> contents = contents_of(reader, datum)) {
      if (contents->kind == Contents::Kind::kNothing) break;
      if (contents->kind != Contents::Kind::kPointer || !type.is_rust) return contents->held;
      datum = reader.pointee(contents->held);
    } else if (type.kind == Kind::kPointer && type.name.starts_with('&')) {
      datum = reader.pointee(datum);
    } else {
      break;
    }
  }
  return datum;
}

Datum field_of_object(const DatumReader& reader, const interp::Value& value,
                      std::string_view name) {
  const interp::Heap& heap = reader.store().heap();
  const interp::Reference object = value.reference();
  if (!value.type.is_reference() || object.kind() != interp::Reference::Kind::kObject) {
    throw ValueFault{"only a struct, an array or an exception has fields"};
  }
  const std::uint32_t count = heap.field_count(object);
  std::optional<std::uint64_t> found = parse_number(name);
  const bool has_names = heap.header(object).kind == interp::ObjectKind::kStruct;
  for (std::uint32_t index = 0; has_names && !found && index < count; ++index) {
    const std::string field = reader.field_name(object, index);
    if (field == name || field == "$" + std::string(name)) found = index;
  }
  if (!found || *found >= count) throw ValueFault{fmt::format("the object has no field {}", name)};
  return to_datum(heap.get(object, *found));
}

Datum dereference(const DatumReader& reader, const Datum& operand) {
  if (std::optional<Datum> target = target_of(reader, operand)) return std::move(*target);
  const auto address = static_cast<std::uint64_t>(reader.integer(operand));
  Datum word = reader.at(wasm_type(reader.memory().limits.address_type()), 0);
  word.address = word.pieces.front().home.first_byte =
      reader.type_of(operand).size <= 4 ? address & UINT32_MAX : address;
  return word;
}

}  // namespace

Datum make_bool(bool value) {
  static const Type& type = *builtin_type("bool");
  return make_integer(type, value);
}

bool is_true(const DatumReader& reader, const Datum& datum) {
  if (datum.wasm_value) return (datum.wasm_value->bits | datum.wasm_value->high) != 0;
  if (const std::optional<Contents> contents = contents_of(reader, datum)) {
    if (contents->kind == Contents::Kind::kPointer) return reader.integer(contents->held) != 0;
    if (contents->kind >= Contents::Kind::kValue) return contents->kind == Contents::Kind::kValue;
  }
  return reader.real(decayed(reader, datum)) != 0;
}

Datum convert(const DatumReader& reader, const Datum& datum, const Type& type) {
  const Type& plain = reader.types().resolve(type);
  if (plain.is_aggregate() && datum.address) return reader.at(type, *datum.address);
  Datum result;
  if (plain.kind == Kind::kFloat) {
    result = make_float(plain, reader.real(datum));
    if (result.type != &plain) return result;
  } else if (plain.kind == Kind::kBool) {
    result = make_integer(plain, is_true(reader, datum));
  } else if (plain.kind != Kind::kInteger && plain.kind != Kind::kEnum &&
             plain.kind != Kind::kPointer) {
    throw ValueFault{fmt::format("{} cannot become {}", datum.type->full_name(), type.full_name())};
  } else if (reader.type_of(datum).kind == Kind::kFloat) {
    const long double real = reader.real(datum);
    if (!(std::fabs(real) < 0x1p127L)) throw ValueFault{"the number does not fit an integer"};
    result = make_integer(plain, static_cast<__int128>(real));
  } else {
    result = make_integer(plain, reader.integer(decayed(reader, datum)));
  }
  result.type = &type;
  return result;
}

Datum apply_unary(const DatumReader& reader, std::string_view symbol, const Datum& operand) {
  if (symbol == "*") return dereference(reader, operand);
  if (symbol == "!") return make_bool(!is_true(reader, operand));
  if (symbol == "&") {
    if (operand.address) {
      return make_integer(reader.types().pointer_to(*operand.type), *operand.address);
    }
    reader.bytes(operand);
    throw ValueFault{"the value is not in memory, so it has no address"};
  }
  const Type& type = common_type(reader.type_of(operand), reader.type_of(operand));
  if (symbol == "+") return convert(reader, operand, type);
  if (symbol == "~") return make_integer(type, ~reader.integer(operand));
  if (type.kind == Kind::kFloat) return make_float(type, -reader.real(operand));
  return on_integers(symbol, type, 0, reader.integer(operand));
}

Datum apply_binary(const DatumReader& reader, std::string_view symbol, const Datum& left_operand,
                   const Datum& right_operand) {
  if (symbol == "@") {
    const __int128 count = reader.integer(right_operand);
    if (!left_operand.address || count < 1 || count > UINT32_MAX) {
      throw ValueFault{"@ takes a value in memory and a count"};
    }
    return reader.at(reader.types().array_of(*left_operand.type, count), *left_operand.address);
  }
  if (is_literal_text(left_operand) || is_literal_text(right_operand)) {
    const auto truth =
        compared(symbol, text_of(reader, left_operand) <=> text_of(reader, right_operand));
    if (!truth) throw ValueFault{"strings can only be compared"};
    return make_bool(*truth);
  }
  const Datum left = decayed(reader, left_operand);
  const Datum right = decayed(reader, right_operand);
  const Type& left_type = reader.type_of(left);
  const Type& right_type = reader.type_of(right);
  if (left_type.kind == Kind::kPointer && (symbol == "+" || symbol == "-")) {
    return on_pointer(reader, symbol, left, right);
  }
  if (right_type.kind == Kind::kPointer && symbol == "+") {
    return on_pointer(reader, symbol, right, left);
  }
  const bool is_shift = symbol == "<<" || symbol == ">>";
  const Type& type = common_type(left_type, is_shift ? left_type : right_type);
  if (type.kind == Kind::kFloat) {
    return on_reals(symbol, type, reader.real(convert(reader, left, type)),
                    reader.real(convert(reader, right, type)));
  }
  const auto in_common = [&](const Datum& datum) {
    return reader.integer(make_integer(type, reader.integer(datum)));
  };
  return on_integers(symbol, type, in_common(left),
                     is_shift ? reader.integer(right) : in_common(right));
}

Datum select_member(const DatumReader& reader, Datum owner, std::string_view name) {
  if (is_wasm_type(*owner.type))
    return field_of_object(reader, owner.wasm_value.value_or(interp::Value{wasm::kI32}), name);
  for (int count = 0; count < kMostPointers; ++count) {
    if (std::optional<Datum> found = reader.find_member(owner, name)) return std::move(*found);
    std::optional<Datum> target = target_of(reader, owner);
    if (!target) break;
    owner = std::move(*target);
  }
  throw ValueFault{fmt::format("{} has no member {}",
                               reader.variant(owner).value_or(owner).type->full_name(), name)};
}

Datum select_element(const DatumReader& reader, const Datum& owner, __int128 index) {
  if (is_wasm_type(*owner.type)) return select_member(reader, owner, fmt::to_string(index));
  const Datum sequence = sequence_in(reader, owner);
  const Type& type = reader.type_of(sequence);
  if (type.kind == Kind::kPointer) {
    const Datum distance = make_integer(wasm_type(wasm::kI64), index);
    return reader.pointee(on_pointer(reader, "+", sequence, distance));
  }
  if (type.kind != Kind::kArray) throw ValueFault{owner.type->full_name() + " has no elements"};
  // What lies past the end of a C array is often just what the user wants to see.
  const bool is_checked = sequence.type != owner.type || type.is_rust || !sequence.address;
  if (is_checked && (index < 0 || index >= type.count.value_or(0))) {
    throw ValueFault{fmt::format("there is no element {} among {}", index, type.count.value_or(0))};
  }
  return reader.element(sequence, static_cast<std::int64_t>(index));
}

std::uint64_t length_of(const DatumReader& reader, const Datum& datum) {
  Datum sequence = sequence_in(reader, datum);
  if (reader.type_of(sequence).kind == Kind::kPointer) {
    sequence = sequence_in(reader, reader.pointee(sequence));
  }
  const std::optional<std::uint64_t> count = reader.type_of(sequence).count;
  if (!count) throw ValueFault{datum.type->full_name() + " has no length that is known"};
  return *count;
}

}  // namespace borescope::replay
