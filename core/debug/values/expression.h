#pragma once

#include "core/debug/values/datum.h"
#include "core/replay/symbols.h"

namespace borescope::replay {

// A place in the code, which decides what names mean.
struct CodeScope {
  // Of a step of the module.
  static CodeScope at(const ModuleSymbols& module, std::uint32_t offset);

  // Innermost first, parameters too, as far as the function or the inlined call.
  std::vector<const dwarf::Variable*> variables() const;
  // "$lhs" or "local[0]"; "$sp" or "global[0]".
  std::string local_name(std::uint32_t index) const;
  std::string global_name(std::uint32_t index) const;

  const ModuleSymbols* module = nullptr;
  std::optional<std::uint32_t> function;  // Empty in the host, and once the run has ended.
  const dwarf::Block* block = nullptr;
  std::optional<Datum> watched;  // What `$_` stands for.
};

// An expression in the manner of C, with its names looked up. It can be evaluated at any step that
// runs the code that it was parsed for.
struct Expression {
  enum class Kind : std::uint8_t {
    kConstant,
    kVariable,
    kLocal,  // These three take their index from the first operand.
    kGlobal,
    kStack,
    kMember,  // `text` is its name.
    kIndex,
    kLength,
    kCast,
    kSizeOf,
    kUnary,  // `text` is the operator.
    kBinary,
    kChoice,
  };

  // Whether it names nothing of the source language.
  bool is_plain_wasm() const;

  Kind kind = Kind::kConstant;
  std::string text;
  std::vector<Expression> operands;
  Datum constant;  // Of a cast, only the type.
  const dwarf::Variable* variable = nullptr;
};

// Takes an expression from the start of `text`, and leaves what follows.
Result<Expression> take_expression(std::string_view& text, const CodeScope& scope);
Result<Expression> parse_expression(std::string_view text, const CodeScope& scope);
// Null unless all of `text` names a type.
const dwarf::Type* parse_type(std::string_view text, const CodeScope& scope);

}  // namespace borescope::replay
