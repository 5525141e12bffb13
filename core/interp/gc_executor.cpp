// The instructions on structs, arrays and i31 values, and the casts.

#include "core/interp/handlers.h"
#include "core/interp/segments.h"

namespace borescope::interp {
namespace {

using wasm::Opcode;

class GcExecution {
 public:
  GcExecution(Context& context, Instance& instance, const wasm::Instruction& instruction,
              Slot* operands)
      : context_(context),
        store_(*context.store),
        heap_(store_.heap()),
        instance_(instance),
        instruction_(instruction),
        operands_(operands) {}

  TrapCode run() {
    switch (instruction_.opcode) {
      case Opcode::kStructNew:
        return make_from_operands(ObjectKind::kStruct, 0, layout().fields.size());
      case Opcode::kStructNewDefault:
        return make_from_operands(ObjectKind::kStruct, 0, 0);
      case Opcode::kArrayNewFixed:
        return make_from_operands(ObjectKind::kArray, instruction_.second_index,
                                  instruction_.second_index);
      case Opcode::kArrayNewDefault:
        return make_from_operands(ObjectKind::kArray, number(0), 0);
      case Opcode::kArrayNew:
        return make_filled_array();
      case Opcode::kArrayNewData:
      case Opcode::kArrayNewElem:
        return make_array_from_segment();
      case Opcode::kArrayFill:
        return fill_array();
      case Opcode::kArrayCopy:
        return copy_array();
      case Opcode::kArrayInitData:
      case Opcode::kArrayInitElem:
        return initialize_array();
      case Opcode::kRefTest:
      case Opcode::kRefTestNull:
        return give(has_wanted_type());
      case Opcode::kRefCast:
      case Opcode::kRefCastNull:
        return has_wanted_type() ? TrapCode::kNone : TrapCode::kCastFailure;
      case Opcode::kBrOnCast:
      case Opcode::kBrOnCastFail:
        // Above the reference, for the jump that follows.
        operands_[1].bits = has_wanted_type() == (instruction_.opcode == Opcode::kBrOnCast);
        return TrapCode::kNone;
      case Opcode::kRefAsNonNull:
        return reference(0).is_null() ? TrapCode::kNullReference : TrapCode::kNone;
      case Opcode::kRefI31:
        return give(Reference::i31(number(0)).bits());
      default:
        if (reference(0).is_null()) return TrapCode::kNullI31;
        return give(instruction_.opcode == Opcode::kI31GetS ? to_bits(reference(0).signed_i31())
                                                            : reference(0).payload());
    }
  }

 private:
  u64 number(int operand) const { return operands_[operand].bits; }
  Reference reference(int operand) const { return Reference(operands_[operand].bits); }
  u32 type_id() const { return instance_.type_ids[instruction_.index]; }
  const Layout& layout() const { return heap_.layout(type_id()); }

  TrapCode give(u64 bits) {
    operands_[0].bits = bits;
    return TrapCode::kNone;
  }

  bool has_wanted_type() const {
    return store_.has_type(reference(0), canonical(instruction_.type, instance_.type_ids));
  }

  template <typename Fill>
  TrapCode make(ObjectKind kind, u32 length, Fill fill) {
    if (context_.host != nullptr && heap_.is_collection_due(type_id(), length)) {
      return TrapCode::kCollectFirst;
    }
    const std::optional<Reference> object = heap_.allocate(kind, type_id(), length);
    if (!object) return TrapCode::kHeapExhausted;
    fill(*object);
    context_.note_write(heap_.contents());
    return give(object->bits());
  }

  TrapCode make_from_operands(ObjectKind kind, u32 length, u32 count) {
    return make(kind, length, [&](Reference object) {
      for (u32 index = 0; index < count; ++index) heap_.set(object, index, operands_[index]);
    });
  }

  TrapCode make_filled_array() {
    return make(ObjectKind::kArray, number(1),
                [&](Reference array) { fill(array, 0, number(1), operands_[0]); });
  }

  TrapCode make_array_from_segment() {
    const auto bytes = segment_part(number(0), number(1));
    if (!bytes) return bytes.error();
    return make(ObjectKind::kArray, number(1), [&](Reference array) { write(array, 0, *bytes); });
  }

  TrapCode fill_array() {
    if (const TrapCode code = check(reference(0), number(1), number(3)); code != TrapCode::kNone) {
      return code;
    }
    fill(reference(0), number(1), number(3), operands_[2]);
    context_.note_write(heap_.contents());
    return TrapCode::kNone;
  }

  TrapCode copy_array() {
    if (reference(2).is_null()) return TrapCode::kNullArray;
    TrapCode code = check(reference(0), number(1), number(4));
    if (code == TrapCode::kNone) code = check(reference(2), number(3), number(4));
    if (code != TrapCode::kNone) return code;
    const u8* source = heap_.bytes(reference(2), number(3) * layout().size);
    write(reference(0), number(1), std::as_bytes(std::span(source, number(4) * layout().size)));
    context_.note_write(heap_.contents());
    return TrapCode::kNone;
  }

  TrapCode initialize_array() {
    if (const TrapCode code = check(reference(0), number(1), number(3)); code != TrapCode::kNone) {
      return code;
    }
    const auto bytes = segment_part(number(2), number(3));
    if (!bytes) return bytes.error();
    write(reference(0), number(1), *bytes);
    return TrapCode::kNone;
  }

  TrapCode check(Reference array, u64 first, u64 count) const {
    if (array.is_null()) return TrapCode::kNullArray;
    return is_within(first, count, heap_.header(array).length) ? TrapCode::kNone
                                                               : TrapCode::kArrayBounds;
  }

  std::expected<std::span<const std::byte>, TrapCode> segment_part(u64 first, u64 count) const {
    const u32 segment = instruction_.second_index;
    if (layout().has_references) {
      const auto items = element_part(store_, instance_, segment, first, count);
      if (!items) return std::unexpected(TrapCode::kTableBounds);
      return std::as_bytes(*items);
    }
    const auto bytes = data_part(store_, instance_, segment, first, count * layout().size);
    if (!bytes) return std::unexpected(TrapCode::kMemoryBounds);
    return std::as_bytes(std::span(*bytes));
  }

  void write(Reference array, u64 first, std::span<const std::byte> bytes) {
    if (bytes.empty()) return;
    std::memmove(heap_.writable(array, first * layout().size, bytes.size()), bytes.data(),
                 bytes.size());
  }

  void fill(Reference array, u64 first, u64 count, const Slot& value) {
    if (count == 0) return;
    const u64 total = count * layout().size;
    u8* start = heap_.writable(array, first * layout().size, total);
    std::memcpy(start, &value, layout().size);
    for (u64 done = layout().size; done < total; done *= 2) {
      std::memcpy(start + done, start, std::min(done, total - done));
    }
  }

  Context& context_;
  Store& store_;
  Heap& heap_;
  Instance& instance_;
  const wasm::Instruction& instruction_;
  Slot* operands_;
};

}  // namespace

TrapCode execute_gc(Context& context, Instance& instance, const wasm::Instruction& instruction,
                    Slot* operands) {
  return GcExecution(context, instance, instruction, operands).run();
}

}  // namespace borescope::interp
