#include "core/recording/instrumenter.h"

#include <array>
#include <bit>
#include <utility>

#include "core/recording/assembler.h"
#include "core/wasm/instruction.h"

namespace borescope::recording {
namespace {

using enum wasm::Opcode;
using wasm::Immediates;
using wasm::Instruction;
using wasm::Operand;
using wasm::ValueType;

constexpr std::size_t kResultPosition = 3;  // After any instruction's operands.

ValueType type_of(Operand operand) {
  switch (operand) {
    case Operand::kI64:
      return wasm::kI64;
    case Operand::kF32:
      return wasm::kF32;
    case Operand::kF64:
      return wasm::kF64;
    case Operand::kV128:
      return wasm::kV128;
    default:
      return wasm::kI32;
  }
}

class Instrumenter {
 public:
  Instrumenter(const wasm::Module& module, const Layout& layout, std::uint32_t function)
      : module_(module),
        layout_(layout),
        function_(function),
        reader_(module, module.functions[function]),
        first_scratch_(module.function_type(function).params.size()) {
    for (const wasm::LocalGroup& group : reader_.local_groups()) first_scratch_ += group.count;
  }

  InstrumentedBody run() {
    if (const auto hook = layout_.guard_hook(function_)) hand_over_to_guard(*hook);
    untouched_from_ = reader_.offset();
    while (const Instruction* instruction = reader_.next()) rewrite(*instruction);
    code_.encoder().raw(module_.view({untouched_from_, module_.functions[function_].body.end}));

    wasm::Encoder body;
    body.unsigned_integer(reader_.local_groups().size() + scratch_types_.size());
    for (const wasm::LocalGroup& group : reader_.local_groups()) {
      body.unsigned_integer(group.count).type(group.type);
    }
    for (const ValueType type : scratch_types_) body.byte(1).type(type);
    for (std::uint32_t& offset : unlikely_) offset += body.bytes().size();
    return {body.raw(code_.take()).take(), std::move(unlikely_)};
  }

 private:
  void hand_over_to_guard(std::uint32_t hook) {
    code_.i32(kHostIsRunningAddress).access(kI32Load8U, layout_.control());
    unlikely_if().i32(function_).op(kRefFunc, function_);
    const std::size_t count = module_.function_type(function_).params.size();
    for (std::uint32_t param = 0; param < count; ++param) code_.get(param);
    code_.i32(hook).op(kReturnCallIndirect, layout_.hook_type(hook), layout_.hooks()).end();
  }

  void rewrite(const Instruction& instruction) {
    switch (info(instruction.opcode).immediates) {
      case Immediates::kAccess:
      case Immediates::kLaneAccess:
        replace(instruction);
        return rewrite_access(instruction);
      case Immediates::kMemory:
      case Immediates::kTwoMemories:
      case Immediates::kDataAndMemory:
        replace(instruction);
        return rewrite_bulk(instruction);
      case Immediates::kTable:
        replace(instruction).op(instruction.opcode, layout_.table(instruction.index));
        return;
      case Immediates::kTypeAndTable:
      case Immediates::kElementAndTable:
        replace(instruction)
            .op(instruction.opcode, instruction.index, layout_.table(instruction.second_index));
        return;
      case Immediates::kTwoTables:
        replace(instruction)
            .op(instruction.opcode, layout_.table(instruction.index),
                layout_.table(instruction.second_index));
        return;
      default:
        return;
    }
  }

  // Copies all that came before `instruction`, and passes over it.
  Assembler& replace(const Instruction& instruction) {
    code_.encoder().raw(module_.view({untouched_from_, instruction.offset}));
    untouched_from_ = instruction.offset + instruction.size;
    return code_;
  }

  void rewrite_access(const Instruction& access) {
    const wasm::OpcodeInfo& about = info(access.opcode);
    if (is_shared(access.memory)) {
      rewrite_shared_access(access);
    } else if (about.is_atomic() && !about.reads_memory() && !about.writes_memory()) {
      on(layout_.memory(access.memory), access);
    } else if (about.pop_count == 1) {
      check_load(access);
    } else if (about.push_count == 0) {
      repeat_store(access);
    } else {
      catch_up_first(access);
    }
  }

  void check_load(const Instruction& load) {
    const wasm::Limits& limits = module_.memories[load.memory].limits;
    const Operand result = info(load.opcode).push;
    const std::uint32_t address = scratch(limits.address_type(), 0);
    const std::uint32_t value = scratch(type_of(result), 1);
    code_.tee(address);
    on(layout_.memory(load.memory), load).tee(value).get(value);
    as_bits(result).get(address);
    on(layout_.shadow(load.memory), load);
    differs(result);
    unlikely_if().get(address);
    if (load.address_offset != 0 && limits.is_64) code_.i64(load.address_offset).op(kI64Add);
    if (load.address_offset != 0 && !limits.is_64) code_.i32(load.address_offset).op(kI32Add);
    code_.call(layout_.helper(load.memory, Helper::kCatchUpAtLoad)).end();
  }

  void repeat_store(const Instruction& store) {
    const std::uint32_t address = scratch(module_.memories[store.memory].limits.address_type(), 0);
    const std::uint32_t value = scratch(type_of(info(store.opcode).pops[1]), 1);
    code_.set(value).tee(address).get(value);
    on(layout_.memory(store.memory), store).get(address).get(value);
    on(layout_.shadow(store.memory), store);
  }

  // For a lane load or a read-modify-write, whose result does not show all that it read.
  void catch_up_first(const Instruction& access) {
    const wasm::OpcodeInfo& about = info(access.opcode);
    const std::vector<std::uint32_t> operands = stash_operands(access);
    address_of(access, operands[0])
        .i64(about.width)
        .call(layout_.helper(access.memory, Helper::kCatchUp));
    unstash(operands);
    on(layout_.memory(access.memory), access);
    if (!about.writes_memory()) return;
    unstash(operands);
    on(layout_.shadow(access.memory), access).op(kDrop);
  }

  // To the program, the shadow is the truth: what a load gives is what has been logged.
  void rewrite_shared_access(const Instruction& access) {
    const wasm::OpcodeInfo& about = info(access.opcode);
    if (about.is_atomic() || about.reads_memory()) count_access();
    if (about.push_count == 0) {
      repeat_store(access);
      if (about.is_atomic()) tell_order(kNoResult);
    } else if (!about.is_atomic()) {
      load_from_shadow(access);
    } else if (about.text.starts_with("memory.")) {
      if (access.opcode != kMemoryAtomicNotify) tell_order(kAboutToWait);
      on(layout_.memory(access.memory), access);
      tell_result(wasm::kI32);
    } else {
      follow_atomic(access);
    }
  }

  void load_from_shadow(const Instruction& load) {
    const wasm::OpcodeInfo& about = info(load.opcode);
    const std::vector<std::uint32_t> operands = stash_operands(load);
    const std::uint32_t value = scratch(type_of(about.push), kResultPosition);
    unstash(operands);
    on(layout_.memory(load.memory), load).tee(value);
    as_bits(about.push);
    unstash(operands);
    on(layout_.shadow(load.memory), load);
    differs(about.push);
    unlikely_if();
    address_of(load, operands[0]).i64(about.width);
    code_.call(layout_.helper(load.memory, Helper::kCatchUpAtLoad));
    unstash(operands);
    on(layout_.shadow(load.memory), load).set(value).end().get(value);
  }

  // An atomic cannot be done again, so the shadow is given the very value that it found.
  void follow_atomic(const Instruction& access) {
    const wasm::OpcodeInfo& about = info(access.opcode);
    const int width_log2 = std::countr_zero(about.width);
    const wasm::Opcode load =
        std::array{kI64Load8U, kI64Load16U, kI64Load32U, kI64Load}[width_log2];
    const wasm::Opcode store =
        std::array{kI64Store8, kI64Store16, kI64Store32, kI64Store}[width_log2];
    const std::uint32_t shadow = layout_.shadow(access.memory);
    const std::vector<std::uint32_t> operands = stash_operands(access);
    const std::uint32_t found = scratch(wasm::kI64, kResultPosition);
    const auto known = [&]() -> Assembler& {
      return code_.get(operands[0]).access(load, shadow, access.address_offset);
    };
    unstash(operands);
    on(layout_.memory(access.memory), access);
    if (about.push == Operand::kI32) code_.op(kI64ExtendI32U);
    code_.tee(found);
    known().op(kI64Ne);
    unlikely_if().i32(kChangesAddress).get(found);
    known().op(kI64Xor).access(kI64Store, layout_.control());
    code_.get(operands[0]).get(found).access(store, shadow, access.address_offset);
    code_.i32(access.memory);
    address_of(access, operands[0]).op(kF64ConvertI64U).i32(about.width);
    call_hook(kChangesHook).end();
    if (about.writes_memory()) {
      unstash(operands);
      on(shadow, access).op(kDrop);
      tell_order(kNoResult);
    }
    code_.get(found);
    if (about.push == Operand::kI32) code_.op(kI32WrapI64);
  }

  void count_access() {
    code_.i32(0).i32(0).access(kI64Load, layout_.control(), kAccessesAddress);
    code_.i64(1).op(kI64Add).access(kI64Store, layout_.control(), kAccessesAddress);
  }

  void tell_order(std::int32_t news) {
    code_.i32(news).op(kF64ConvertI32S);
    call_hook(kOrderHook);
  }

  // It stays on the stack.
  void tell_result(ValueType type) {
    const std::uint32_t result = scratch(type, kResultPosition);
    code_.tee(result).get(result).op(type == wasm::kI32 ? kF64ConvertI32S : kF64ConvertI64S);
    call_hook(kOrderHook);
  }

  Assembler& call_hook(std::uint32_t hook) {
    return code_.i32(hook).op(kCallIndirect, layout_.hook_type(hook), layout_.hooks());
  }

  bool is_shared(std::uint32_t memory) const { return module_.memories[memory].limits.is_shared; }

  // As an i64.
  Assembler& address_of(const Instruction& access, std::uint32_t base) {
    code_.get(base).widen(module_.memories[access.memory].limits);
    return code_.i64(access.address_offset).op(kI64Add);
  }

  void rewrite_bulk(const Instruction& bulk) {
    const std::uint32_t real = layout_.memory(bulk.memory);
    const std::uint32_t shadow = layout_.shadow(bulk.memory);
    const ValueType address = module_.memories[bulk.memory].limits.address_type();
    if (is_shared(bulk.memory) && (bulk.opcode == kMemorySize || bulk.opcode == kMemoryGrow)) {
      count_access();
      code_.op(bulk.opcode, real);
      tell_result(address);
    } else if (bulk.opcode == kMemorySize) {
      code_.op(kMemorySize, real);
    } else if (bulk.opcode == kMemoryGrow) {
      code_.call(layout_.helper(bulk.memory, Helper::kGrow));
    } else if (bulk.opcode == kMemoryFill) {
      const std::vector<std::uint32_t> operands = stash({address, wasm::kI32, address});
      unstash(operands).op(kMemoryFill, real);
      unstash(operands).op(kMemoryFill, shadow);
    } else if (bulk.opcode == kMemoryInit) {
      const std::vector<std::uint32_t> operands = stash({address, wasm::kI32, wasm::kI32});
      unstash(operands).op(kMemoryInit, bulk.index, real);
      unstash(operands).op(kMemoryInit, bulk.index, shadow);
    } else {
      rewrite_copy(bulk.memory, bulk.second_index);
    }
  }

  void rewrite_copy(std::uint32_t to, std::uint32_t from) {
    const wasm::Limits& target = module_.memories[to].limits;
    const wasm::Limits& source = module_.memories[from].limits;
    const wasm::Limits& narrower = target.is_64 ? source : target;
    const std::vector<std::uint32_t> operands =
        stash({target.address_type(), source.address_type(), narrower.address_type()});
    if (source.is_shared) count_access();
    code_.get(operands[1]).widen(source).get(operands[2]).widen(narrower);
    code_.call(layout_.helper(from, Helper::kCatchUp));
    unstash(operands).op(kMemoryCopy, layout_.memory(to), layout_.memory(from));
    unstash(operands).op(kMemoryCopy, layout_.shadow(to), layout_.shadow(from));
  }

  Assembler& on(std::uint32_t memory, const Instruction& access) {
    if (memory == 0) {
      code_.op(access.opcode, access.alignment_log2, access.address_offset);
    } else {
      code_.op(access.opcode, access.alignment_log2 | 0x40, memory, access.address_offset);
    }
    if (info(access.opcode).immediates == Immediates::kLaneAccess)
      code_.encoder().byte(access.lane);
    return code_;
  }

  // A NaN is not equal to itself, and 0 is equal to -0.
  Assembler& as_bits(Operand type) {
    if (type == Operand::kF32) return code_.op(kI32ReinterpretF32);
    return type == Operand::kF64 ? code_.op(kI64ReinterpretF64) : code_;
  }

  // Compares a value with the bits of another, which lie beneath it.
  void differs(Operand type) {
    as_bits(type);
    if (type == Operand::kV128) {
      code_.op(kV128Xor).op(kV128AnyTrue);
    } else {
      code_.op(type == Operand::kI64 || type == Operand::kF64 ? kI64Ne : kI32Ne);
    }
  }

  Assembler& unlikely_if() {
    unlikely_.push_back(code_.size());
    return code_.open(kIf);
  }

  // Pops operands of these types, bottom first, into locals.
  std::vector<std::uint32_t> stash(const std::vector<ValueType>& types) {
    std::vector<std::uint32_t> locals(types.size());
    for (std::size_t index = types.size(); index-- > 0;) {
      locals[index] = scratch(types[index], index);
      code_.set(locals[index]);
    }
    return locals;
  }

  std::vector<std::uint32_t> stash_operands(const Instruction& access) {
    const wasm::OpcodeInfo& about = info(access.opcode);
    std::vector<ValueType> types = {module_.memories[access.memory].limits.address_type()};
    for (std::size_t index = 1; index < about.pop_count; ++index) {
      types.push_back(type_of(about.pops[index]));
    }
    return stash(types);
  }

  Assembler& unstash(const std::vector<std::uint32_t>& locals) {
    for (const std::uint32_t local : locals) code_.get(local);
    return code_;
  }

  // The added local for the operand of this type in this position.
  std::uint32_t scratch(ValueType type, std::size_t position) {
    std::optional<std::uint32_t>& local = scratch_[std::to_underlying(type.kind())][position];
    if (!local) {
      local = first_scratch_ + scratch_types_.size();
      scratch_types_.push_back(type);
    }
    return *local;
  }

  const wasm::Module& module_;
  const Layout& layout_;
  std::uint32_t function_;
  wasm::InstructionReader reader_;
  std::uint32_t first_scratch_;
  std::uint32_t untouched_from_ = 0;
  Assembler code_;
  std::vector<std::uint32_t> unlikely_;
  std::vector<ValueType> scratch_types_;
  static constexpr std::size_t kNumberKinds = std::to_underlying(wasm::ValueKind::kV128) + 1;
  std::array<std::array<std::optional<std::uint32_t>, kResultPosition + 1>, kNumberKinds> scratch_;
};

}  // namespace

InstrumentedBody instrument(const wasm::Module& module, const Layout& layout,
                            std::uint32_t function) {
  return Instrumenter(module, layout, function).run();
}

}  // namespace borescope::recording
