#include "core/debug/values/names.h"

#include <fmt/format.h>

#include <charconv>
#include <ranges>

#include "core/debug/values/datum_reader.h"
#include "core/replay/numbers.h"

namespace borescope::replay {
namespace {

using dwarf::Type;
using Kind = Expression::Kind;

constexpr int kMostBases = 100;
constexpr int kMostStars = 16;

Datum typed_integer(std::uint64_t number, std::string_view suffix) {
  const bool is_wide = number > UINT32_MAX || suffix.contains("ll") || suffix.contains("LL");
  const bool is_signed =
      number <= (is_wide ? INT64_MAX : INT32_MAX) && suffix.find_first_of("uU") == suffix.npos;
  return make_integer(wasm_type(is_wide ? wasm::kI64 : wasm::kI32, is_signed), number);
}

Datum take_number(Tokens& tokens) {
  Tokens after = tokens;
  const std::string_view word = after.word();
  const std::string_view digits = word.substr(0, word.find_last_not_of("uUlL") + 1);
  const bool has_fraction = after.rest.starts_with('.') && !word.starts_with("0x");
  if (const auto number = parse_number(digits); number && !has_fraction) {
    tokens = after;
    return typed_integer(*number, word.substr(digits.size()));
  }
  double real = 0;
  const auto [end, error] = std::from_chars(tokens.rest.begin(), tokens.rest.end(), real);
  const std::string_view text = tokens.take_length(end - tokens.rest.begin());
  if (error != std::errc() || text.find_first_of(".eE") == text.npos) {
    throw ValueFault{fmt::format("{} is not a number of at most 64 bits", word)};
  }
  return make_float(wasm_type(tokens.take_word("f") ? wasm::kF32 : wasm::kF64), real);
}

std::string take_quoted(Tokens& tokens, char quote) {
  std::string text;
  while (!tokens.rest.starts_with(quote)) {
    const bool is_escaped = tokens.rest.starts_with('\\');
    if (tokens.rest.size() < 2) throw ValueFault{fmt::format("a closing {} is missing", quote)};
    const char next = tokens.take_length(1 + is_escaped).back();
    const std::size_t special = is_escaped ? std::string_view("ntr0").find(next) : text.npos;
    if (is_escaped && special == text.npos && Tokens::is_letter(next)) {
      throw ValueFault{fmt::format("the escape \\{} is not understood", next)};
    }
    text += special != text.npos ? "\n\t\r"[special] : next;
  }
  tokens.take_length(1);
  return text;
}

bool has_member(const dwarf::DebugInfo& types, const Type& owner, std::string_view name,
                int& budget) {
  const Type& type = types.resolve(owner);
  if (!type.is_aggregate() || --budget < 0) return false;
  return std::ranges::any_of(types.layout_of(type).members, [&](const dwarf::Member& member) {
    return member.name.empty() ? has_member(types, *member.type, name, budget)
                               : member.name == name;
  });
}

std::optional<Expression> find_source_name(std::string_view name, const CodeScope& scope) {
  const dwarf::DebugInfo& types = scope.module->debug_info();
  const bool is_rooted = name.starts_with("::");
  const std::vector<const dwarf::Variable*> variables = scope.variables();
  const auto named = [&](std::string_view wanted) {
    const auto found = std::ranges::find(variables, wanted, &dwarf::Variable::name);
    return Expression{.kind = Kind::kVariable,
                      .variable = found != variables.end() ? *found : nullptr};
  };
  if (Expression local = named(name); local.variable != nullptr) return local;
  if (const Expression self = named("this"); self.variable != nullptr) {
    const Type* owner = types.resolve(*self.variable->type).target;
    if (int budget = kMostBases; owner != nullptr && has_member(types, *owner, name, budget)) {
      return Expression{Kind::kMember, std::string(name), {self}};
    }
  }
  if (is_rooted) name.remove_prefix(2);
  const dwarf::Block* near = is_rooted ? nullptr : scope.block;
  if (const dwarf::Variable* global = types.find_global(name, near)) {
    return Expression{.kind = Kind::kVariable, .variable = global};
  }
  return types.find_enumerator(name, near).transform([](const auto& found) {
    return Expression{.constant = make_integer(*found.first, found.second)};
  });
}

std::optional<Expression> find_wasm_name(std::string_view word, const CodeScope& scope) {
  const auto search = [&](wasm::NameKind kind, std::uint32_t owner) -> std::optional<Expression> {
    const auto& names = scope.module->names.all();
    for (const auto& [key, name] : std::ranges::subrange(names.lower_bound({kind, owner, 0}),
                                                         names.lower_bound({kind, owner + 1, 0}))) {
      const std::string shown = wasm_name(name, {});
      if (shown.empty() || (word != shown && word != shown.substr(1))) continue;
      return Expression{.kind = kind == wasm::NameKind::kLocal ? Kind::kLocal : Kind::kGlobal,
                        .operands = {{.constant = typed_integer(std::get<2>(key), {})}}};
    }
    return std::nullopt;
  };
  return scope.function
      .and_then([&](std::uint32_t function) { return search(wasm::NameKind::kLocal, function); })
      .or_else([&] { return search(wasm::NameKind::kGlobal, 0); });
}

// "unsigned long int" gives "unsigned long".
std::string take_integer_words(Tokens& tokens) {
  bool is_unsigned = false;
  bool is_signed = false;
  bool is_int = false;
  std::string size;
  for (Tokens ahead = tokens;; tokens = ahead) {
    const std::string_view word = ahead.word();
    if (word == "char" || word == "short" || word == "long") {
      size += (size.empty() ? "" : " ") + std::string(word);
    } else if (word != "unsigned" && word != "signed" && word != "int") {
      break;
    }
    is_unsigned |= word == "unsigned";
    is_signed |= word == "signed";
    is_int = true;
  }
  if (!is_int) return {};
  return (is_unsigned                   ? "unsigned "
          : is_signed && size == "char" ? "signed "
                                        : "") +
         (size.empty() ? "int" : size);
}

// With its template arguments, as DWARF spells them.
std::string_view take_type_name(Tokens& tokens) {
  tokens.at_end();
  const std::string_view start = tokens.rest;
  while (!tokens.path().empty() && tokens.rest.starts_with('<')) {
    int depth = 0;
    do {
      const char next = tokens.take_length(1).front();
      depth += next == '<' ? 1 : next == '>' ? -1 : 0;
    } while (depth > 0 && !tokens.rest.empty());
    if (!tokens.rest.starts_with("::")) break;
  }
  return start.substr(0, start.size() - tokens.rest.size());
}

// As <stdint.h> has them, for a program that never names them.
const Type* standard_integer(std::string_view name, std::uint32_t pointer_size) {
  if (name == "size_t" || name == "uintptr_t") return builtin_type("usize", pointer_size);
  const bool is_unsigned = name.starts_with('u');
  name.remove_prefix(is_unsigned);
  if (!name.starts_with("int") || !name.ends_with("_t")) return nullptr;
  return builtin_type((is_unsigned ? "u" : "i") + std::string(name.substr(3, name.size() - 5)));
}

const Type* take_named_type(Tokens& tokens, const CodeScope& scope) {
  const dwarf::DebugInfo& types = scope.module->debug_info();
  if (const std::string name = take_integer_words(tokens); !name.empty()) {
    return builtin_type(name, types.pointer_size());
  }
  const bool is_tagged = tokens.take_word("struct") || tokens.take_word("class") ||
                         tokens.take_word("union") || tokens.take_word("enum");
  const std::string_view name = take_type_name(tokens);
  if (name.empty() || name.starts_with('$') || std::isdigit(name.front() & 0x7f) != 0)
    return nullptr;
  if (!is_tagged && (find_source_name(name, scope) || find_wasm_name(name, scope))) return nullptr;
  if (const Type* builtin = builtin_type(name, types.pointer_size())) return builtin;
  const Type* declared = types.find_type(name, scope.block);
  return declared != nullptr ? declared : standard_integer(name, types.pointer_size());
}

}  // namespace

CodeScope CodeScope::at(const ModuleSymbols& module, std::uint32_t offset) {
  return {&module, module.module->function_at(offset), module.debug_info().block_at(offset)};
}

std::vector<const dwarf::Variable*> CodeScope::variables() const {
  std::vector<const dwarf::Variable*> all;
  for (const dwarf::Block* each = block; each != nullptr; each = each->parent) {
    std::ranges::copy(module->debug_info().variables_of(*each), std::back_inserter(all));
    if (each->kind != dwarf::Block::Kind::kLexical) break;
  }
  return all;
}

std::string CodeScope::local_name(std::uint32_t index) const {
  return wasm_name(function ? module->names.find(wasm::NameKind::kLocal, index, *function) : "",
                   fmt::format("local[{}]", index));
}

std::string CodeScope::global_name(std::uint32_t index) const {
  return wasm_name(module->names.find(wasm::NameKind::kGlobal, index),
                   fmt::format("global[{}]", index));
}

std::optional<Datum> take_literal(Tokens& tokens) {
  if (tokens.at_end()) return std::nullopt;
  if (tokens.rest.front() >= '0' && tokens.rest.front() <= '9') return take_number(tokens);
  if (tokens.take("'")) {
    const std::string text = take_quoted(tokens, '\'');
    if (text.size() != 1) throw ValueFault{"single quotes hold one ASCII character"};
    return make_integer(*builtin_type("char"), text.front());
  }
  if (tokens.take("\"")) {
    static const Type kText{.kind = Type::Kind::kOpaque, .name = "a string literal"};
    return Datum{.type = &kText, .bytes = take_quoted(tokens, '"')};
  }
  if (tokens.take_word("true")) return make_integer(*builtin_type("bool"), 1);
  if (tokens.take_word("false")) return make_integer(*builtin_type("bool"), 0);
  if (tokens.take_word("nullptr") || tokens.take_word("NULL")) return typed_integer(0, {});
  return std::nullopt;
}

std::optional<Expression> take_source_name(Tokens& tokens, const CodeScope& scope) {
  if (scope.watched && tokens.take_word("$_")) return Expression{.constant = *scope.watched};
  Tokens after = tokens;
  const std::string_view name = after.path();
  if (scope.module == nullptr || name.empty() || name.starts_with('$')) return std::nullopt;
  std::optional<Expression> found = find_source_name(name, scope);
  if (found) tokens = after;
  return found;
}

std::optional<Expression> take_wasm_name(Tokens& tokens, const CodeScope& scope) {
  if (scope.module == nullptr || tokens.at_end()) return std::nullopt;
  // A name may hold dots, dashes and more, so the longer readings are tried first.
  for (const char* enders : {" \t+*()[]", " \t+-*()[].", ""}) {
    Tokens after = tokens;
    const std::string_view word =
        *enders != '\0' ? after.take_length(after.rest.find_first_of(enders)) : after.word();
    if (std::optional<Expression> found = find_wasm_name(word, scope)) {
      tokens = after;
      return found;
    }
  }
  return std::nullopt;
}

const Type* take_type(Tokens& tokens, const CodeScope& scope) {
  if (scope.module == nullptr) return nullptr;
  Tokens after = tokens;
  const auto skip_qualifiers = [&] {
    while (after.take_word("const") || after.take_word("volatile")) continue;
  };
  int stars = 0;
  while (after.take("*const ") || after.take("*mut ")) ++stars;
  skip_qualifiers();
  const Type* type = take_named_type(after, scope);
  // In Rust, a star after a type multiplies.
  const auto ends_type = [](Tokens ahead) {
    return ahead.take("*") &&
           (ahead.at_end() || ahead.sees("*") || ahead.sees(")") || ahead.take_word("const"));
  };
  for (skip_qualifiers(); ends_type(after) && after.take("*"); skip_qualifiers()) ++stars;
  if (type == nullptr || stars > kMostStars) return nullptr;
  while (stars-- > 0) type = &scope.module->debug_info().pointer_to(*type);
  tokens = after;
  return type;
}

}  // namespace borescope::replay
