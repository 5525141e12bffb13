// The instructions on whole memories, on tables and on segments.

#include "core/interp/handlers.h"
#include "core/interp/other_threads.h"
#include "core/interp/segments.h"

namespace borescope::interp {
namespace {

using wasm::Opcode;

u64 failed_growth(const wasm::Limits& limits) {
  return limits.is_64 ? UINT64_MAX : UINT32_MAX;
}

// The size, or the growth, of a memory that other threads grow too.
TrapCode ask_others(Context& context, Memory& memory, u64 added, Slot& result) {
  const OtherThreads::News news = memory.others->catch_up(*context.store, /*wants_result=*/true);
  if (news.is_last) return TrapCode::kOthersUnknown;
  const u64 pages = *news.result & failed_growth(memory.limits);
  if (pages != failed_growth(memory.limits) && pages + added > memory.pages()) {
    std::ignore = memory.grow(pages + added - memory.pages());
  }
  result.bits = pages;
  return TrapCode::kNone;
}

TrapCode execute_on_memory(Context& context, Instance& instance,
                           const wasm::Instruction& instruction, Slot* operands) {
  Memory& memory = *instance.memories[instruction.memory];
  const bool grows = instruction.opcode == Opcode::kMemoryGrow;
  if (memory.others != nullptr) {
    if (grows || instruction.opcode == Opcode::kMemorySize) {
      return ask_others(context, memory, grows ? operands[0].bits : 0, operands[0]);
    }
    let_others_grow(*context.store, memory, {operands[0].bits, operands[2].bits});
  }
  const u64 pages = memory.pages();
  std::optional<std::string_view> source;
  switch (instruction.opcode) {
    case Opcode::kMemorySize:
      operands[0].bits = pages;
      return TrapCode::kNone;
    case Opcode::kMemoryGrow: {
      const bool grew =
          context.host->allows_growth(*context.store) && memory.grow(operands[0].bits);
      operands[0].bits = grew ? pages : failed_growth(memory.limits);
      return TrapCode::kNone;
    }
    case Opcode::kMemoryFill: {
      const u64 size = operands[2].bits;
      if (!memory.contents.contains(operands[0].bits, size)) return TrapCode::kMemoryBounds;
      std::fill_n(memory.contents.writable(operands[0].bits, size), size,
                  static_cast<u8>(operands[1].bits));
      context.note_write(memory.contents);
      return TrapCode::kNone;
    }
    case Opcode::kMemoryCopy: {
      Memory& from = *instance.memories[instruction.second_index];
      let_others_grow(*context.store, from, {operands[1].bits, operands[2].bits});
      if (from.others != nullptr && from.others->catch_up(*context.store, false).is_last) {
        return TrapCode::kOthersUnknown;
      }
      source = from.read(operands[1].bits, operands[2].bits);
      break;
    }
    default:
      source = data_part(*context.store, instance, instruction.index, operands[1].bits,
                         operands[2].bits);
  }
  if (!source || !memory.write(operands[0].bits, *source)) return TrapCode::kMemoryBounds;
  context.note_write(memory.contents);
  return TrapCode::kNone;
}

TrapCode copy_to_table(Table& table, u64 first, std::optional<std::span<const Reference>> items) {
  if (!items || !table.contains(first, items->size())) return TrapCode::kTableBounds;
  if (!items->empty()) {
    std::memmove(table.writable(first, items->size()), items->data(), items->size_bytes());
  }
  return TrapCode::kNone;
}

TrapCode execute_on_table(Context& context, Instance& instance,
                          const wasm::Instruction& instruction, Slot* operands) {
  Table& table = *instance.tables[instruction.index];
  const u64 size = table.size();
  switch (instruction.opcode) {
    case Opcode::kTableGet:
      if (operands[0].bits >= size) return TrapCode::kTableBounds;
      operands[0].bits = table.get(operands[0].bits).bits();
      return TrapCode::kNone;
    case Opcode::kTableSet:
      if (operands[0].bits >= size) return TrapCode::kTableBounds;
      table.set(operands[0].bits, Reference(operands[1].bits));
      return TrapCode::kNone;
    case Opcode::kTableSize:
      operands[0].bits = size;
      return TrapCode::kNone;
    case Opcode::kTableGrow: {
      const bool grew = context.host->allows_growth(*context.store) &&
                        table.grow(operands[1].bits, Reference(operands[0].bits));
      operands[0].bits = grew ? size : failed_growth(table.limits);
      return TrapCode::kNone;
    }
    case Opcode::kTableFill: {
      const u64 count = operands[2].bits;
      if (!table.contains(operands[0].bits, count)) return TrapCode::kTableBounds;
      std::fill_n(table.writable(operands[0].bits, count), count, Reference(operands[1].bits));
      context.note_write(table.contents);
      return TrapCode::kNone;
    }
    default: {
      const Table& source = *instance.tables[instruction.second_index];
      if (!source.contains(operands[1].bits, operands[2].bits)) return TrapCode::kTableBounds;
      const auto* items = reinterpret_cast<const Reference*>(source.contents.data());
      const TrapCode code = copy_to_table(table, operands[0].bits,
                                          std::span(items + operands[1].bits, operands[2].bits));
      context.note_write(table.contents);
      return code;
    }
  }
}

}  // namespace

TrapCode execute_bulk(Context& context, Instance& instance, const wasm::Instruction& instruction,
                      Slot* operands) {
  switch (instruction.opcode) {
    case Opcode::kMemorySize:
    case Opcode::kMemoryGrow:
    case Opcode::kMemoryFill:
    case Opcode::kMemoryCopy:
    case Opcode::kMemoryInit:
      return execute_on_memory(context, instance, instruction, operands);
    case Opcode::kDataDrop:
      context.store->drop(data_segment_address(instance, instruction.index));
      return TrapCode::kNone;
    case Opcode::kElemDrop:
      context.store->drop(instance.first_segment + instruction.index);
      return TrapCode::kNone;
    case Opcode::kTableInit:
      return copy_to_table(*instance.tables[instruction.second_index], operands[0].bits,
                           element_part(*context.store, instance, instruction.index,
                                        operands[1].bits, operands[2].bits));
    default:
      return execute_on_table(context, instance, instruction, operands);
  }
}

}  // namespace borescope::interp
