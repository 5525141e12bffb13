#include "core/dap/variables.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/dap/addresses.h"
#include "core/interp/value_text.h"
#include "core/replay/numbers.h"

namespace borescope::dap {
namespace {

using replay::Datum;
using replay::NamedDatum;
using replay::Scope;

// For an editor that does not ask for pages.
constexpr std::uint64_t kMostChildren = 1000;
constexpr std::size_t kLongestSummary = 200;

// A variable that an inner one hides becomes "name @2".
replay::Parts as_parts(std::vector<NamedDatum> data) {
  std::map<std::string, int> uses;
  for (NamedDatum& each : data) {
    if (const int use = ++uses[each.name]; use > 1) each.name += fmt::format(" @{}", use);
  }
  const auto all = std::make_shared<std::vector<NamedDatum>>(std::move(data));
  return {all->size(), [all](std::uint64_t index) { return (*all)[index]; }};
}

bool is_same(const Datum& one, const Datum& other) {
  return one.type == other.type && one.address == other.address && one.bytes == other.bytes &&
         one.wasm_value == other.wasm_value && one.home().kind == other.home().kind &&
         one.home().index == other.home().index;
}

// Only one that has been tried: names can be hidden, and not every part has one.
std::optional<std::string> expression_of(const Scope& scope, const std::string& parent,
                                         const NamedDatum& child) {
  const bool is_plain = parent.find_first_of(" *&()+-/@") == parent.npos;
  const std::string owner = is_plain ? parent : "(" + parent + ")";
  const std::string text = parent.empty()                ? child.name
                           : child.name == "*"           ? "*" + owner
                           : child.name.starts_with('[') ? owner + child.name
                                                         : owner + "." + child.name;
  const Result<Datum> found = scope.evaluate(text);
  const Result<Datum> meant =
      replay::catching_faults([&] { return scope.reader().referent(child.datum); });
  return found && meant && is_same(*found, *meant) ? std::optional(text) : std::nullopt;
}

// Where a pointer or a Wasm integer points, or where anything else lies.
std::optional<std::string> memory_of(const replay::DatumReader& reader, const Datum& datum) {
  const auto found = replay::catching_faults([&]() -> std::optional<std::string> {
    using Kind = dwarf::Type::Kind;
    const dwarf::Type& type = reader.type_of(datum);
    std::optional<std::uint64_t> address = datum.address;
    if (type.kind == Kind::kPointer || type.kind == Kind::kReference ||
        (replay::is_wasm_type(type) && type.kind == Kind::kInteger)) {
      address = reader.integer(datum) & (type.size <= 4 ? UINT32_MAX : UINT64_MAX);
    }
    const interp::Memory& memory = reader.memory();
    if (!address || *address >= memory.contents.size()) return std::nullopt;
    return memory_reference(memory.address, *address);
  });
  return found.value_or(std::nullopt);
}

bool wants_hex(const Arguments& arguments) {
  return arguments.object("format").flag("hex");
}

}  // namespace

std::uint64_t Variables::add(Parent parent) {
  parents_.push_back(std::move(parent));
  return first_reference_ + parents_.size() - 1;
}

void Variables::forget() {
  first_reference_ += parents_.size();
  parents_.clear();
}

const Variables::Parent& Variables::parent_of(const Arguments& arguments) const {
  const std::uint64_t index = arguments.count("variablesReference").value_or(0) - first_reference_;
  if (index >= parents_.size()) throw Refusal{"that variable is from another step"};
  return parents_[index];
}

Json Variables::describe(const Scope& scope, const Datum& datum,
                         const std::optional<std::string>& expression,
                         const replay::TextStyle& style) {
  const replay::DatumReader& reader = scope.reader();
  const std::optional<interp::Value>& plain = datum.wasm_value;
  Json variable = {
      {"value", plain ? to_text(reader.store(), *plain) : datum_text(reader, datum, style)},
      {"type", plain ? to_string(plain->type) : printable(datum.type->full_name())},
      {"variablesReference", 0}};
  if (const auto memory = memory_of(reader, datum)) variable["memoryReference"] = *memory;
  if (const replay::Parts parts = parts_of(reader, datum); parts.count != 0) {
    const bool is_indexed = parts.at(0).name == "[0]";
    variable["variablesReference"] = add({scope, parts, expression, is_indexed});
    variable[is_indexed ? "indexedVariables" : "namedVariables"] =
        std::min<std::uint64_t>(parts.count, INT32_MAX);
  }
  return variable;
}

Json Variables::scopes(const Scope& scope) {
  Json all = Json::array();
  const auto offer = [&](const char* name, const char* hint, std::vector<NamedDatum> data,
                         bool is_always_shown = false) {
    if (data.empty() && !is_always_shown) return;
    const std::size_t count = data.size();
    all.push_back({{"name", name},
                   {"variablesReference", add({scope, as_parts(std::move(data)), ""})},
                   {"namedVariables", count},
                   {"expensive", count > kMostChildren}});
    if (hint != nullptr) all.back()["presentationHint"] = hint;
  };
  const bool has_source = scope.code().block != nullptr;
  offer("Locals", "locals", scope.variables(), has_source);
  offer("Globals", nullptr, scope.global_variables());
  offer("Wasm locals", has_source ? "registers" : "locals", scope.wasm_locals());
  offer("Wasm stack", "registers", scope.wasm_stack(), scope.code().function.has_value());
  offer("Wasm globals", "registers", scope.wasm_globals());
  return {{"scopes", std::move(all)}};
}

Json Variables::children(const Arguments& arguments) {
  const Parent& parent = parent_of(arguments);
  Json all = Json::array();
  if (arguments.text("filter") == (parent.is_indexed ? "named" : "indexed")) {
    return {{"variables", all}};
  }
  const replay::TextStyle style{.is_hex = wants_hex(arguments), .most_length = kLongestSummary};
  const std::uint64_t first = std::min(arguments.count("start").value_or(0), parent.parts.count);
  std::uint64_t count = parent.parts.count - first;
  if (const auto asked = arguments.count("count"); asked > 0U) count = std::min(count, *asked);
  const std::uint64_t shown = parent.is_indexed ? std::min(count, kMostChildren) : count;
  for (std::uint64_t index = first; index < first + shown; ++index) {
    const NamedDatum child = parent.parts.at(index);
    const std::optional<std::string> expression = parent.expression.and_then(
        [&](const std::string& text) { return expression_of(parent.scope, text, child); });
    Json& variable = all.emplace_back(describe(parent.scope, child.datum, expression, style));
    variable["name"] = child.name;
    if (expression) variable["evaluateName"] = *expression;
  }
  if (shown < count) {
    all.push_back({{"name", "…"},
                   {"value", fmt::format("{} more", count - shown)},
                   {"variablesReference", 0}});
  }
  return {{"variables", std::move(all)}};
}

Json Variables::result(const Scope& scope, const std::string& expression,
                       const Arguments& arguments) {
  const Datum datum = needed(scope.evaluate(expression));
  replay::TextStyle style{.is_hex = wants_hex(arguments)};
  const std::string context = arguments.text("context");
  if (context == "hover" || context == "watch") style.most_length = kLongestSummary;
  Json answer = describe(scope, datum, expression, style);
  answer["result"] = std::move(answer["value"]);
  answer.erase("value");
  return answer;
}

std::pair<Scope, Datum> Variables::find(const Arguments& arguments) const {
  const Parent& parent = parent_of(arguments);
  const std::string name = arguments.text("name");
  std::uint64_t index = 0;
  if (parent.is_indexed && name.size() > 2) {
    index = replay::parse_number(name.substr(1, name.size() - 2)).value_or(UINT64_MAX);
  }
  for (; index < parent.parts.count; ++index) {
    NamedDatum child = parent.parts.at(index);
    if (child.name == name) return {parent.scope, std::move(child.datum)};
    if (parent.is_indexed) break;
  }
  throw Refusal{"there is no variable " + printable(name)};
}

}  // namespace borescope::dap
