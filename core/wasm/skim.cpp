// The validator's fast path. It passes the commonest instructions in their commonest form, and
// stops before anything else. It never reports an error: the typing rules judge whatever it stops
// at.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/wasm/function_validator.h"
#include "core/wasm/module_limits.h"
#include "core/wasm/typing_rules.h"

namespace borescope::wasm {
namespace {

// The next opcode is hard to predict, and a branch on it costs more than the checks do. So all the
// instructions that only move values are described by data, and take one path without branches.
struct alignas(32) Plain {
  // What bounds the byte after the opcode.
  enum Bound : std::uint8_t { kRefused, kAnyByte, kLocalIndex, kAlignment };

  std::uint8_t bound = kRefused;   // For an access, plus the logarithm of its width.
  std::uint8_t fixed_size = 1;     // Of the opcode, and of what lies before any integer.
  std::uint8_t constant_mask = 0;  // All ones if an integer follows the opcode,
  std::uint8_t offset_mask = 0;    // or if one follows an alignment.
  std::uint8_t longest_integer = 0;
  std::uint8_t pops = 0;
  std::uint8_t pushes = 0;
  // Types as their bits. All ones in `local_mask` make `top` and `result` those of the local.
  std::uint32_t local_mask = 0;
  std::uint32_t top = 0;
  std::uint32_t top_mask = 0;
  std::uint32_t below = 0;
  std::uint32_t below_mask = 0;
  std::uint32_t result = 0;
};

constexpr Plain with_signature(Plain entry, std::string_view signature) {
  const auto bits = [](char letter) {
    return letter == '?' ? 0 : operand_type(static_cast<Operand>(letter), kI32).bits();
  };
  entry.pops = signature.find(':');
  entry.pushes = signature.size() - entry.pops - 1;
  if (entry.pushes != 0) entry.result = bits(signature.back());
  if (entry.pops >= 1) {
    entry.top = bits(signature[entry.pops - 1]);
    entry.top_mask = ~0U;
  }
  if (entry.pops == 2) {
    entry.below = bits(signature.front());
    entry.below_mask = ~0U;
  }
  return entry;
}

constexpr Plain describe(Opcode opcode, Immediates immediates, std::string_view signature,
                         unsigned width) {
  constexpr Plain kLocal{.bound = Plain::kLocalIndex, .fixed_size = 2, .local_mask = ~0U};
  if (opcode == Opcode::kLocalGet) return with_signature(kLocal, ":?");
  if (opcode == Opcode::kLocalSet) return with_signature(kLocal, "?:");
  if (opcode == Opcode::kLocalTee) return with_signature(kLocal, "?:?");
  if (opcode == Opcode::kDrop) return {.bound = Plain::kAnyByte, .pops = 1};
  if (signature == "*") return {};
  // An integer that stops short of its longest encoding cannot overflow.
  switch (immediates) {
    case Immediates::kNone:
      return with_signature({.bound = Plain::kAnyByte}, signature);
    case Immediates::kI32:
      return with_signature({.bound = Plain::kAnyByte, .constant_mask = 0xff, .longest_integer = 4},
                            signature);
    case Immediates::kI64:
      return with_signature({.bound = Plain::kAnyByte, .constant_mask = 0xff, .longest_integer = 8},
                            signature);
    case Immediates::kF32:
      return with_signature({.bound = Plain::kAnyByte, .fixed_size = 5}, signature);
    case Immediates::kF64:
      return with_signature({.bound = Plain::kAnyByte, .fixed_size = 9}, signature);
    case Immediates::kAccess: {
      const auto bound = static_cast<std::uint8_t>(Plain::kAlignment + std::countr_zero(width));
      return with_signature(
          {.bound = bound, .fixed_size = 2, .offset_mask = 0xff, .longest_integer = 4}, signature);
    }
    default:
      return {};
  }
}

constexpr auto kPlain = [] {
  std::array<Plain, 256> table{};
#define OPCODE(name, prefix, code, text, immediates, signature, width) \
  if ((prefix) == 0)                                                   \
    table[(code) % 256] = describe(Opcode::k##name, Immediates::k##immediates, signature, width);
#include "core/wasm/opcodes.def"
#undef OPCODE
  return table;
}();

// The bytes of the opcodes, for case labels.
enum Code : std::uint16_t {
#define OPCODE(name, prefix, code, ...) k##name##Code = (prefix) == 0 ? (code) : 0x100,
#include "core/wasm/opcodes.def"
#undef OPCODE
};

// Nothing here reads further than this from an opcode.
constexpr std::uint32_t kLookahead = 9;
constexpr std::uint8_t kEmptyBlockType = 0x40;
constexpr std::uint8_t kI32BlockType = 0x7f;
constexpr std::uint8_t kReferenceType = 0x64;
constexpr std::uint8_t kNullableReferenceType = 0x63;
constexpr ValueType kEqRef = ValueType::reference(HeapKind::kEq, true);
constexpr std::uint32_t kOutOfRange = UINT32_MAX;

// A function's locals. Those without a default value must be set before they are read.
struct Locals {
  std::span<const ValueType> types;
  std::uint32_t defaulted_count;
  std::vector<bool>& is_unset;
  std::vector<std::uint32_t>& initialized;
};

// Passes instructions, and keeps the place in the code and in the stack in registers meanwhile.
class Skimmer {
 public:
  Skimmer(const Module& module, ByteRange code, const Locals& locals,
          std::vector<ControlFrame>& controls, ValueType* stack, std::uint32_t height)
      : module_(module),
        base_(reinterpret_cast<const std::uint8_t*>(module.bytes.data())),
        next_(base_ + code.begin),
        end_(base_ + code.end),
        locals_(locals),
        controls_(controls),
        bottom_(stack),
        top_(stack + height),
        floor_(stack + controls.back().height) {}

  std::uint32_t offset() const { return next_ - base_; }
  std::uint32_t height() const { return top_ - bottom_; }

  [[gnu::always_inline]] void run() {
    const bool has_memory = !module_.memories.empty() && !module_.memories.front().limits.is_64;
    const auto alignments = [&](std::uint32_t count) { return has_memory ? count : 0; };
    const std::array<std::uint32_t, 7> bounds = {0,
                                                 256,
                                                 std::min(locals_.defaulted_count, 0x80U),
                                                 alignments(1),
                                                 alignments(2),
                                                 alignments(3),
                                                 alignments(4)};
    // Looking ahead may pass the end of the function, but not that of the module.
    const std::uint8_t* const last = std::min(end_, base_ + module_.bytes.size() - kLookahead) - 1;
    while (next_ < last && (pass_plain(bounds) || pass_other())) {
    }
  }

 private:
  [[gnu::always_inline]] bool pass_plain(const std::array<std::uint32_t, 7>& bounds) {
    // A mispredicted branch costs less when it waits for no table.
    if (*next_ < kDropCode) return false;
    const Plain& entry = kPlain[*next_];
    const std::uint32_t first = next_[1];
    if (first >= bounds[entry.bound]) return false;

    // Both lengths are found without the entry, so that the next opcode waits as little as it can.
    std::uint64_t ahead = 0;
    std::memcpy(&ahead, next_ + 1, sizeof ahead);
    const std::uint64_t last_bytes = ~ahead & 0x8080808080808080;
    const unsigned integer = ((std::countr_zero(last_bytes) / 8 + 1) & entry.constant_mask) |
                             ((std::countr_zero(last_bytes >> 8) / 8 + 1) & entry.offset_mask);
    const std::uint8_t* const after = next_ + entry.fixed_size + integer;

    const ValueType* const locals = locals_.types.empty() ? &kBottom : locals_.types.data();
    const std::uint32_t local = locals[first & entry.local_mask].bits() & entry.local_mask;
    const std::uint32_t mismatch = ((top_[-1].bits() ^ (entry.top | local)) & entry.top_mask) |
                                   ((top_[-2].bits() ^ entry.below) & entry.below_mask);
    if (mismatch != 0 || top_ - entry.pops < floor_ || integer > entry.longest_integer ||
        after > end_) [[unlikely]] {
      return false;
    }
    top_ -= entry.pops;
    *top_ = ValueType::from_bits(entry.result | local);
    top_ += entry.pushes;
    next_ = after;
    return true;
  }

  // Each of these changes nothing unless it returns true. A call that was not inlined would move
  // the members out of registers.
  [[gnu::always_inline]] bool pass_other() {
    at_ = next_ + 1;
    if (!pass(*next_)) return false;
    next_ = at_;
    return true;
  }

  [[gnu::always_inline]] bool pass(std::uint8_t code) {
    switch (code) {
      case kLocalGetCode:
      case kLocalSetCode:
      case kLocalTeeCode:
        return pass_local(code);
      case kGlobalGetCode:
      case kGlobalSetCode: {
        const std::uint32_t index = read_index();
        if (index >= module_.globals.size()) return false;
        const Global& global = module_.globals[index];
        return code == kGlobalGetCode ? push(global.type) : global.is_mutable && pop(global.type);
      }
      case kCallCode:
        return pass_call();
      case kCallIndirectCode:
        return pass_call_indirect();
      case kBlockCode:
        return open(Opcode::kBlock);
      case kLoopCode:
        return open(Opcode::kLoop);
      case kIfCode:
        return open(Opcode::kIf);
      case kEndCode:
        return close();
      case kBrCode:
        return pass_branch();
      case kBrIfCode:
        return read_empty_label() && pop(kI32);
      case kUnreachableCode:
        return leave();
      case kReturnCode:
        return holds(controls_.front().results()) && leave();
      case kSelectCode:
        if (top_ - floor_ < 3 || top_[-1] != kI32 || top_[-2] != top_[-3] ||
            top_[-2].is_reference()) {
          return false;
        }
        top_ -= 2;
        return true;
      case kElseCode:
        return pass_else();
      case kRefNullCode: {
        const ValueType type = read_heap_type(true);
        return type != kBottom && push(type);
      }
      case kRefEqCode:
        if (!holds(std::array{kEqRef, kEqRef})) return false;
        top_ -= 2;
        return push(kI32);
      case kBrOnNonNullCode:
        return pass_branch_on_non_null();
      case kRefIsNullCode:
        if (top_ == floor_ || !top_[-1].is_reference()) return false;
        top_[-1] = kI32;
        return true;
      case kRefAsNonNullCode:
        if (top_ == floor_ || !top_[-1].is_reference()) return false;
        top_[-1] = top_[-1].with_nullable(false);
        return true;
      case kGcPrefix:
        return pass_gc(*at_++);
      default:
        return false;
    }
  }

  // Of up to three bytes.
  [[gnu::always_inline]] std::uint32_t read_index() {
    std::uint32_t value = *at_++;
    if (value >= 0x80) {
      value = (value & 0x7f) | *at_ << 7;
      if (*at_++ >= 0x80) {
        value = (value & 0x3fff) | *at_ << 14;
        if (*at_++ >= 0x80) return kOutOfRange;
      }
    }
    return at_ <= end_ ? value : kOutOfRange;
  }

  // kBottom for one that is left to the typing rules.
  [[gnu::always_inline]] ValueType read_heap_type(bool nullable) {
    const auto heap = static_cast<HeapKind>(*at_);
    if (heap >= HeapKind::kExn && heap <= HeapKind::kNoExn) {
      return ++at_ <= end_ ? ValueType::reference(heap, nullable) : kBottom;
    }
    const std::uint32_t index = read_index();
    const bool is_negative = (at_[-1] & 0x40) != 0;
    if (is_negative || index >= module_.types.size()) return kBottom;
    return ValueType::defined(index, nullable);
  }

  [[gnu::always_inline]] const ControlFrame* read_label() {
    const std::uint32_t depth = read_index();
    return depth < controls_.size() ? &controls_[controls_.size() - 1 - depth] : nullptr;
  }

  [[gnu::always_inline]] bool read_empty_label() {
    const ControlFrame* target = read_label();
    return target != nullptr && target->label_types().empty();
  }

  [[gnu::always_inline]] bool holds(ValueType type) const {
    return top_ > floor_ && module_.is_subtype(top_[-1], type);
  }

  [[gnu::always_inline]] bool holds(std::span<const ValueType> types) const {
    return top_ - floor_ >= std::ssize(types) &&
           std::equal(top_ - types.size(), top_, types.begin(),
                      [&module = module_](ValueType sub, ValueType super) {
                        return module.is_subtype(sub, super);
                      });
  }

  [[gnu::always_inline]] bool push(ValueType type) {
    *top_++ = type;
    return true;
  }

  [[gnu::always_inline]] bool pop(ValueType type) {
    if (!holds(type)) return false;
    --top_;
    return true;
  }

  [[gnu::always_inline]] bool leave() {
    top_ = floor_;
    controls_.back().unreachable = true;
    return true;
  }

  [[gnu::always_inline]] bool pass_local(std::uint8_t code) {
    const std::uint32_t index = read_index();
    if (index >= locals_.types.size()) return false;
    const ValueType type = locals_.types[index];
    const bool is_unset = index >= locals_.defaulted_count && locals_.is_unset[index];
    if (code == kLocalGetCode) return !is_unset && push(type);
    if (!pop(type)) return false;
    if (is_unset) {
      locals_.is_unset[index] = false;
      locals_.initialized.push_back(index);
    }
    return code == kLocalSetCode || push(type);
  }

  [[gnu::always_inline]] bool pass_branch() {
    const ControlFrame* target = read_label();
    return target != nullptr && holds(target->label_types()) && leave();
  }

  [[gnu::always_inline]] bool pass_branch_on_non_null() {
    const ControlFrame* target = read_label();
    if (target == nullptr || target->label_types().size() != 1) return false;
    const ValueType carried = target->label_types().front();
    return carried.is_reference() && pop(carried.with_nullable(true));
  }

  [[gnu::always_inline]] bool call(const DefinedType& callee) {
    if (callee.results.size() > 1 || !holds(callee.params)) return false;
    top_ -= callee.params.size();
    return callee.results.empty() || push(callee.results.front());
  }

  [[gnu::always_inline]] bool pass_call() {
    const std::uint32_t index = read_index();
    return index < module_.functions.size() && call(module_.function_type(index));
  }

  [[gnu::always_inline]] bool pass_call_indirect() {
    const std::uint32_t type = read_index();
    const std::uint32_t table = read_index();
    if (type >= module_.types.size() || module_.types[type].form != TypeForm::kFunction ||
        table >= module_.tables.size() || module_.tables[table].type != kFuncRef ||
        module_.tables[table].limits.is_64 || top_ == floor_ || top_[-1] != kI32) {
      return false;
    }
    --top_;
    if (call(module_.types[type])) return true;
    ++top_;
    return false;
  }

  [[gnu::always_inline]] bool open(Opcode opcode) {
    const std::uint8_t type = *at_++;
    ValueType result = type == kI32BlockType ? kI32 : kBottom;
    if (type == kReferenceType || type == kNullableReferenceType) {
      result = read_heap_type(type == kNullableReferenceType);
    }
    if (type != kEmptyBlockType && result == kBottom) return false;
    if (opcode == Opcode::kIf && !pop(kI32)) return false;
    floor_ = top_;
    controls_.push_back(
        {.opcode = opcode,
         .offset = offset(),
         .height = height(),
         .initialized_locals = static_cast<std::uint32_t>(locals_.initialized.size()),
         .single_result = result});
    return true;
  }

  [[gnu::always_inline]] bool pass_gc(std::uint8_t code) {
    const auto is = [code](Opcode opcode) { return code == info(opcode).code; };
    if (is(Opcode::kRefCast) || is(Opcode::kRefCastNull)) {
      const ValueType type = read_heap_type(is(Opcode::kRefCastNull));
      return type != kBottom && pop(ValueType::reference(module_.top(type), true)) && push(type);
    }
    const std::uint32_t index = read_index();
    if (index >= module_.types.size() || module_.types[index].form != TypeForm::kStruct)
      return false;
    const std::span<const FieldType> fields = module_.types[index].fields;
    const ValueType object = ValueType::defined(index, true);
    if (is(Opcode::kStructNew)) return pop_fields(fields) && push(object.with_nullable(false));

    const std::uint32_t field = read_index();
    if (field >= fields.size()) return false;
    const ValueType type = fields[field].type;
    if (is(Opcode::kStructGet)) return !type.is_packed() && pop(object) && push(type);
    if (!is(Opcode::kStructSet) || !fields[field].is_mutable ||
        !holds(std::array{object, type.unpacked()})) {
      return false;
    }
    top_ -= 2;
    return true;
  }

  [[gnu::always_inline]] bool pop_fields(std::span<const FieldType> fields) {
    if (top_ - floor_ < std::ssize(fields)) return false;
    const ValueType* value = top_ - fields.size();
    for (const FieldType& field : fields) {
      if (!module_.is_subtype(*value++, field.type.unpacked())) return false;
    }
    top_ -= fields.size();
    return true;
  }

  // Leaves the block's result on the stack, and unsets the locals that the block set.
  [[gnu::always_inline]] bool complete(const ControlFrame& frame) {
    if (frame.signature != nullptr) return false;
    if (frame.single_result == kBottom) {
      if (top_ != floor_) return false;
    } else {
      const bool is_dead_end = top_ == floor_ && frame.unreachable;
      if (!is_dead_end && !(top_ - floor_ == 1 && pop(frame.single_result))) return false;
      push(frame.single_result);
    }
    while (locals_.initialized.size() > frame.initialized_locals) {
      locals_.is_unset[locals_.initialized.back()] = true;
      locals_.initialized.pop_back();
    }
    return true;
  }

  [[gnu::always_inline]] bool pass_else() {
    ControlFrame& frame = controls_.back();
    if (frame.opcode != Opcode::kIf || !complete(frame)) return false;
    frame.opcode = Opcode::kElse;
    frame.unreachable = false;
    top_ = floor_;
    return true;
  }

  [[gnu::always_inline]] bool close() {
    const ControlFrame& frame = controls_.back();
    const bool lacks_else = frame.opcode == Opcode::kIf && frame.single_result != kBottom;
    if (lacks_else || !complete(frame)) return false;
    controls_.pop_back();
    floor_ = bottom_ + controls_.back().height;
    return true;
  }

  const Module& module_;
  const std::uint8_t* const base_;
  const std::uint8_t* next_;
  const std::uint8_t* at_ = nullptr;  // Inside the instruction at next_.
  const std::uint8_t* const end_;
  const Locals locals_;
  std::vector<ControlFrame>& controls_;
  ValueType* const bottom_;
  ValueType* top_;
  ValueType* floor_;
};

}  // namespace

void FunctionValidator::skim() {
  // Each instruction pushes at most one value here, so the stack needs no checks for room.
  const std::uint32_t room = height_ + reader_.remaining();
  if (room > kMaxStackHeight) return;
  reserve_stack(room);
  Skimmer skimmer(module_, {offset(), offset() + reader_.remaining()},
                  {locals_, defaulted_local_count_, is_unset_, initialized_locals_}, controls_,
                  values(), height_);
  skimmer.run();
  height_ = skimmer.height();
  reader_.seek(skimmer.offset());
}

}  // namespace borescope::wasm
