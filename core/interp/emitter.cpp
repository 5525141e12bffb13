#include "core/interp/emitter.h"

#include "core/interp/handlers.h"

namespace borescope::interp {
namespace {

// Every operation that can trap lists them, so their number must be bounded.
constexpr std::size_t kMostDeferredValues = 8;

}  // namespace

Op& Emitter::emit(Handler handler) {
  last_result_.reset();
  last_condition_.reset();
  form_.sites.push_back({.position = position_});
  return form_.ops.emplace_back(Op{.handler = handler});
}

Op& Emitter::emit_fallible(Handler handler) {
  Op& op = emit(handler);
  form_.sites.back().first_deferred = form_.deferred.size();
  form_.sites.back().deferred_count = deferred_.size();
  form_.deferred.insert(form_.deferred.end(), deferred_.begin(), deferred_.end());
  return op;
}

void Emitter::produce(std::uint32_t slot, Accumulator accumulator) {
  form_.ops.back().result = slot;
  drop_from(slot);
  if (is_exact_) return;
  if (accumulator != Accumulator::kNeither) held_[static_cast<int>(accumulator)] = slot;
  last_result_ = accumulator;
}

void Emitter::compute(const Condition& condition, std::uint32_t slot) {
  Op& op = emit(binary_handler(condition.opcode, condition.first.source, condition.second.source));
  op.first = condition.first.slot;
  op.second = condition.second.slot;
  op.constant = condition.second.constant;
  produce(slot, Accumulator::kInteger);
  last_condition_ = condition;
}

void Emitter::push_constant(std::uint32_t slot, std::uint64_t bits) {
  defer({.slot = slot, .is_constant = true, .source = bits});
}

void Emitter::push_local(std::uint32_t slot, std::uint32_t local, bool is_vector) {
  defer({.slot = slot, .is_vector = is_vector, .source = local});
}

void Emitter::defer(const DeferredValue& value) {
  if (is_exact_) return write(value.slot, value);
  if (deferred_.size() == kMostDeferredValues) {
    write(deferred_.front().slot, deferred_.front());
    deferred_.erase(deferred_.begin());
  }
  deferred_.push_back(value);
}

void Emitter::write(std::uint32_t destination, const DeferredValue& value) {
  if (!value.is_constant && value.source == destination) return;
  Op& op = emit(value.is_constant ? handlers::constant
                : value.is_vector ? handlers::copy_vector
                                  : handlers::copy);
  op.result = destination;
  op.first = static_cast<std::uint32_t>(value.source);
  op.constant = value.source;
  forget(destination);
}

void Emitter::copy(std::uint32_t destination, std::uint32_t slot, bool is_vector) {
  const DeferredValue* deferred = find(slot);
  write(destination,
        deferred != nullptr ? *deferred : DeferredValue{.is_vector = is_vector, .source = slot});
}

void Emitter::assign(std::uint32_t local, std::uint32_t slot, bool is_vector) {
  settle_if([&](const DeferredValue& value) {
    return !value.is_constant && value.source == local && value.slot != slot;
  });
  if (has_just_produced(slot)) {
    form_.ops.back().result = local;
    forget(local);
    if (last_result_ != Accumulator::kNeither) held_[static_cast<int>(*last_result_)] = local;
    last_result_.reset();
  } else {
    copy(local, slot, is_vector);
  }
  drop_from(slot);
}

void Emitter::drop_from(std::uint32_t slot) {
  while (!deferred_.empty() && deferred_.back().slot >= slot) deferred_.pop_back();
  for (std::uint32_t& held : held_) {
    if (held >= slot) held = kNone;
  }
}

Operand Emitter::operand(std::uint32_t slot, Accumulator accumulator) const {
  if (const DeferredValue* deferred = find(slot)) {
    if (deferred->is_constant) return {.source = Source::kConstant, .constant = deferred->source};
    slot = static_cast<std::uint32_t>(deferred->source);
  }
  const bool is_held =
      accumulator != Accumulator::kNeither && held_[static_cast<int>(accumulator)] == slot;
  return {.source = is_held ? Source::kAccumulator : Source::kSlot, .slot = slot};
}

Operand Emitter::variable_operand(std::uint32_t slot, Accumulator accumulator) {
  settle_if([&](const DeferredValue& value) { return value.slot == slot && value.is_constant; });
  return operand(slot, accumulator);
}

Condition Emitter::pop_condition(std::uint32_t slot, wasm::Opcode not_equal) {
  Condition condition;
  if (last_condition_ && has_just_produced(slot)) {
    condition = *last_condition_;
    form_.ops.pop_back();
    form_.sites.pop_back();
    last_result_.reset();
  } else {
    condition = {not_equal, variable_operand(slot, Accumulator::kInteger), {Source::kConstant}};
  }
  drop_from(slot);
  return condition;
}

template <typename Predicate>
void Emitter::settle_if(Predicate predicate) {
  for (const DeferredValue& value : deferred_) {
    if (predicate(value)) write(value.slot, value);
  }
  std::erase_if(deferred_, predicate);
}

void Emitter::settle_from(std::uint32_t slot) {
  settle_if([&](const DeferredValue& value) { return value.slot >= slot; });
}

void Emitter::join() {
  held_ = {kNone, kNone};
  last_result_.reset();
}

const DeferredValue* Emitter::find(std::uint32_t slot) const {
  const auto found = std::ranges::find(deferred_, slot, &DeferredValue::slot);
  return found != deferred_.end() ? &*found : nullptr;
}

void Emitter::forget(std::uint32_t slot) {
  for (std::uint32_t& held : held_) {
    if (held == slot) held = kNone;
  }
}

bool Emitter::has_just_produced(std::uint32_t slot) const {
  return last_result_ && form_.ops.back().result == slot && find(slot) == nullptr;
}

}  // namespace borescope::interp
