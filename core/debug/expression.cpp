#include "core/debug/expression.h"

#include <fmt/format.h>

#include <cstring>

#include "core/base/text.h"
#include "core/replay/numbers.h"

namespace borescope::replay {
namespace {

using interp::Value;

constexpr int kMostNesting = 64;
constexpr std::uint64_t kDefaultWatchSize = 4;

std::string shown(std::string_view name, std::string fallback) {
  return name.empty() ? std::move(fallback) : "$" + printable(name);
}

// Whether `word` is that name, with or without its $.
bool is_named(std::string_view word, std::string_view name) {
  return word == name || (name.starts_with('$') && word == name.substr(1));
}

}  // namespace

// Keeps its first error, and gives zeroes after it.
class Scope::Parser {
 public:
  Parser(const Scope& scope, std::string_view text)
      : scope_(scope), thread_(scope.debugger_.thread()), rest_(text) {}

  Value expression() {
    Value sum = term();
    while (true) {
      const bool adds = take("+");
      if (!adds && !take("-")) return sum;
      const std::uint64_t operand = integer(term());
      sum = number(adds ? integer(sum) + operand : integer(sum) - operand);
      global_.reset();
    }
  }

  std::uint64_t integer(const Value& value) {
    if (value.type != wasm::kI32 && value.type != wasm::kI64) {
      fail("expected an integer, found " + to_string(value.type));
    }
    return value.bits;
  }

  bool take(std::string_view token) {
    if (at_end() || !rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  bool at_end() {
    while (rest_.starts_with(' ') || rest_.starts_with('\t')) rest_.remove_prefix(1);
    return rest_.empty();
  }

  // The global, if the expression was nothing else.
  std::optional<std::uint32_t> global() const { return global_; }

  template <typename T>
  Result<T> finish(T result) {
    if (!at_end()) fail(fmt::format("did not expect '{}'", rest_));
    if (error_) return failure(*error_);
    return result;
  }

 private:
  static Value number(std::uint64_t bits) {
    return {bits > UINT32_MAX ? wasm::kI64 : wasm::kI32, bits};
  }

  Value fail(std::string message) {
    if (!error_) error_ = std::move(message);
    rest_ = {};
    return number(0);
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(fmt::format("expected '{}'", token));
  }

  std::string_view word(std::string_view enders = " \t+-*()[].") {
    at_end();
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(enders));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::uint64_t subscript() {
    const std::uint64_t index = integer(expression());
    expect("]");
    return index;
  }

  Value term() {
    if (++nesting_ > kMostNesting) return fail("the expression is nested too deeply");
    Value value = take("*") ? load(integer(term())) : primary();
    while (true) {
      if (take("[")) {
        value = field(value, std::to_string(subscript()));
      } else if (take(".")) {
        value = field(value, word());
      } else {
        --nesting_;
        return value;
      }
    }
  }

  Value primary() {
    if (take("(")) {
      const Value value = expression();
      expect(")");
      return value;
    }
    // A name may hold dots and dashes, so the longer reading is tried first.
    const std::string_view start = rest_;
    if (const std::optional<Value> value = variable(word(" \t+*()[]"))) return *value;
    rest_ = start;
    const std::string_view name = word();
    if (name.empty()) return fail("expected a number or a name");
    if (const std::optional<std::uint64_t> bits = parse_number(name)) return number(*bits);
    if (const std::optional<Value> value = variable(name)) return *value;
    if (take("[")) return element(name, subscript());
    return fail(fmt::format("there is no local or global {}", name));
  }

  std::vector<Value> locals() const {
    return scope_.frame_ < thread_.depth() ? thread_.locals(scope_.frame_) : std::vector<Value>();
  }

  std::uint32_t global_count() const {
    return scope_.instance() != nullptr ? scope_.instance()->globals.size() : 0;
  }

  Value read_global(std::uint32_t index) {
    global_ = index;
    return scope_.instance()->global_value(index);
  }

  std::optional<Value> variable(std::string_view name) {
    if (parse_number(name)) return std::nullopt;
    const std::vector<Value> values = locals();
    for (std::uint32_t index = 0; index < values.size(); ++index) {
      if (is_named(name, scope_.local_name(index))) return values[index];
    }
    for (std::uint32_t index = 0; index < global_count(); ++index) {
      if (is_named(name, scope_.global_name(index))) return read_global(index);
    }
    return std::nullopt;
  }

  Value element(std::string_view list, std::uint64_t index) {
    if (list == "global" && index < global_count()) return read_global(index);
    std::vector<Value> values;
    if (list == "local") values = locals();
    if (list == "stack" && scope_.frame_ < thread_.depth()) values = thread_.stack(scope_.frame_);
    return index < values.size() ? values[index]
                                 : fail(fmt::format("there is no {}[{}]", list, index));
  }

  Value load(std::uint64_t address) {
    global_.reset();
    const Result<const interp::Memory*> memory = scope_.memory();
    if (!memory) return fail(memory.error().message);
    Value value{(*memory)->limits.address_type()};
    const auto bytes = (*memory)->read(address, value.type == wasm::kI64 ? 8 : 4);
    if (!bytes) return fail(fmt::format("{:#x} is outside the memory", address));
    std::memcpy(&value.bits, bytes->data(), bytes->size());
    return value;
  }

  Value field(const Value& object, std::string_view name) {
    global_.reset();
    const interp::Heap& heap = scope_.debugger_.store().heap();
    const interp::Reference reference = object.reference();
    if (!object.type.is_reference() || reference.kind() != interp::Reference::Kind::kObject) {
      return fail("only a struct, an array or an exception has fields");
    }
    const std::uint32_t count = heap.field_count(reference);
    if (const auto index = parse_number(name); index && *index < count)
      return heap.get(reference, *index);
    const bool has_names = heap.header(reference).kind == interp::ObjectKind::kStruct;
    for (std::uint32_t index = 0; has_names && index < count; ++index) {
      if (is_named(name, scope_.field_name(reference, index))) return heap.get(reference, index);
    }
    return fail(fmt::format("the object has no field {}", name));
  }

  const Scope& scope_;
  const interp::Thread& thread_;
  std::string_view rest_;
  int nesting_ = 0;
  std::optional<std::uint32_t> global_;
  std::optional<std::string> error_;
};

Result<Value> Scope::evaluate(std::string_view text) const {
  Parser parser(*this, text);
  return parser.finish(parser.expression());
}

Result<interp::Place> Scope::place(std::string_view text) const {
  Parser parser(*this, text);
  const bool is_address = parser.take("*");
  const Value value = parser.expression();
  if (!is_address && parser.global() && parser.at_end()) {
    return parser.finish(interp::Place{interp::Place::Kind::kGlobal,
                                       instance()->globals[*parser.global()]->address});
  }
  interp::AddressRange range{parser.integer(value), kDefaultWatchSize};
  if (!parser.at_end()) range.size = parser.integer(parser.expression());
  if (const auto parsed = parser.finish(range); !parsed) return std::unexpected(parsed.error());
  if (range.size == 0) return failure("the size must be at least 1");
  return memory().transform([&](const interp::Memory* found) {
    return interp::Place{interp::Place::Kind::kMemory, found->address, range};
  });
}

const interp::Instance* Scope::instance() const {
  const interp::Thread& thread = debugger_.thread();
  for (std::uint32_t frame = frame_; frame < thread.depth(); ++frame) {
    if (const interp::Instance* found = thread.frame(frame).function->instance) return found;
  }
  const interp::Arena<interp::Instance>& all = debugger_.store().instances();
  return all.size() == 0 ? nullptr : &all[all.size() - 1];
}

Result<const interp::Memory*> Scope::memory() const {
  if (instance() == nullptr || memory_index_ >= instance()->memories.size()) {
    return failure(memory_index_ == 0 ? "the module has no memory"
                                      : fmt::format("the module has no memory {}", memory_index_));
  }
  return instance()->memories[memory_index_];
}

std::string Scope::local_name(std::uint32_t index) const {
  const interp::Function& function = *debugger_.thread().frame(frame_).function;
  std::string_view name;
  if (!function.is_host()) {
    name = debugger_.symbols()
               .of(*function.instance->module)
               .names.find(wasm::NameKind::kLocal, index, function.index);
  }
  return shown(name, fmt::format("local[{}]", index));
}

std::string Scope::global_name(std::uint32_t index) const {
  return shown(
      debugger_.symbols().of(*instance()->module).names.find(wasm::NameKind::kGlobal, index),
      fmt::format("global[{}]", index));
}

std::string Scope::field_name(interp::Reference object, std::uint32_t index) const {
  const interp::Store& store = debugger_.store();
  const auto [module, type] = store.origin(store.heap().header(object).type_id);
  std::string_view name;
  for (const auto& symbols : debugger_.symbols().modules()) {
    if (symbols->module.get() == module && module->types[type].form == wasm::TypeForm::kStruct) {
      name = symbols->names.find(wasm::NameKind::kField, index, type);
    }
  }
  return shown(name, std::to_string(index));
}

}  // namespace borescope::replay
