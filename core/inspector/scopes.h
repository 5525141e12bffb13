#pragma once

#include <functional>

#include "core/inspector/waits.h"

namespace borescope::inspector {

// An unanswered request, or a running test.
struct Scope {
  record::ScopeKind kind;
  std::string name;
  std::string text;
  std::optional<std::uint64_t> began;  // On the shared clock, if the probe noted it.
  std::vector<std::uint32_t> objects;  // The ids of those that a call on its behalf would hold.
  std::uint64_t id = 0;
};

// The tests that Node's own runner is in the middle of.
std::vector<Scope> running_tests(const Snapshot& heap, const Waits& waits);

// Gives each wait its scope, and marks the calls of the program's for which no other call, module
// or scope waits. Returns all the waits, with each waiter ahead of what it waits for.
std::vector<Wait*> arrange_waits(const Snapshot& heap, Waits& waits,
                                 const std::vector<Scope>& scopes,
                                 const std::function<bool(const Wait&)>& is_programs);

}  // namespace borescope::inspector
