// The validator's fast path. It passes the commonest instructions in their commonest form, with
// operands of exactly the expected types, and stops before anything else. It never reports an
// error: the typing rules judge whatever it stops at.

#include <algorithm>
#include <array>
#include <bit>

#include "core/wasm/function_validator.h"
#include "core/wasm/module_limits.h"
#include "core/wasm/typing_rules.h"

namespace borescope::wasm {
namespace {

enum class Form : std::uint8_t {
  kOther,
  kUnary,
  kBinary,
  kLoad,
  kStore,
  kInteger,
  kFloat,
  kLocalGet,
  kLocalSet,
  kLocalTee,
  kGlobalGet,
  kGlobalSet,
  kDrop,
  kCall,
  kOpen,
  kIf,
  kEnd,
  kBr,
  kBrIf,
};

struct Shortcut {
  Form form = Form::kOther;
  std::uint8_t size = 0;  // The largest alignment of an access, or the most bytes of a constant.
  Opcode opcode = Opcode::kNop;
  ValueType first;
  ValueType second;
  ValueType result;
};

constexpr Form form_of(Opcode opcode, Immediates immediates, std::string_view signature) {
  constexpr std::array<std::pair<Opcode, Form>, 17> kForms = {{
      {Opcode::kLocalGet, Form::kLocalGet},
      {Opcode::kLocalSet, Form::kLocalSet},
      {Opcode::kLocalTee, Form::kLocalTee},
      {Opcode::kGlobalGet, Form::kGlobalGet},
      {Opcode::kGlobalSet, Form::kGlobalSet},
      {Opcode::kI32Const, Form::kInteger},
      {Opcode::kI64Const, Form::kInteger},
      {Opcode::kF32Const, Form::kFloat},
      {Opcode::kF64Const, Form::kFloat},
      {Opcode::kDrop, Form::kDrop},
      {Opcode::kCall, Form::kCall},
      {Opcode::kBlock, Form::kOpen},
      {Opcode::kLoop, Form::kOpen},
      {Opcode::kIf, Form::kIf},
      {Opcode::kEnd, Form::kEnd},
      {Opcode::kBr, Form::kBr},
      {Opcode::kBrIf, Form::kBrIf},
  }};
  for (const auto& [listed, form] : kForms) {
    if (listed == opcode) return form;
  }
  if (immediates == Immediates::kAccess) return signature[1] == ':' ? Form::kLoad : Form::kStore;
  if (immediates != Immediates::kNone || signature.size() < 3) return Form::kOther;
  return signature.size() == 3 ? Form::kUnary : Form::kBinary;
}

constexpr Shortcut shortcut(Opcode opcode, Immediates immediates, std::string_view signature,
                            unsigned width) {
  Shortcut entry{.form = form_of(opcode, immediates, signature), .opcode = opcode};
  if (signature.size() < 2) return entry;
  const auto type = [](char letter) { return operand_type(static_cast<Operand>(letter), kI32); };
  entry.first = type(signature[0]);
  entry.second = type(signature[1]);
  entry.result = type(signature.back());
  // An integer that stops short of its longest encoding cannot overflow.
  const bool is_narrow = entry.result == kI32 || entry.result == kF32;
  const int constant_size = is_narrow ? 4 : 8;
  entry.size = width != 0 ? std::countr_zero(width) : constant_size;
  return entry;
}

constexpr auto kShortcuts = [] {
  std::array<Shortcut, 256> table{};
#define OPCODE(name, prefix, code, text, immediates, signature, width) \
  if ((prefix) == 0)                                                   \
    table[(code) % 256] = shortcut(Opcode::k##name, Immediates::k##immediates, signature, width);
#include "core/wasm/opcodes.def"
#undef OPCODE
  return table;
}();

// No shortcut reads further than this from its opcode.
constexpr std::uint32_t kLookahead = 9;
constexpr std::uint8_t kEmptyBlockType = 0x40;

// An index of up to three bytes, or a value that is out of every range.
inline std::uint32_t read_index(const std::uint8_t*& at) {
  std::uint32_t value = *at++;
  if (value < 0x80) [[likely]] {
    return value;
  }
  value = (value & 0x7f) | *at << 7;
  if (*at++ < 0x80) return value;
  value = (value & 0x3fff) | *at << 14;
  return *at++ < 0x80 ? value : UINT32_MAX;
}

inline bool skip_integer(const std::uint8_t*& at, int most_bytes) {
  while (*at++ >= 0x80) {
    if (--most_bytes == 0) return false;
  }
  return true;
}

}  // namespace

void FunctionValidator::skim() {
  // Every shortcut pushes at most one value, so the stack needs no checks for room.
  const std::uint32_t room = height_ + reader_.remaining();
  if (reader_.remaining() <= kLookahead || room > kMaxStackHeight) return;
  if (stack_.size() < room) stack_.resize(room);

  const auto* const base = reinterpret_cast<const std::uint8_t*>(module_.bytes.data());
  const std::uint8_t* next = base + offset();
  const std::uint8_t* const last = next + reader_.remaining() - kLookahead;
  const std::span<const ValueType> locals = locals_;
  const bool has_memory = !module_.memories.empty() && !module_.memories.front().limits.is_64;
  ValueType* const bottom = stack_.data();
  ValueType* top = bottom + height_;
  ValueType* floor = bottom + controls_.back().height;

  const auto holds = [&](ValueType type) { return top > floor && top[-1] == type; };
  const auto holds_two = [&](const Shortcut& entry) {
    return top - floor >= 2 && top[-2] == entry.first && top[-1] == entry.second;
  };
  const auto read_access = [&](const std::uint8_t*& at, const Shortcut& entry) {
    return has_memory && *at++ <= entry.size && skip_integer(at, 4);
  };
  const auto read_local = [&](const std::uint8_t*& at) {
    const std::uint32_t index = read_index(at);
    const bool is_plain = index < locals.size() && (is_unset_.empty() || !is_unset_[index]);
    return is_plain ? &locals[index] : nullptr;
  };
  const auto read_global = [&](const std::uint8_t*& at) {
    const std::uint32_t index = read_index(at);
    return index < module_.globals.size() ? &module_.globals[index] : nullptr;
  };
  const auto read_empty_label = [&](const std::uint8_t*& at) {
    const std::uint32_t depth = read_index(at);
    return depth < controls_.size() && label(depth).label_types().empty();
  };
  const auto open = [&](Opcode opcode) {
    floor = top;
    controls_.push_back(
        {.opcode = opcode,
         .offset = static_cast<std::uint32_t>(next - base),
         .height = static_cast<std::uint32_t>(top - bottom),
         .initialized_locals = static_cast<std::uint32_t>(initialized_locals_.size())});
  };

  // Each case either passes the instruction and continues, or breaks having changed nothing.
  for (const std::uint8_t* at = next; next < last; next = at) {
    const Shortcut& entry = kShortcuts[*at++];
    switch (entry.form) {
      case Form::kLoad:
        if (!read_access(at, entry)) break;
        [[fallthrough]];
      case Form::kUnary:
        if (!holds(entry.first)) break;
        top[-1] = entry.result;
        continue;
      case Form::kBinary:
        if (!holds_two(entry)) break;
        --top;
        top[-1] = entry.result;
        continue;
      case Form::kStore:
        if (!read_access(at, entry) || !holds_two(entry)) break;
        top -= 2;
        continue;
      case Form::kInteger:
        if (!skip_integer(at, entry.size)) break;
        *top++ = entry.result;
        continue;
      case Form::kFloat:
        at += entry.size;
        *top++ = entry.result;
        continue;
      case Form::kLocalGet:
        if (const ValueType* local = read_local(at)) {
          *top++ = *local;
          continue;
        }
        break;
      case Form::kLocalSet:
        if (const ValueType* local = read_local(at); !local || !holds(*local)) break;
        --top;
        continue;
      case Form::kLocalTee:
        if (const ValueType* local = read_local(at); !local || !holds(*local)) break;
        continue;
      case Form::kGlobalGet:
        if (const Global* global = read_global(at)) {
          *top++ = global->type;
          continue;
        }
        break;
      case Form::kGlobalSet:
        if (const Global* global = read_global(at);
            !global || !global->is_mutable || !holds(global->type)) {
          break;
        }
        --top;
        continue;
      case Form::kDrop:
        if (top == floor) break;
        --top;
        continue;
      case Form::kCall: {
        const std::uint32_t index = read_index(at);
        if (index >= module_.functions.size()) break;
        const DefinedType& callee = module_.function_type(index);
        if (callee.results.size() > 1 || top - floor < std::ssize(callee.params)) break;
        ValueType* const arguments = top - callee.params.size();
        if (!std::equal(arguments, top, callee.params.begin())) break;
        top = arguments;
        if (!callee.results.empty()) *top++ = callee.results.front();
        continue;
      }
      case Form::kOpen:
        if (*at++ != kEmptyBlockType) break;
        open(entry.opcode);
        continue;
      case Form::kIf:
        if (*at++ != kEmptyBlockType || !holds(kI32)) break;
        --top;
        open(entry.opcode);
        continue;
      case Form::kEnd: {
        const ControlFrame& frame = controls_.back();
        if (top != floor || frame.signature != nullptr || frame.single_result != kBottom ||
            frame.initialized_locals != initialized_locals_.size()) {
          break;
        }
        controls_.pop_back();
        floor = bottom + controls_.back().height;
        continue;
      }
      case Form::kBr:
        if (!read_empty_label(at)) break;
        top = floor;
        controls_.back().unreachable = true;
        continue;
      case Form::kBrIf:
        if (!read_empty_label(at) || !holds(kI32)) break;
        --top;
        continue;
      case Form::kOther:
        break;
    }
    break;
  }
  height_ = static_cast<std::uint32_t>(top - bottom);
  reader_.seek(static_cast<std::uint32_t>(next - base));
}

}  // namespace borescope::wasm
