#include "core/debug/values/expression.h"

#include <fmt/format.h>

#include "core/debug/values/names.h"

namespace borescope::replay {
namespace {

using Kind = Expression::Kind;

constexpr int kMostNesting = 64;
// Evaluation recurses along a chain of operators too.
constexpr int kMostOperators = 500;

struct Operator {
  std::string_view text;
  int precedence;
};
// The longer first.
constexpr Operator kOperators[] = {{"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7},
                                   {">=", 7}, {"<<", 8}, {">>", 8}, {"|", 3},  {"^", 4},
                                   {"&", 5},  {"<", 7},  {">", 7},  {"@", 9},  {"+", 10},
                                   {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};

class Parser {
 public:
  Parser(std::string_view text, const CodeScope& scope) : tokens_{text}, scope_(scope) {}

  std::string_view rest() {
    tokens_.at_end();
    return tokens_.rest;
  }

  Expression expression() {
    Expression condition = binary(1);
    if (!tokens_.take("?")) return condition;
    count_operator();
    Expression if_true = expression();
    expect(":");
    return node(Kind::kChoice, {}, std::move(condition), std::move(if_true), expression());
  }

 private:
  void count_operator() {
    if (++operators_ > kMostOperators) throw ValueFault{"the expression is too long"};
  }

  template <typename... Operands>
  Expression node(Kind kind, std::string_view text, Operands... operands) {
    count_operator();
    Expression made{kind, std::string(text)};
    (made.operands.push_back(std::move(operands)), ...);
    return made;
  }

  Expression cast(const dwarf::Type& type, Expression operand) {
    Expression made = node(Kind::kCast, {}, std::move(operand));
    made.constant.type = &type;
    return made;
  }

  void expect(std::string_view token) {
    if (!tokens_.take(token)) throw ValueFault{fmt::format("expected '{}'", token)};
  }

  Expression binary(int least_precedence) {
    Expression left = unary();
    while (tokens_.take_word("as")) {
      const dwarf::Type* type = take_type(tokens_, scope_);
      if (type == nullptr) throw ValueFault{"expected a type after 'as'"};
      left = cast(*type, std::move(left));
    }
    while (true) {
      const auto* next = std::ranges::find_if(
          kOperators, [&](const Operator& each) { return tokens_.sees(each.text); });
      if (next == std::end(kOperators) || next->precedence < least_precedence) return left;
      tokens_.take(next->text);
      left = node(Kind::kBinary, next->text, std::move(left), binary(next->precedence + 1));
    }
  }

  const dwarf::Type* type_in_brackets() {
    Tokens after = tokens_;
    const dwarf::Type* type = after.take("(") ? take_type(after, scope_) : nullptr;
    if (type == nullptr || !after.take(")")) return nullptr;
    tokens_ = after;
    return type;
  }

  Expression unary() {
    if (++nesting_ > kMostNesting) throw ValueFault{"the expression is nested too deeply"};
    Expression made = prefixed();
    --nesting_;
    return made;
  }

  Expression prefixed() {
    for (const char* prefix : {"*", "&", "-", "+", "!", "~"}) {
      if (tokens_.take(prefix)) return node(Kind::kUnary, prefix, unary());
    }
    if (tokens_.take_word("sizeof")) {
      const dwarf::Type* type = type_in_brackets();
      return node(Kind::kSizeOf, {}, type != nullptr ? Expression{.constant = {type}} : unary());
    }
    if (const dwarf::Type* type = type_in_brackets()) return cast(*type, unary());
    return suffixed(primary());
  }

  Expression subscript() {
    Expression index = expression();
    expect("]");
    return index;
  }

  Expression suffixed(Expression value) {
    while (true) {
      if (tokens_.take("[")) {
        value = node(Kind::kIndex, {}, std::move(value), subscript());
      } else if (tokens_.take("->") || tokens_.take(".")) {
        const std::string_view name = tokens_.word();
        if (name.empty()) throw ValueFault{"expected the name of a member"};
        const bool is_length =
            (name == "size" || name == "len" || name == "length") && tokens_.take("()");
        if (tokens_.rest.starts_with('(')) throw ValueFault{"an expression cannot call a function"};
        value = node(is_length ? Kind::kLength : Kind::kMember, name, std::move(value));
      } else {
        return value;
      }
    }
  }

  Expression primary() {
    if (tokens_.take("(")) {
      Expression inner = expression();
      expect(")");
      return inner;
    }
    if (std::optional<Datum> literal = take_literal(tokens_))
      return {.constant = std::move(*literal)};
    if (auto named = take_source_name(tokens_, scope_)) return std::move(*named);
    if (auto named = take_wasm_name(tokens_, scope_)) return std::move(*named);
    const std::string_view name = tokens_.path();
    if (name.empty()) throw ValueFault{"expected a number or a name"};
    const std::string_view list = name.substr(name.starts_with('$'));
    if ((list == "local" || list == "global" || list == "stack") && tokens_.take("[")) {
      const Kind kind = list == "local"   ? Kind::kLocal
                        : list == "stack" ? Kind::kStack
                                          : Kind::kGlobal;
      return node(kind, {}, subscript());
    }
    if (tokens_.rest.starts_with('(')) throw ValueFault{"an expression cannot call a function"};
    const bool has_variables = scope_.block != nullptr && !name.starts_with('$');
    throw ValueFault{has_variables ? fmt::format("there is no variable {} here", name)
                                   : fmt::format("there is no local or global {}", name)};
  }

  Tokens tokens_;
  const CodeScope& scope_;
  int nesting_ = 0;
  int operators_ = 0;
};

}  // namespace

bool Expression::is_plain_wasm() const {
  return kind != Kind::kVariable && kind != Kind::kCast &&
         std::ranges::all_of(operands, &Expression::is_plain_wasm);
}

Result<Expression> take_expression(std::string_view& text, const CodeScope& scope) {
  return catching_faults([&] {
    Parser parser(text, scope);
    Expression expression = parser.expression();
    text = parser.rest();
    return expression;
  });
}

Result<Expression> parse_expression(std::string_view text, const CodeScope& scope) {
  Result<Expression> expression = take_expression(text, scope);
  if (!expression || text.empty()) return expression;
  return failure(text.starts_with('=') ? "a run cannot be changed: to compare, write =="
                                       : fmt::format("did not expect '{}'", text));
}

const dwarf::Type* parse_type(std::string_view text, const CodeScope& scope) {
  Tokens tokens{text};
  const dwarf::Type* type = take_type(tokens, scope);
  return tokens.at_end() ? type : nullptr;
}

}  // namespace borescope::replay
