#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/record/facts.h"

namespace borescope::probe {

// Tells V8's built-in functions apart by their return addresses. Stack traces leave them out, and
// a wrapper would miss those of other contexts, so each is called once to learn its addresses.
class BuiltinCalls {
 public:
  using Addresses = std::span<void* const>;  // In builtins, innermost first.

  void learn(record::Builtin builtin, Addresses addresses) {
    known_.push_back({builtin, {addresses.begin(), addresses.end()}});
  }

  // The longest match counts, since one builtin may call another.
  record::Builtin identify(Addresses addresses) const {
    const Known* best = nullptr;
    for (const Known& known : known_) {
      const bool matches =
          known.addresses.size() <= addresses.size() &&
          std::equal(known.addresses.begin(), known.addresses.end(), addresses.begin());
      if (matches && (!best || known.addresses.size() > best->addresses.size())) best = &known;
    }
    return best ? best->builtin : record::Builtin::kOther;
  }

  // False unless each was seen, and none looks like another.
  bool tells_all_apart() const {
    return !known_.empty() && std::all_of(known_.begin(), known_.end(), [&](const Known& known) {
      return !known.addresses.empty() && identify(known.addresses) == known.builtin;
    });
  }

 private:
  struct Known {
    record::Builtin builtin;
    std::vector<void*> addresses;
  };

  std::vector<Known> known_;
};

}  // namespace borescope::probe
