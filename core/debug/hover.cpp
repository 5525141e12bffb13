#include "core/debug/hover.h"

#include "core/base/text.h"
#include "core/debug/locations.h"
#include "core/debug/values/tokens.h"

namespace borescope::replay {
namespace {

// The name at `column`, with the members and simple subscripts that lead up to it.
std::string_view path_at(std::string_view text, std::size_t column) {
  if (column >= text.size() || !Tokens::is_letter(text[column])) return {};
  std::size_t end = column;
  while (end < text.size() && Tokens::is_letter(text[end])) ++end;
  std::string_view before = text.substr(0, column);
  while (true) {
    while (!before.empty() && Tokens::is_letter(before.back())) before.remove_suffix(1);
    const bool is_member = before.ends_with('.') && !before.ends_with("..");
    if (!is_member && !before.ends_with("->") && !before.ends_with("::")) break;
    before.remove_suffix(is_member ? 1 : 2);
    while (before.ends_with(']') && before.contains('['))
      before = before.substr(0, before.rfind('['));
  }
  return text.substr(before.size(), end - before.size());
}

bool names_only(const Expression& expression, std::span<const dwarf::Variable* const> visible) {
  const dwarf::Variable* variable = expression.variable;
  if (expression.kind == Expression::Kind::kLocal || expression.kind == Expression::Kind::kGlobal ||
      (variable != nullptr && variable->block != nullptr &&
       !std::ranges::contains(visible, variable))) {
    return false;
  }
  return std::ranges::all_of(expression.operands,
                             [&](const Expression& each) { return names_only(each, visible); });
}

}  // namespace

std::optional<std::string> hover_text(const Scope& scope, const std::string& file,
                                      std::uint32_t line, std::string_view text,
                                      std::size_t column) {
  const std::string_view path = path_at(text, column);
  const ModuleSymbols* module = scope.code().module;
  if (path.empty() || module == nullptr || std::isdigit(path.front() & 0x7f) != 0) return {};
  // Names mean what they do on that line, which may be another function's.
  for (const interp::CodeLocation location : locations_of_line(*module, file, line)) {
    const Result<Expression> expression =
        parse_expression(path, CodeScope::at(*module, location.offset));
    if (!expression || !names_only(*expression, scope.code().variables())) continue;
    if (const Result<Datum> datum = scope.evaluate(*expression)) {
      return printable(path) + " = " + datum_text(scope.reader(), *datum, {.most_length = 400});
    }
  }
  return std::nullopt;
}

}  // namespace borescope::replay
