#include "core/debug/values/locator.h"

#include <algorithm>

namespace borescope::replay {
namespace {

using dwarf::Operation;
using enum Operation::Code;

constexpr std::string_view kBeforeFrame = "not set up yet";
// Of a value that is not in memory.
constexpr std::uint64_t kMostBytes = 1 << 16;

std::uint64_t converted(std::uint64_t number, std::uint64_t width, bool is_signed) {
  const std::uint64_t unused = 64 - width;
  number <<= unused;
  return is_signed ? static_cast<std::int64_t>(number) >> unused : number >> unused;
}

// `width` is that of the widest input, since an i32 has its sign at bit 31.
std::optional<std::uint64_t> combine(Operation::Code code, std::uint64_t left, std::uint64_t right,
                                     std::uint64_t width) {
  const auto first = static_cast<std::int64_t>(converted(left, width, true));
  const auto second = static_cast<std::int64_t>(converted(right, width, true));
  switch (code) {
    case kAdd:
      return left + right;
    case kSubtract:
      return left - right;
    case kMultiply:
      return left * right;
    case kDivide:
      if (second == 0) return std::nullopt;
      return static_cast<std::uint64_t>(__int128{first} / second);
    case kModulo:
      // LLVM writes it for a signed remainder, and DWARF defines it as unsigned.
      if (first < 0 || second <= 0) return std::nullopt;
      return first % second;
    case kAnd:
      return left & right;
    case kOr:
      return left | right;
    case kXor:
      return left ^ right;
    case kShiftLeft:
      return right < 64 ? left << right : 0;
    case kShiftRight:
      return right < 64 ? converted(left, width, false) >> right : 0;
    case kShiftRightSigned:
      return first >> std::min<std::uint64_t>(right, 63);
    case kEqual:
    case kNotEqual:
      return (first == second) == (code == kEqual);
    default:
      // LLVM writes signed and unsigned comparisons alike.
      if ((first < 0) != (second < 0)) return std::nullopt;
      if (code == kLess || code == kGreaterOrEqual) return (first < second) == (code == kLess);
      return (first > second) == (code == kGreater);
  }
}

// For the operations that need nothing but the stack. False if the result cannot be known.
bool compute(const Operation& operation, std::vector<std::uint64_t>& stack, std::uint64_t& width) {
  const Operation::Code code = operation.code;
  const bool is_binary = code == kSwap || (code >= kAdd && code <= kGreaterOrEqual);
  const std::uint64_t needed = code == kPick     ? operation.operand + 1
                               : code == kRotate ? 3
                                                 : 1 + is_binary;
  if (stack.size() < needed) return false;
  const std::uint64_t top = stack.back();
  if (code == kPick) {
    stack.push_back(stack[stack.size() - needed]);
  } else if (code == kDrop) {
    stack.pop_back();
  } else if (code == kSwap || code == kRotate) {
    std::rotate(stack.end() - static_cast<std::ptrdiff_t>(needed), stack.end() - 1, stack.end());
  } else if (code == kNegate || code == kNot) {
    stack.back() = code == kNot ? ~top : 0 - top;
  } else if (code == kToSigned || code == kToUnsigned) {
    stack.back() = converted(top, operation.operand, code == kToSigned);
    if (operation.operand > width) width = 64;
  } else if (is_binary) {
    stack.pop_back();
    const std::optional<std::uint64_t> result = combine(code, stack.back(), top, width);
    stack.back() = result.value_or(0);
    return result.has_value();
  } else {
    return false;
  }
  return true;
}

std::uint64_t size_of(wasm::ValueType type) {
  return type == wasm::kV128 ? 16 : wasm_type(type).size;
}

}  // namespace

std::optional<interp::Value> Locator::fetch(const Operation& operation, Home& home) const {
  const auto index = static_cast<std::uint32_t>(operation.operand);
  if (operation.code == kGlobal) {
    const interp::Instance* instance = reader_.instance();
    if (instance == nullptr || index >= instance->globals.size()) return std::nullopt;
    home = {Home::Kind::kGlobal, instance->globals[index]->address};
    return instance->global_value(index);
  }
  if (thread_ == nullptr) return std::nullopt;
  home = {operation.code == kLocal ? Home::Kind::kLocal : Home::Kind::kStack, index};
  if (operation.code == kLocal) return thread_->local(frame_, index);
  const std::vector<interp::Value> stack = thread_->stack(frame_);
  return index < stack.size() ? std::optional(stack[index]) : std::nullopt;
}

Locator::Outcome Locator::run(Operations operations, std::optional<std::uint64_t> object,
                              bool is_frame_base) const {
  std::vector<std::uint64_t> stack;
  stack.reserve(operations.size() + 1);
  if (object) stack.push_back(*object);
  std::uint64_t width = 8 * std::uint64_t{reader_.types().pointer_size()};
  for (const Operation& operation : operations) {
    if (operation.code == kConstant) {
      stack.push_back(operation.operand);
    } else if (operation.code >= kLocal && operation.code <= kOperand) {
      Home home;
      const std::optional<interp::Value> value = fetch(operation, home);
      if (!value) return {kOptimizedOut};
      if (operations.size() == 2 && operations.back().code == kIsValue) {
        const interp::Slot slot = value->slot();
        return {.number = value->bits,
                .bytes = std::string(reinterpret_cast<const char*>(&slot), size_of(value->type)),
                .home = home};
      }
      if (size_of(value->type) > 4) width = 64;
      stack.push_back(value->bits);
    } else if (operation.code == kFrameBase) {
      if (thread_ == nullptr || is_frame_base) return {kOptimizedOut};
      const interp::FrameInfo frame = thread_->frame(frame_);
      const ModuleSymbols& module = reader_.symbols().of(*frame.function->instance->module);
      if (frame.offset < module.end_of_prologue(frame.offset)) return {kBeforeFrame};
      const Outcome base = run(function_->frame_base, {}, true);
      if (!base.absence.empty()) return base;
      stack.push_back(base.number);
    } else if (operation.code == kBytes) {
      return {.bytes = std::string(operation.bytes)};
    } else if (operation.code == kLoad && !stack.empty() && operation.operand <= 8) {
      const std::uint64_t address =
          converted(stack.back(), 8 * reader_.types().pointer_size(), false);
      stack.back() = 0;
      reader_.read(address, operation.operand).copy(reinterpret_cast<char*>(&stack.back()), 8);
      if (operation.operand > 4) width = 64;
    } else if (operation.code == kIsValue && !stack.empty()) {
      return {.number = stack.back(),
              .bytes = std::string(reinterpret_cast<const char*>(&stack.back()), 8)};
    } else if (!compute(operation, stack, width)) {
      return {kOptimizedOut};
    }
  }
  return stack.empty() ? Outcome{kOptimizedOut} : Outcome{.number = stack.back()};
}

void Locator::add_piece(Datum& datum, const Outcome& outcome, std::uint64_t size) const {
  const std::uint64_t offset = datum.bytes.size();
  Home home = outcome.home;
  if (outcome.bytes) {
    datum.bytes += std::string_view(*outcome.bytes).substr(0, size);
  } else if (outcome.absence.empty()) {
    home = reader_.at(*datum.type, outcome.number).home();
    datum.bytes += reader_.read(home.first_byte, size);
  }
  home.size = datum.bytes.size() - offset;
  if (home.size != 0) datum.pieces.push_back({offset, home});
  if (home.size < size)
    datum.pieces.push_back({datum.bytes.size(), {.size = size - home.size}, false});
  datum.bytes.resize(offset + size);
}

Datum Locator::locate(const dwarf::Location& location, const dwarf::Type& type,
                      std::optional<std::uint64_t> object) const {
  const std::uint64_t size = reader_.types().size_of(type);
  Datum datum{.type = &type};
  std::string_view absence = kOptimizedOut;
  for (Operations rest = location; !rest.empty();) {
    const auto end = std::ranges::find(rest, kPiece, &Operation::code);
    const Outcome outcome = run({rest.begin(), end}, object, false);
    const bool is_whole = end == rest.end() && rest.size() == location.size();
    if (is_whole && !outcome.bytes && outcome.absence.empty()) {
      return reader_.at(type, outcome.number);
    }
    if (outcome.absence == kBeforeFrame) absence = kBeforeFrame;
    if (size > kMostBytes) return {.type = &type, .absence = absence};
    const std::uint64_t room = size - datum.bytes.size();
    add_piece(datum, outcome, end == rest.end() ? room : std::min(end->operand, room));
    rest = end == rest.end() ? Operations() : Operations(end + 1, rest.end());
  }
  if (size != 0 && std::ranges::none_of(datum.pieces, &Datum::Piece::is_known)) {
    return {.type = &type, .absence = absence};
  }
  add_piece(datum, {kOptimizedOut}, size - datum.bytes.size());
  return datum;
}

}  // namespace borescope::replay
