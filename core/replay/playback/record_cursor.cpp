#include "core/replay/playback/record_cursor.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "core/interp/value_text.h"

namespace borescope::replay {
namespace {

using interp::Reference;
using interp::Value;
using recording::Code;
using recording::Item;
using wasm::ValueType;

Code code_of_number(ValueType type) {
  if (type == wasm::kV128) reject("a v128 crosses to JavaScript");
  if (type == wasm::kI32) return Code::kNumber;
  return type == wasm::kF32 ? Code::kBits32 : Code::kBits64;
}

bool is_nan(ValueType type, std::uint64_t bits) {
  if (type == wasm::kF32) return std::isnan(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  return type == wasm::kF64 && std::isnan(std::bit_cast<double>(bits));
}

}  // namespace

void diverge(std::string message) {
  throw PlaybackFault{PlaybackFault::Kind::kDiverged, std::move(message)};
}

void reject(std::string message) {
  throw PlaybackFault{PlaybackFault::Kind::kDamaged, std::move(message)};
}

const Item& RecordCursor::next() {
  if (items_.empty()) reject("a record is too short");
  return std::exchange(items_, items_.subspan(1)).front();
}

const Item& RecordCursor::next(Code code) {
  const Item& item = next();
  if (item.code != code) reject("a record holds a value of the wrong kind");
  return item;
}

bool RecordCursor::take(Code code) {
  if (items_.empty() || items_.front().code != code) return false;
  next();
  return true;
}

std::uint64_t RecordCursor::number() {
  return next(Code::kNumber).number;
}

std::uint64_t RecordCursor::bits64() {
  return next(Code::kBits64).number;
}

std::string_view RecordCursor::bytes() {
  return next(Code::kBytes).bytes;
}

const interp::Instance& RecordCursor::instance(std::uint64_t number) const {
  if (number >= store_.instances().size()) reject("an instance is used before it is made");
  return store_.instances()[number];
}

// For the codes that name something without making it.
Reference RecordCursor::resolve(const Item& item) const {
  if (item.code == Code::kNull) return {};
  if (item.code == Code::kI31) return Reference::i31(item.number);
  if (item.code == Code::kKnown && item.number < store_.kept_count()) {
    return store_.kept(item.number);
  }
  if (item.code == Code::kFunction && item.index < instance(item.number).functions.size()) {
    return instance(item.number).functions[item.index]->reference();
  }
  reject("a reference is to nothing");
}

Reference RecordCursor::reference() {
  const Item& item = next();
  if (item.code != Code::kPrimitive && item.code != Code::kNew) return resolve(item);
  const Reference made = anonymous();
  if (item.code == Code::kNew) store_.keep(made);
  return made;
}

// The store's own test takes it for granted that the reference is of the type's hierarchy.
bool RecordCursor::has_type(Reference reference, ValueType type) const {
  if (reference.is_null()) return type.is_nullable();
  const bool is_function = reference.kind() == Reference::Kind::kFunction;
  const bool is_exception = reference.kind() == Reference::Kind::kObject &&
                            store_.heap().header(reference).kind == interp::ObjectKind::kException;
  const wasm::HeapKind top = store_.types().top(type);
  return is_function == (top == wasm::HeapKind::kFunc) &&
         is_exception == (top == wasm::HeapKind::kExn) && store_.has_type(reference, type);
}

std::optional<Value> RecordCursor::try_value(ValueType type) {
  if (type.is_reference()) {
    const Reference given = reference();
    return has_type(given, type) ? std::optional(Value::of(type, given)) : std::nullopt;
  }
  const std::uint64_t bits = next(code_of_number(type)).number;
  return Value{type, type == wasm::kI32 ? static_cast<std::uint32_t>(bits) : bits};
}

Value RecordCursor::value(ValueType type) {
  const std::optional<Value> given = try_value(type);
  if (!given) diverge("the host gave a reference that has another type in the replay");
  return *given;
}

std::vector<Value> RecordCursor::values(std::span<const ValueType> types) {
  std::vector<Value> given;
  given.reserve(types.size());
  for (const ValueType type : types) given.push_back(value(type));
  return given;
}

bool RecordCursor::matches(const Item& item, const Value& value) {
  if (!value.type.is_reference()) {
    if (item.code != code_of_number(value.type)) reject("a record holds a value of the wrong kind");
    // JavaScript has one NaN, and V8 may change its bits on the way out.
    return item.number == value.bits ||
           (is_nan(value.type, item.number) && is_nan(value.type, value.bits));
  }
  const Reference reference = value.reference();
  if (item.code == Code::kPrimitive) return reference.kind() == Reference::Kind::kHost;
  if (item.code != Code::kNew) return resolve(item) == reference;
  store_.keep(reference);
  return !reference.is_null() && reference.kind() != Reference::Kind::kI31;
}

std::string RecordCursor::describe(const Item& item, ValueType type) const {
  if (!type.is_reference()) return to_text(store_, Value{type, item.number});
  if (item.code == Code::kPrimitive) return "a primitive of JavaScript";
  return item.code == Code::kNew ? "an object" : to_text(store_, Value::of(type, resolve(item)));
}

void RecordCursor::expect(const Value& value, std::string_view what, std::size_t position) {
  const Item& item = next();
  if (matches(item, value)) return;
  diverge(fmt::format("{} {} is {}, and the recording has {}", what, position,
                      to_text(store_, value), describe(item, value.type)));
}

void RecordCursor::expect(std::span<const Value> values, std::string_view what) {
  for (std::size_t index = 0; index < values.size(); ++index) expect(values[index], what, index);
}

}  // namespace borescope::replay
