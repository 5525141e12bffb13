#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/wasm/module.h"
#include "core/wasm/module_error.h"

namespace borescope::wasm {

// Reads the primitives of the binary format from a range of a module. The first failure is kept;
// after it the reader is at its end and every read gives zero, so callers check only before they
// use a value as an index. `what` names the value in an error, such as "a type index".
class ByteReader {
 public:
  ByteReader(std::string_view module_bytes, ByteRange range)
      : base_(reinterpret_cast<const std::uint8_t*>(module_bytes.data())),
        next_(base_ + range.begin),
        end_(base_ + range.end) {}

  bool ok() const { return !error_; }
  const std::optional<ModuleError>& error() const { return error_; }
  void fail(Fault fault, std::uint32_t offset, std::string message);
  void fail(const ModuleError& error);

  std::uint32_t offset() const { return static_cast<std::uint32_t>(next_ - base_); }
  std::uint32_t remaining() const { return static_cast<std::uint32_t>(end_ - next_); }
  bool at_end() const { return next_ == end_; }
  // The next byte, or 0 at the end.
  std::uint8_t peek() const { return at_end() ? 0 : *next_; }
  // Moves within the range. Only while ok().
  void seek(std::uint32_t offset) { next_ = base_ + offset; }

  std::uint8_t byte(const char* what) { return at_end() ? fail_at_end(what) : *next_++; }
  // A byte that is at most `highest`.
  std::uint8_t flags(std::uint8_t highest, const char* what);
  std::uint32_t u32(const char* what) {
    if (!at_end() && *next_ < 0x80) return *next_++;
    if (remaining() >= 2 && next_[1] < 0x80) {
      next_ += 2;
      return (next_[-2] & 0x7fU) | next_[-1] << 7;
    }
    return static_cast<std::uint32_t>(leb128(32, false, what));
  }
  std::uint64_t u64(const char* what) { return leb128(64, false, what); }
  std::int64_t signed_integer(int bits, const char* what) {
    return static_cast<std::int64_t>(leb128(bits, true, what));
  }
  // A little-endian number of `size` bytes, at most 8.
  std::uint64_t fixed(std::uint32_t size, const char* what);
  ByteRange range(std::uint32_t size, const char* what);
  std::string_view bytes(std::uint32_t size, const char* what);
  // A length and that many bytes of UTF-8.
  std::string_view name(const char* what);
  // The length of a vector of `items`, refused if it is over `limit` or over the bytes that remain.
  std::uint32_t count(const char* items, std::uint32_t limit);

  // Type indices must be below `type_count`.
  ValueType value_type(std::uint32_t type_count);
  ValueType storage_type(std::uint32_t type_count);
  ValueType reference_type(std::uint32_t type_count);
  ValueType heap_type(std::uint32_t type_count, bool nullable);

 private:
  std::uint8_t fail_at_end(const char* what);
  std::uint64_t leb128(int bits, bool is_signed, const char* what);

  const std::uint8_t* base_;
  const std::uint8_t* next_;
  const std::uint8_t* end_;
  std::optional<ModuleError> error_;
};

}  // namespace borescope::wasm
