#include "core/debug/values/scope.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/debug/values/locator.h"
#include "core/debug/values/operators.h"

namespace borescope::replay {
namespace {

using Kind = Expression::Kind;
using TypeKind = dwarf::Type::Kind;

constexpr std::uint64_t kDefaultSize = 4;

DatumReader make_reader(const interp::Store& store, const interp::Thread& thread,
                        const Symbols& symbols, std::uint32_t frame) {
  const interp::Instance* instance = nullptr;
  for (; instance == nullptr && frame < thread.depth(); ++frame) {
    instance = thread.frame(frame).function->instance;
  }
  const interp::Arena<interp::Instance>& all = store.instances();
  if (instance == nullptr && all.size() != 0) instance = &all[all.size() - 1];
  const bool has_memory = instance != nullptr && !instance->memories.empty();
  return {store, symbols, instance, has_memory ? instance->memories.front() : nullptr};
}

template <typename T>
T needed(Result<T> result) {
  if (!result) throw ValueFault{std::move(result.error().message)};
  return std::move(*result);
}

interp::AddressRange range_of(const DatumReader& reader, const Datum& datum) {
  const dwarf::Type& type = reader.type_of(datum);
  if (datum.address && (type.is_aggregate() || type.kind == TypeKind::kArray)) {
    return {*datum.address, std::max<std::uint64_t>(datum.home().size, 1)};
  }
  const auto number = static_cast<std::uint64_t>(reader.integer(datum));
  const std::uint64_t size = type.target != nullptr ? reader.types().size_of(*type.target) : 0;
  return {type.size <= 4 ? number & UINT32_MAX : number, size != 0 ? size : kDefaultSize};
}

}  // namespace

Scope::Scope(const interp::Store& store, const interp::Thread& thread, const Symbols& symbols,
             std::uint32_t frame, const dwarf::Block* block)
    : thread_(&thread), frame_(frame), reader_(make_reader(store, thread, symbols, frame)) {
  if (instance() != nullptr) code_.module = &symbols.of(*instance()->module);
  const interp::Function* function =
      frame < thread.depth() ? thread.frame(frame).function : nullptr;
  if (function != nullptr && !function->is_host()) code_.function = function->index;
  code_.block = block;
}

Result<> Scope::choose_memory(std::uint64_t index) {
  if (instance() == nullptr || index >= instance()->memories.size()) {
    return failure(index == 0 ? "the module has no memory"
                              : fmt::format("the module has no memory {}", index));
  }
  reader_ = {reader_.store(), reader_.symbols(), instance(), instance()->memories[index]};
  return {};
}

Datum Scope::read(const dwarf::Variable& variable) const {
  if (variable.is_damaged) return {.type = variable.type, .absence = "in damaged DWARF"};
  const bool is_in_frame = variable.block != nullptr && code_.function;
  const dwarf::Location* location =
      variable.location_at(is_in_frame ? thread_->frame(frame_).offset : 0);
  if (location == nullptr) return {.type = variable.type, .absence = kOptimizedOut};
  const Locator locator = is_in_frame
                              ? Locator(reader_, *thread_, frame_, variable.block->function())
                              : Locator(reader_);
  return locator.locate(*location, *variable.type);
}

NamedDatum Scope::named(const dwarf::Variable& variable) const {
  return {printable(variable.name),
          catching_faults([&] {
            return read(variable);
          }).value_or(Datum{.type = variable.type, .absence = "outside the memory"})};
}

std::vector<NamedDatum> Scope::variables(Variables which) const {
  std::vector<const dwarf::Variable*> declared = code_.variables();
  std::ranges::stable_partition(declared, &dwarf::Variable::is_parameter);
  std::vector<NamedDatum> all;
  for (const dwarf::Variable* variable : declared) {
    if (which == (variable->is_parameter ? Variables::kLocals : Variables::kParameters)) continue;
    // Clang's own, for a range-based for loop or an array of variable length.
    const std::string_view stem = std::string_view(variable->name)
                                      .substr(0, variable->name.find_last_not_of("0123456789") + 1);
    constexpr std::string_view kHidden[] = {"__range", "__begin", "__end", "__vla_expr"};
    if (stem.size() < variable->name.size() && std::ranges::contains(kHidden, stem)) continue;
    all.push_back(named(*variable));
  }
  return all;
}

std::vector<NamedDatum> Scope::global_variables() const {
  std::vector<NamedDatum> all;
  if (!code_.function) return all;
  for (const auto* variable : reader_.types().globals_at(thread_->frame(frame_).offset)) {
    all.push_back(named(*variable));
  }
  return all;
}

std::vector<NamedDatum> Scope::wasm_locals() const {
  std::vector<NamedDatum> all;
  if (frame_ >= thread_->depth()) return all;
  for (std::uint32_t index = 0; const interp::Value& value : thread_->locals(frame_)) {
    all.push_back({code_.local_name(index), to_datum(value, {Home::Kind::kLocal, index})});
    ++index;
  }
  return all;
}

std::vector<NamedDatum> Scope::wasm_stack() const {
  std::vector<NamedDatum> all;
  if (frame_ >= thread_->depth()) return all;
  for (std::uint32_t index = 0; const interp::Value& value : thread_->stack(frame_)) {
    all.push_back({fmt::format("stack[{}]", index), to_datum(value, {Home::Kind::kStack, index})});
    ++index;
  }
  return all;
}

std::vector<NamedDatum> Scope::wasm_globals() const {
  std::vector<NamedDatum> all;
  for (std::uint32_t index = 0; instance() != nullptr && index < instance()->globals.size();
       ++index) {
    all.push_back({code_.global_name(index), wasm_value(Kind::kGlobal, index)});
  }
  return all;
}

Datum Scope::wasm_value(Kind list, __int128 number) const {
  const auto index = static_cast<std::uint32_t>(number);
  const bool is_in_frame = index == number && frame_ < thread_->depth();
  if (list == Kind::kGlobal) {
    if (index == number && instance() != nullptr && index < instance()->globals.size()) {
      return to_datum(instance()->global_value(index),
                      {Home::Kind::kGlobal, instance()->globals[index]->address});
    }
  } else if (list == Kind::kLocal) {
    if (const auto value = is_in_frame ? thread_->local(frame_, index) : std::nullopt) {
      return to_datum(*value, {Home::Kind::kLocal, index});
    }
  } else if (is_in_frame) {
    const std::vector<interp::Value> stack = thread_->stack(frame_);
    if (index < stack.size()) return to_datum(stack[index], {Home::Kind::kStack, index});
  }
  const char* name = list == Kind::kGlobal ? "global" : list == Kind::kLocal ? "local" : "stack";
  throw ValueFault{fmt::format("there is no {}[{}]", name, number)};
}

Datum Scope::operand(const Expression& expression, std::size_t index) const {
  return reader_.referent(value_of(expression.operands[index]));
}

Datum Scope::value_of(const Expression& expression) const {
  const auto size = [&](std::uint64_t number) {
    return make_integer(*builtin_type("unsigned long", reader_.types().pointer_size()), number);
  };
  const auto is_met = [&](std::size_t index) {
    return is_true(reader_, operand(expression, index));
  };
  switch (expression.kind) {
    case Kind::kConstant:
      return expression.constant;
    case Kind::kVariable:
      return read(*expression.variable);
    case Kind::kLocal:
    case Kind::kGlobal:
    case Kind::kStack:
      return wasm_value(expression.kind, reader_.integer(operand(expression, 0)));
    case Kind::kMember:
      return select_member(reader_, operand(expression, 0), expression.text);
    case Kind::kIndex:
      return select_element(reader_, operand(expression, 0),
                            reader_.integer(operand(expression, 1)));
    case Kind::kLength:
      return size(length_of(reader_, operand(expression, 0)));
    case Kind::kCast:
      return convert(reader_, operand(expression, 0), *expression.constant.type);
    case Kind::kSizeOf:
      return size(reader_.types().size_of(*operand(expression, 0).type));
    case Kind::kUnary:
      return apply_unary(reader_, expression.text, operand(expression, 0));
    case Kind::kChoice:
      return operand(expression, is_met(0) ? 1 : 2);
    case Kind::kBinary:
      break;
  }
  if (expression.text == "&&") return make_bool(is_met(0) && is_met(1));
  if (expression.text == "||") return make_bool(is_met(0) || is_met(1));
  return apply_binary(reader_, expression.text, operand(expression, 0), operand(expression, 1));
}

Result<Datum> Scope::evaluate(const Expression& expression) const {
  return catching_faults([&] { return reader_.referent(value_of(expression)); });
}

Result<Datum> Scope::evaluate(std::string_view text) const {
  return parse_expression(text, code_).and_then([&](const Expression& it) { return evaluate(it); });
}

Result<bool> Scope::holds(const Expression& condition) const {
  return catching_faults([&] { return is_true(reader_, reader_.referent(value_of(condition))); });
}

Result<interp::AddressRange> Scope::range(std::string_view text) const {
  return catching_faults([&] {
    const Datum start = needed(evaluate(needed(take_expression(text, code_))));
    interp::AddressRange range = range_of(reader_, start);
    if (text.empty()) return range;
    const __int128 size = reader_.integer(needed(evaluate(text)));
    if (size < 1 || size > UINT64_MAX) throw ValueFault{"the size must be at least 1"};
    range.size = static_cast<std::uint64_t>(size);
    return range;
  });
}

Result<Scope::Target> Scope::target(const Datum& datum) const {
  const Home home = datum.home();
  if (home.kind == Home::Kind::kGlobal) return Target{{interp::Place::Kind::kGlobal, home.index}};
  if (home.kind != Home::Kind::kMemory || home.size == 0) {
    return failure("the value is not in memory here: try origin");
  }
  return Target{{interp::Place::Kind::kMemory, home.index, {home.first_byte, home.size}},
                datum.address ? std::optional(datum) : std::nullopt};
}

Result<Scope::Target> Scope::target(std::string_view text) const {
  return catching_faults([&]() -> Target {
    std::string_view size = text;
    const Expression expression = needed(take_expression(size, code_));
    if ((expression.kind == Kind::kGlobal || !expression.is_plain_wasm()) && size.empty()) {
      const Datum datum = needed(evaluate(expression));
      const Result<Target> found = target(datum);
      if (found) return *found;
      reader_.bytes(datum);
      if (!datum.pieces.empty()) throw ValueFault{found.error().message};
    } else if (text.starts_with('*')) {
      text.remove_prefix(1);
    }
    return {{interp::Place::Kind::kMemory, reader_.memory().address, needed(range(text))}};
  });
}

}  // namespace borescope::replay
