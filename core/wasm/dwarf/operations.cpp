// Decodes location expressions.

#include <algorithm>

#include "core/wasm/dwarf/cursor.h"
#include "core/wasm/dwarf/reader.h"

namespace borescope::dwarf {
namespace {

using enum Operation::Code;

constexpr std::pair<std::uint8_t, Operation> kWithoutOperands[] = {
    {DW_OP_dup, {kPick, 0}},
    {DW_OP_over, {kPick, 1}},
    {DW_OP_drop, {kDrop}},
    {DW_OP_swap, {kSwap}},
    {DW_OP_rot, {kRotate}},
    {DW_OP_plus, {kAdd}},
    {DW_OP_minus, {kSubtract}},
    {DW_OP_mul, {kMultiply}},
    {DW_OP_div, {kDivide}},
    {DW_OP_mod, {kModulo}},
    {DW_OP_and, {kAnd}},
    {DW_OP_or, {kOr}},
    {DW_OP_xor, {kXor}},
    {DW_OP_shl, {kShiftLeft}},
    {DW_OP_shr, {kShiftRight}},
    {DW_OP_eq, {kEqual}},
    {DW_OP_ne, {kNotEqual}},
    {DW_OP_shra, {kShiftRightSigned}},
    {DW_OP_lt, {kLess}},
    {DW_OP_le, {kLessOrEqual}},
    {DW_OP_gt, {kGreater}},
    {DW_OP_neg, {kNegate}},
    {DW_OP_ge, {kGreaterOrEqual}},
    {DW_OP_not, {kNot}},
    {DW_OP_stack_value, {kIsValue}}};

// DW_OP_WASM_location, of "DWARF for WebAssembly" in the tool conventions.
Operation read_wasm_location(wasm::ByteReader& cursor) {
  switch (cursor.byte("a kind")) {
    case 0:
      return {kLocal, cursor.u32("an index")};
    case 1:
      return {kGlobal, cursor.u32("an index")};
    case 2:
      return {kOperand, cursor.u32("an index")};
    case 3:
      return {kGlobal, cursor.fixed(4, "an index")};
    default:
      cursor.fail({});
      return {};
  }
}

Operation read_fixed_constant(wasm::ByteReader& cursor, std::uint8_t code) {
  const unsigned size = 1U << (code - DW_OP_const1u) / 2;
  const std::uint64_t bits = cursor.fixed(size, "a constant");
  if ((code - DW_OP_const1u) % 2 == 0) return {kConstant, bits};
  const unsigned unused = 64 - 8 * size;
  return {kConstant,
          static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << unused) >> unused)};
}

// A linker gives a variable that it has dropped the address -1 or -2.
Operation to_address(const Unit& unit, std::optional<std::uint64_t> address) {
  const std::uint64_t last = UINT64_MAX >> (64 - 8 * unit.address_size);
  return address && *address < last - 1 ? Operation{kConstant, *address} : Operation{};
}

Operation to_conversion(const Entry& type) {
  const std::uint64_t encoding = type.number(DW_AT_encoding).value_or(0);
  if (encoding != DW_ATE_signed && encoding != DW_ATE_unsigned) return {};
  // LLVM rounds the size up to bytes, and gives the true width only in a name: DW_ATE_signed_1.
  const std::uint64_t bits =
      type.name().ends_with("signed_1") ? 1 : 8 * type.number(DW_AT_byte_size).value_or(0);
  if (bits == 0 || bits > 64) return {};
  return {encoding == DW_ATE_signed ? kToSigned : kToUnsigned, bits};
}

}  // namespace

std::optional<Location> Reader::decode(const Unit& unit, std::string_view expression) {
  wasm::ByteReader cursor = cursor_at(expression);
  const auto number = [&] { return cursor.u64("an operand"); };
  const auto signed_number = [&] {
    return static_cast<std::uint64_t>(cursor.signed_integer(64, "an operand"));
  };
  Location location;
  while (!cursor.at_end()) {
    const std::uint8_t code = cursor.byte("an operation");
    const auto* plain =
        std::ranges::find(kWithoutOperands, code, &std::pair<std::uint8_t, Operation>::first);
    if (plain != std::end(kWithoutOperands)) {
      location.push_back(plain->second);
    } else if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
      location.push_back({kConstant, std::uint64_t{code} - DW_OP_lit0});
    } else if (code >= DW_OP_const1u && code <= DW_OP_const8s) {
      location.push_back(read_fixed_constant(cursor, code));
    } else if (code == DW_OP_constu || code == DW_OP_consts) {
      location.push_back({kConstant, code == DW_OP_constu ? number() : signed_number()});
    } else if (code == DW_OP_addr) {
      location.push_back(to_address(unit, cursor.fixed(unit.address_size, "an address")));
    } else if (code == DW_OP_addrx || code == DW_OP_constx) {
      location.push_back(to_address(unit, address_at(unit, number())));
    } else if (code == DW_OP_WASM_location) {
      location.push_back(read_wasm_location(cursor));
    } else if (code == DW_OP_fbreg) {
      location.insert(location.end(), {{kFrameBase}, {kConstant, signed_number()}, {kAdd}});
    } else if (code == DW_OP_plus_uconst) {
      location.insert(location.end(), {{kConstant, number()}, {kAdd}});
    } else if (code == DW_OP_deref || code == DW_OP_deref_size) {
      location.push_back(
          {kLoad, code == DW_OP_deref ? unit.address_size : std::uint64_t{cursor.byte("a size")}});
    } else if (code == DW_OP_pick) {
      location.push_back({kPick, cursor.byte("an index")});
    } else if (code == DW_OP_convert) {
      const std::uint64_t type = number();
      if (type != 0) location.push_back(to_conversion(entry_at(unit.bytes.begin + type)));
    } else if (code == DW_OP_implicit_value) {
      location.push_back({kBytes, 0, cursor.bytes(cursor.u32("a size"), "a value")});
    } else if (code == DW_OP_piece) {
      location.push_back({kPiece, cursor.u32("a size")});
    } else if (code == DW_OP_entry_value || code == DW_OP_GNU_entry_value) {
      cursor.bytes(cursor.u32("a size"), "an expression");
      location.emplace_back();
    } else if (code != DW_OP_nop) {
      // Its operands may be of any length, so nothing after it can be read either.
      return Location{{kUnknown}};
    }
  }
  if (cursor.ok()) return location;
  warn(&unit, "a location cannot be read");
  return std::nullopt;
}

}  // namespace borescope::dwarf
