#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/interp/value.h"
#include "core/wasm/dwarf/model.h"

namespace borescope::replay {

// Where the running Wasm keeps some bytes.
struct Home {
  enum class Kind : std::uint8_t { kNone, kMemory, kGlobal, kLocal, kStack };

  Kind kind = Kind::kNone;
  // The address in the store of a memory or a global, a local's index, or a height on the stack.
  std::uint32_t index = 0;
  std::uint64_t first_byte = 0;
  std::uint64_t size = 0;
};

constexpr std::string_view kOptimizedOut = "optimized out";

// A value with its type in the source language. One in memory is read only when it is used, so it
// is good for as long as the run stays at its step.
struct Datum {
  struct Piece {
    std::uint64_t offset = 0;
    Home home;  // Its size is the piece's.
    bool is_known = true;
  };

  // Of all of it. None for one that is computed, or scattered.
  Home home() const { return pieces.size() == 1 ? pieces.front().home : Home(); }

  const dwarf::Type* type = nullptr;
  std::optional<std::uint64_t> address;
  std::string bytes;  // Without an address.
  std::vector<Piece> pieces;
  std::string_view absence;                 // Why nothing of it is known, if so.
  std::optional<interp::Value> wasm_value;  // Of a reference or a v128.
};

// A type that needs no DWARF, by its name in C or Rust. Null if there is none.
const dwarf::Type* builtin_type(std::string_view name, std::uint32_t pointer_size = 4);
// The types of plain Wasm values. Numbers that the user types have them too.
const dwarf::Type& wasm_type(wasm::ValueType type, bool is_signed = true);
bool is_wasm_type(const dwarf::Type& type);

Datum to_datum(const interp::Value& value, Home home = {});
// Of one whose type is_wasm_type(), and which is not in memory.
interp::Value to_wasm_value(const Datum& datum);
// `type` is resolved.
Datum make_integer(const dwarf::Type& type, __int128 number);
Datum make_float(const dwarf::Type& type, long double number);

// The functions of this folder that return no Result throw this when a value cannot be had.
struct ValueFault {
  std::string message;
};

template <typename Work>
auto catching_faults(Work work) -> Result<decltype(work())> {
  try {
    return work();
  } catch (ValueFault& fault) {
    return failure(std::move(fault.message));
  }
}

}  // namespace borescope::replay
