#include "core/interp/value_text.h"

#include <fmt/format.h>

#include <charconv>

#include "core/interp/numerics.h"

namespace borescope::interp {
namespace {

using wasm::ValueKind;

template <typename Float>
constexpr BitsOf<Float> kPayloadMask =
    (BitsOf<Float>{1} << (std::numeric_limits<Float>::digits - 1)) - 1;

template <typename Float>
std::string float_text(u64 bits) {
  const auto value = std::bit_cast<Float>(static_cast<BitsOf<Float>>(bits));
  const u64 payload = bits & kPayloadMask<Float>;
  const bool has_own_payload = std::isnan(value) && payload != kPayloadMask<Float> / 2 + 1;
  return has_own_payload ? fmt::format("{}:{:#x}", value, payload) : fmt::format("{}", value);
}

std::string reference_text(const Store& store, Reference reference) {
  switch (reference.kind()) {
    case Reference::Kind::kNull:
      return "null";
    case Reference::Kind::kI31:
      return fmt::format("i31 {}", reference.signed_i31());
    case Reference::Kind::kHost:
      return fmt::format("host {}", reference.payload());
    case Reference::Kind::kFunction: {
      const Function* function = store.functions().find(reference.payload());
      if (function != nullptr && !function->is_host())
        return fmt::format("func {}", function->index);
      return fmt::format("host func {}", reference.payload());
    }
    case Reference::Kind::kObject:
      break;
  }
  if (!store.heap().is_live(reference)) return "collected object";
  static constexpr std::string_view kKinds[] = {"", "struct", "array", "exception"};
  const ObjectHeader& header = store.heap().header(reference);
  return fmt::format("{} {}", kKinds[static_cast<int>(header.kind)], header.serial);
}

bool remove_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// True if it was a minus.
bool remove_sign(std::string_view& text) {
  return !remove_prefix(text, "+") && remove_prefix(text, "-");
}

bool remove_hex_prefix(std::string_view& text) {
  return remove_prefix(text, "0x") || remove_prefix(text, "0X");
}

template <typename T, typename Format>
std::optional<T> parse_whole(std::string_view text, Format format) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, format);
  if (error != std::errc() || end != text.end() || text.starts_with('-')) return std::nullopt;
  return value;
}

std::optional<u64> parse_integer(std::string_view text, int bits) {
  const bool is_negative = remove_sign(text);
  const int base = remove_hex_prefix(text) ? 16 : 10;
  const std::optional<u64> magnitude = parse_whole<u64>(text, base);
  const u64 mask = UINT64_MAX >> (64 - bits);
  if (!magnitude || *magnitude > (is_negative ? mask / 2 + 1 : mask)) return std::nullopt;
  return (is_negative ? 0 - *magnitude : *magnitude) & mask;
}

template <typename Float>
std::optional<u64> parse_float(std::string_view text) {
  const u64 sign = remove_sign(text) ? u64{1} << (8 * sizeof(Float) - 1) : 0;
  if (remove_prefix(text, "nan:0x")) {
    const std::optional<u64> payload = parse_whole<u64>(text, 16);
    if (!payload || *payload == 0 || *payload > kPayloadMask<Float>) return std::nullopt;
    return sign | std::bit_cast<BitsOf<Float>>(std::numeric_limits<Float>::infinity()) | *payload;
  }
  const auto format = remove_hex_prefix(text) ? std::chars_format::hex : std::chars_format::general;
  const std::optional<Float> value = parse_whole<Float>(text, format);
  if (!value) return std::nullopt;
  return sign | std::bit_cast<BitsOf<Float>>(*value);
}

std::optional<Slot> parse_vector(std::string_view text) {
  constexpr std::size_t kHalfDigits = 16;
  remove_hex_prefix(text);
  const std::size_t split = text.size() - std::min(text.size(), kHalfDigits);
  const auto high = split == 0 ? 0 : parse_whole<u64>(text.substr(0, split), 16);
  const auto low = parse_whole<u64>(text.substr(split), 16);
  if (!high || !low) return std::nullopt;
  return Slot{*low, *high};
}

std::optional<u64> parse_reference(wasm::ValueType type, std::string_view text) {
  if (text == "null") return type.is_nullable() ? std::optional<u64>(0) : std::nullopt;
  switch (type.heap()) {
    case wasm::HeapKind::kExtern:
    case wasm::HeapKind::kAny:
      return parse_integer(text, 61).transform([](u64 id) { return Reference::host(id).bits(); });
    case wasm::HeapKind::kEq:
    case wasm::HeapKind::kI31:
      return parse_integer(text, 31).transform(
          [](u64 bits) { return Reference::i31(bits).bits(); });
    default:
      return std::nullopt;
  }
}

std::optional<u64> parse_bits(wasm::ValueType type, std::string_view text) {
  switch (type.kind()) {
    case ValueKind::kI32:
      return parse_integer(text, 32);
    case ValueKind::kI64:
      return parse_integer(text, 64);
    case ValueKind::kF32:
      return parse_float<f32>(text);
    case ValueKind::kF64:
      return parse_float<f64>(text);
    default:
      return parse_reference(type, text);
  }
}

}  // namespace

std::string to_text(const Store& store, const Value& value) {
  switch (value.type.kind()) {
    case ValueKind::kI64:
      return fmt::to_string(static_cast<i64>(value.bits));
    case ValueKind::kF32:
      return float_text<f32>(value.bits);
    case ValueKind::kF64:
      return float_text<f64>(value.bits);
    case ValueKind::kV128:
      return fmt::format("0x{:016x}{:016x}", value.high, value.bits);
    case ValueKind::kRef:
      return reference_text(store, value.reference());
    default:
      return fmt::to_string(static_cast<i32>(value.bits));
  }
}

void append_json(std::string& json, const Store& store, const Value& value) {
  const auto out = std::back_inserter(json);
  fmt::format_to(out, R"({{"type":"{}","value":)", to_string(value.type));
  if (value.type.is_reference() && value.reference().is_null()) {
    json += "null";
  } else {
    fmt::format_to(out, R"("{}")", to_text(store, value));
  }
  if (value.type == wasm::kF32) fmt::format_to(out, R"(,"bits":"0x{:08x}")", value.bits);
  if (value.type == wasm::kF64) fmt::format_to(out, R"(,"bits":"0x{:016x}")", value.bits);
  json += '}';
}

void append_json(std::string& json, const Store& store, std::span<const Value> values) {
  json += '[';
  for (const Value& value : values) {
    if (&value != values.data()) json += ',';
    append_json(json, store, value);
  }
  json += ']';
}

Result<Value> parse_value(wasm::ValueType type, std::string_view text) {
  if (type == wasm::kV128) {
    if (const std::optional<Slot> vector = parse_vector(text)) return Value::of(type, *vector);
  } else if (const std::optional<u64> bits = parse_bits(type, text)) {
    return Value{type, *bits};
  }
  return failure(fmt::format("'{}' is not a value of type {}", text, to_string(type)));
}

}  // namespace borescope::interp
