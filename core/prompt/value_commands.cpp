// The commands that show values and types.

#include <fmt/ranges.h>

#include "core/base/text.h"
#include "core/interp/value_text.h"
#include "core/prompt/prompt.h"
#include "core/replay/numbers.h"

namespace borescope::replay {
namespace {

constexpr std::uint32_t kMostItemsShown = 32;
// In a list, where `print` can show more.
constexpr TextStyle kBrief{.most_length = 600};

Result<TextStyle> take_style(std::string_view& argument) {
  TextStyle style;
  if (!argument.starts_with('/')) return style;
  const std::string_view letters = argument.substr(1, argument.find_first_of(" \t") - 1);
  if (letters.find_first_not_of("xr") != letters.npos) {
    return failure("the formats are /x for hex and /r for the members of a library's types");
  }
  argument.remove_prefix(1 + letters.size());
  return TextStyle{.is_hex = letters.contains('x'), .is_raw = letters.contains('r')};
}

std::string fields_text(const DatumReader& reader, const interp::Value& value) {
  const interp::Reference object = value.reference();
  if (!value.type.is_reference() || object.kind() != interp::Reference::Kind::kObject) return {};
  const interp::Heap& heap = reader.store().heap();
  const std::uint32_t count = heap.field_count(object);
  std::string text;
  for (std::uint32_t index = 0; index < std::min(count, kMostItemsShown); ++index) {
    text += fmt::format("\n  {} = {}", reader.field_name(object, index),
                        result_text(reader, to_datum(heap.get(object, index))));
  }
  return count > kMostItemsShown ? fmt::format("{}\n  ... {} in all", text, count) : text;
}

}  // namespace

Result<std::string> Prompt::value_text(std::string_view argument) const {
  const Result<TextStyle> style = take_style(argument);
  if (!style) return std::unexpected(style.error());
  const Scope scope = session_.scope();
  return scope.evaluate(argument).and_then([&](const Datum& datum) {
    return catching_faults([&] {
      if (datum.address) scope.reader().read(*datum.address, datum.home().size != 0 ? 1 : 0);
      return result_text(scope.reader(), datum, *style) +
             (datum.wasm_value ? fields_text(scope.reader(), *datum.wasm_value) : "");
    });
  });
}

Result<> Prompt::print(const Request& request) {
  return value_text(request.argument).transform([&](const std::string& text) { say("{}", text); });
}

Result<const dwarf::Type*> Prompt::type_of(std::string_view text) const {
  const Scope scope = session_.scope();
  if (const dwarf::Type* type = parse_type(text, scope.code())) return type;
  return scope.evaluate(text).transform([](const Datum& datum) { return datum.type; });
}

Result<> Prompt::show_definition(const Request& request) {
  return type_of(request.argument).transform([&](const dwarf::Type* type) {
    say("type = {}", definition_text(session_.scope().reader().types(), *type));
  });
}

Result<> Prompt::show_type(const Request& request) {
  return type_of(request.argument).transform([&](const dwarf::Type* type) {
    say("type = {}", printable(type->full_name()));
  });
}

Result<> Prompt::display(const Request& request) {
  if (request.argument.empty()) {
    show_displays();
    return {};
  }
  return value_text(request.argument).transform([&](const std::string& text) {
    displays_[++last_display_] = request.argument;
    say("{}: {} = {}", last_display_, printable(request.argument), text);
  });
}

Result<> Prompt::undisplay(const Request& request) {
  if (request.argument.empty()) {
    displays_.clear();
  } else if (displays_.erase(parse_number(request.argument).value_or(0)) == 0) {
    return failure(fmt::format("there is no display {}", request.argument));
  }
  return {};
}

// Those whose names mean nothing here are left out.
void Prompt::show_displays() {
  for (const auto& [id, argument] : displays_) {
    std::string_view expression = argument;
    if (!take_style(expression) || !parse_expression(expression, session_.scope().code())) continue;
    const Result<std::string> text = value_text(argument);
    say("{}: {} = {}", id, printable(argument),
        text ? *text : "<error: " + printable(text.error().message) + ">");
  }
}

Result<> Prompt::info(const Request& request) {
  static constexpr std::string_view kTopics[] = {"locals",      "args",        "stack",
                                                 "globals",     "memories",    "tables",
                                                 "breakpoints", "watchpoints", "display"};
  const auto* topic = std::ranges::find_if(
      kTopics, [&](std::string_view name) { return name.starts_with(request.argument); });
  if (topic == std::end(kTopics)) {
    return failure(fmt::format("info knows {}", fmt::join(kTopics, ", ")));
  }
  if (topic->ends_with("points")) {
    list_points();
  } else if (*topic == "display") {
    for (const auto& [id, argument] : displays_) say("{}: {}", id, printable(argument));
    if (displays_.empty()) say("None.");
  } else if (*topic == "locals" || *topic == "args" || *topic == "stack") {
    if (session_.frame() == nullptr) return std::unexpected(wasm_frame().error());
    list_frame(*topic);
  } else if (const interp::Instance* instance = session_.scope().instance()) {
    list_instance(*topic, *instance);
  }
  return {};
}

void Prompt::list_data(std::span<const NamedDatum> data, std::string_view heading) {
  const Scope scope = session_.scope();
  if (!data.empty() && !heading.empty()) say("{}", heading);
  for (const auto& [name, datum] : data) {
    say("{} = {}", name,
        (is_wasm_type(*datum.type) ? result_text : datum_text)(scope.reader(), datum, kBrief));
  }
}

void Prompt::list_frame(std::string_view topic) {
  const Scope scope = session_.scope();
  std::vector<NamedDatum> plain = topic == "stack" ? scope.wasm_stack() : scope.wasm_locals();
  std::vector<NamedDatum> variables;
  if (topic == "locals") variables = scope.variables(Scope::Variables::kLocals);
  if (topic == "args") {
    variables = scope.variables(Scope::Variables::kParameters);
    const std::size_t count = debugger_.store().type_of(*session_.frame()->function).params.size();
    plain.resize(scope.code().block != nullptr ? 0 : count);
  }
  list_data(variables);
  list_data(plain, variables.empty() ? "" : "Wasm locals:");
  if (variables.empty() && plain.empty()) say("None.");
}

void Prompt::list_instance(std::string_view topic, const interp::Instance& instance) {
  if (topic == "globals") {
    const Scope scope = session_.scope();
    const std::vector<NamedDatum> variables = scope.global_variables();
    const std::vector<NamedDatum> plain = scope.wasm_globals();
    list_data(variables);
    list_data(plain, variables.empty() ? "" : "Wasm globals:");
    if (variables.empty() && plain.empty()) say("None.");
    return;
  }
  const std::size_t count = topic == "memories" ? instance.memories.size() : instance.tables.size();
  for (std::uint32_t index = 0; index < count; ++index) {
    if (topic == "memories") {
      say("memory {}: {:#x} bytes", index, instance.memories[index]->contents.size());
    } else {
      say("table {}: {} of {}", index, instance.tables[index]->size(),
          to_string(instance.module->tables[index].type));
    }
  }
  if (count == 0) say("None.");
}

Result<> Prompt::list_table(const Request& request) {
  const Result<std::uint64_t> index = request.split().first.count(0);
  const Result<std::uint64_t> first = request.split().second.count(0);
  if (!index || !first) return failure("usage: table [INDEX [FIRST]]");
  const interp::Instance* instance = session_.scope().instance();
  if (instance == nullptr || *index >= instance->tables.size())
    return failure(fmt::format("the module has no table {}", *index));
  const interp::Table& table = *instance->tables[*index];
  if (*first >= table.size())
    return failure(fmt::format("the table has {} elements", table.size()));
  const std::uint64_t end = std::min(table.size(), *first + kMostItemsShown);
  for (std::uint64_t element = *first; element < end; ++element) {
    const interp::Reference item = table.get(element);
    say("[{}] {}", element,
        item.kind() == interp::Reference::Kind::kFunction
            ? printable(debugger_.symbols().name(debugger_.store().functions()[item.payload()]))
            : to_text(debugger_.store(), interp::Value::of(table.type, item)));
  }
  if (end < table.size()) say("... {} in all", table.size());
  return {};
}

}  // namespace borescope::replay
