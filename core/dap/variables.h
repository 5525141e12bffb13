#pragma once

#include <deque>

#include "core/dap/arguments.h"
#include "core/debug/session.h"

namespace borescope::dap {

// The trees of values that the editor unfolds. A reference lasts until the run moves.
class Variables {
 public:
  // The answers to `scopes`, `variables` and `evaluate`.
  Json scopes(const replay::Scope& scope);
  Json children(const Arguments& arguments);
  Json result(const replay::Scope& scope, const std::string& expression,
              const Arguments& arguments);

  // The child of that name, with the scope that it was read in.
  std::pair<replay::Scope, replay::Datum> find(const Arguments& arguments) const;
  void forget();

 private:
  struct Parent {
    replay::Scope scope;
    replay::Parts parts;
    std::optional<std::string> expression;  // Empty text for a scope, whose names stand alone.
    bool is_indexed = false;
  };

  const Parent& parent_of(const Arguments& arguments) const;
  std::uint64_t add(Parent parent);
  Json describe(const replay::Scope& scope, const replay::Datum& datum,
                const std::optional<std::string>& expression, const replay::TextStyle& style);

  std::deque<Parent> parents_;
  std::uint64_t first_reference_ = 1;
};

}  // namespace borescope::dap
