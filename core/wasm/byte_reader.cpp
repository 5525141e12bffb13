#include "core/wasm/byte_reader.h"

#include <fmt/format.h>

#include "core/wasm/utf8.h"

namespace borescope::wasm {
namespace {

bool is_abstract_heap(std::uint8_t code) {
  return code >= static_cast<std::uint8_t>(HeapKind::kExn) &&
         code <= static_cast<std::uint8_t>(HeapKind::kNoExn);
}

}  // namespace

void ByteReader::fail(Fault fault, std::uint32_t offset, std::string message) {
  if (!error_) error_ = ModuleError{fault, offset, std::move(message)};
  next_ = end_;
}

void ByteReader::fail(const ModuleError& error) {
  if (!error_) error_ = error;
  next_ = end_;
}

std::uint8_t ByteReader::fail_at_end(const char* what) {
  if (ok()) fail(Fault::kMalformed, offset(), fmt::format("expected {}, found the end", what));
  return 0;
}

std::uint8_t ByteReader::flags(std::uint8_t highest, const char* what) {
  const std::uint8_t value = byte(what);
  if (value <= highest) return value;
  fail(Fault::kMalformed, offset() - 1, fmt::format("expected {}, found {:#04x}", what, value));
  return 0;
}

std::uint64_t ByteReader::leb128(int bits, bool is_signed, const char* what) {
  const std::uint32_t start = offset();
  std::uint64_t value = 0;
  for (int shift = 0; shift < bits; shift += 7) {
    if (at_end()) return fail_at_end(what);
    const std::uint8_t next = *next_++;
    value |= static_cast<std::uint64_t>(next & 0x7f) << shift;
    if ((next & 0x80) != 0) continue;

    const bool is_negative = is_signed && (next & 0x40) != 0;
    if (shift + 7 > bits) {
      // The bits that do not fit must repeat the sign.
      const int value_bits = bits - shift - (is_signed ? 1 : 0);
      if (next >> value_bits != (is_negative ? 0x7f >> value_bits : 0)) {
        fail(Fault::kMalformed, start,
             fmt::format("expected {}, found an integer too large for {} bits", what, bits));
        return 0;
      }
    }
    if (is_negative && shift + 7 < 64) value |= ~std::uint64_t{0} << (shift + 7);
    return value;
  }
  fail(Fault::kMalformed, start,
       fmt::format("expected {}, found an integer longer than {} bytes", what, (bits + 6) / 7));
  return 0;
}

std::uint64_t ByteReader::fixed(std::uint32_t size, const char* what) {
  std::uint64_t value = 0;
  int shift = 0;
  for (const char next : bytes(size, what)) {
    value |= std::uint64_t{static_cast<std::uint8_t>(next)} << shift;
    shift += 8;
  }
  return value;
}

ByteRange ByteReader::range(std::uint32_t size, const char* what) {
  const std::uint32_t start = offset();
  if (size > remaining()) {
    fail(Fault::kMalformed, start,
         fmt::format("expected {} of {} bytes, found only {}", what, size, remaining()));
    return {start, start};
  }
  next_ += size;
  return {start, start + size};
}

std::string_view ByteReader::bytes(std::uint32_t size, const char* what) {
  const ByteRange found = range(size, what);
  return {reinterpret_cast<const char*>(base_ + found.begin), found.size()};
}

std::string_view ByteReader::name(const char* what) {
  const std::string_view text = bytes(u32(what), what);
  const std::size_t sound = utf8_prefix_length(text);
  if (sound == text.size()) return text;
  fail(Fault::kMalformed, offset() - static_cast<std::uint32_t>(text.size() - sound),
       fmt::format("expected UTF-8 in {}, found the byte {:#04x}", what,
                   static_cast<std::uint8_t>(text[sound])));
  return {};
}

std::uint32_t ByteReader::count(const char* items, std::uint32_t limit) {
  const std::uint32_t start = offset();
  if (at_end()) return fail_at_end(fmt::format("a count of {}", items).c_str());
  const std::uint32_t value = u32("a count");
  if (value > remaining()) {
    fail(Fault::kMalformed, start,
         fmt::format("expected {} {}, found only {} bytes", value, items, remaining()));
  } else if (value > limit) {
    fail(Fault::kOverLimit, start,
         fmt::format("expected at most {} {}, found {}", limit, items, value));
  }
  return ok() ? value : 0;
}

ValueType ByteReader::value_type(std::uint32_t type_count) {
  const std::uint32_t start = offset();
  const std::uint8_t code = byte("a value type");
  switch (code) {
    case 0x7f:
      return kI32;
    case 0x7e:
      return kI64;
    case 0x7d:
      return kF32;
    case 0x7c:
      return kF64;
    case 0x7b:
      return kV128;
    case 0x64:
      return heap_type(type_count, false);
    case 0x63:
      return heap_type(type_count, true);
    default:
      if (is_abstract_heap(code)) return ValueType::reference(static_cast<HeapKind>(code), true);
      fail(Fault::kMalformed, start, fmt::format("expected a value type, found {:#04x}", code));
      return kI32;
  }
}

ValueType ByteReader::storage_type(std::uint32_t type_count) {
  if (peek() != 0x78 && peek() != 0x77) return value_type(type_count);
  return byte("a field's type") == 0x78 ? kI8 : kI16;
}

ValueType ByteReader::reference_type(std::uint32_t type_count) {
  const std::uint32_t start = offset();
  const ValueType type = value_type(type_count);
  if (type.is_reference()) return type;
  fail(Fault::kMalformed, start, "expected a reference type, found " + to_string(type));
  return kFuncRef;
}

ValueType ByteReader::heap_type(std::uint32_t type_count, bool nullable) {
  const std::uint32_t start = offset();
  const std::uint8_t code = peek();
  if (is_abstract_heap(code)) {
    ++next_;
    return ValueType::reference(static_cast<HeapKind>(code), nullable);
  }
  const std::int64_t index = signed_integer(33, "a heap type");
  if (index < 0) {
    fail(Fault::kMalformed, start, fmt::format("expected a heap type, found {:#04x}", code));
  } else if (index >= type_count) {
    fail(Fault::kInvalid, start,
         fmt::format("expected a type index below {}, found {}", type_count, index));
  }
  return ok() ? ValueType::defined(static_cast<std::uint32_t>(index), nullable) : kFuncRef;
}

}  // namespace borescope::wasm
