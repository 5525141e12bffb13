#include "core/interp/lowering.h"

#include "core/interp/handlers.h"

namespace borescope::interp {
namespace {

using wasm::Opcode;

// Above the stack: for a temporary value, and for clear_slots to overshoot into.
constexpr std::uint32_t kSpareSlots = 4;

}  // namespace

Lowering::Lowering(const Function& function, Code& code, bool is_exact)
    : function_(function),
      instance_(*function.instance),
      module_(*instance_.module),
      code_(code),
      is_exact_(is_exact),
      form_(is_exact ? code.exact : code.fast),
      emitter_(form_, is_exact),
      validator_(module_) {}

std::uint32_t Lowering::slot_of(std::uint32_t height) const {
  return (code_.locals.size() + code_.rethrow_slot_count + height) * kSlotSize;
}

std::uint64_t Lowering::frame_bytes() const {
  return slot_of(greatest_height_ + kSpareSlots);
}

void Lowering::run() {
  validator_.start(function_.index);
  code_.locals.assign(validator_.locals().begin(), validator_.locals().end());
  const wasm::DefinedType& type = module_.function_type(function_.index);
  blocks_.push_back({.label = new_label(),
                     .slot = slot_of(0),
                     .arity = static_cast<std::uint32_t>(type.results.size()),
                     .carries_vector = std::ranges::contains(type.results, wasm::kV128)});
  if (const std::uint32_t count = slot_of(0) / kSlotSize - type.params.size(); count != 0) {
    Op& op = emitter_.emit(handlers::clear_slots(count));
    op.first = type.params.size() * kSlotSize;
    op.count = count;
  }
  while (const wasm::Instruction* instruction = validator_.read()) {
    height_ = validator_.stack().size();
    validator_.apply();
    greatest_height_ = std::max<std::uint32_t>(greatest_height_, validator_.stack().size());
    lower_instruction(*instruction);
  }
  finish();
}

void Lowering::lower_instruction(const wasm::Instruction& instruction) {
  emitter_.set_position(position_);
  if (lower_marker(instruction)) return track_stack_types();
  if (is_exact_) {
    describe_step(instruction);
    count_from_here(emitter_.emit(handlers::tick));
  }
  ++position_;
  if (!lower_control(instruction)) lower_value(instruction);
}

void Lowering::describe_step(const wasm::Instruction& instruction) {
  const auto top = [&] { return stack_entries_.empty() ? kNone : stack_entries_.back(); };
  StepInfo step{.offset = instruction.offset,
                .tick = emitter_.size(),
                .height = height_,
                .top_before = top(),
                .try_block = blocks_.back().try_inside};
  track_stack_types();
  step.top_after = top();
  // For control, the validator counts all that a branch carries or abandons.
  switch (instruction.opcode) {
    case Opcode::kUnreachable:
    case Opcode::kBr:
    case Opcode::kRethrow:
      break;
    case Opcode::kIf:
    case Opcode::kBrIf:
    case Opcode::kBrTable:
    case Opcode::kBrOnNull:
    case Opcode::kBrOnNonNull:
    case Opcode::kBrOnCast:
    case Opcode::kBrOnCastFail:
    case Opcode::kThrowRef:
      step.pop_count = 1;
      break;
    case Opcode::kReturn:
      step.pop_count = blocks_.front().arity;
      break;
    case Opcode::kThrow:
      step.pop_count = module_.tag_type(instruction.index).params.size();
      break;
    case Opcode::kReturnCall:
      step.pop_count = callee_type(instruction).params.size();
      break;
    case Opcode::kReturnCallIndirect:
    case Opcode::kReturnCallRef:
      step.pop_count = callee_type(instruction).params.size() + 1;
      break;
    default:
      step.pop_count = height_ - validator_.untouched_height();
      step.push_count = validator_.stack().size() - validator_.untouched_height();
  }
  code_.steps.push_back(step);
}

void Lowering::track_stack_types() {
  if (!is_exact_) return;
  const std::span<const wasm::ValueType> types = validator_.stack();
  std::size_t kept = validator_.untouched_height();
  while (kept < std::min(types.size(), stack_entries_.size()) &&
         code_.stack_entries[stack_entries_[kept]].type == types[kept]) {
    ++kept;
  }
  stack_entries_.resize(kept);
  for (const wasm::ValueType type : types.subspan(kept)) {
    code_.stack_entries.push_back({type, stack_entries_.empty() ? kNone : stack_entries_.back()});
    stack_entries_.push_back(code_.stack_entries.size() - 1);
  }
}

void Lowering::count_from_here(Op& op) {
  op.left = position_;
  counting_ops_.push_back(emitter_.size() - 1);
}

void Lowering::finish() {
  code_.step_count = position_;
  code_.has_try_blocks = !try_blocks_.empty();
  if (is_exact_) code_.try_blocks = std::move(try_blocks_);
  for (const std::uint32_t op : counting_ops_) form_.ops[op].left = position_ - form_.ops[op].left;
  for (const Jump& jump : jumps_) {
    const Label& label = form_.labels[form_.sites[jump.op].label];
    Op& op = form_.ops[jump.op];
    op.jump = static_cast<i32>(label.op - jump.op) * static_cast<i32>(sizeof(Op));
    op.credit_change = static_cast<i32>(label.position - jump.from_position);
  }
  form_.ops.shrink_to_fit();
  form_.sites.shrink_to_fit();
  form_.deferred.shrink_to_fit();
}

void lower(Function& function) {
  const std::vector<Memory*>& memories = function.instance->memories;
  function.memory = memories.empty() ? nullptr : &memories[0]->contents;
  // Few functions rethrow. Those are lowered again, once it is known how many slots they need.
  for (std::uint32_t rethrow_slots = 0;;) {
    function.code = std::make_unique<Code>();
    function.code->rethrow_slot_count = rethrow_slots;
    Lowering lowering(function, *function.code, false);
    lowering.run();
    function.frame_bytes = lowering.frame_bytes();
    if (lowering.needed_rethrow_slots() == rethrow_slots) return;
    rethrow_slots = lowering.needed_rethrow_slots();
  }
}

const Code& exact_code(const Function& function) {
  if (!function.code->has_exact_form()) Lowering(function, *function.code, true).run();
  return *function.code;
}

}  // namespace borescope::interp
