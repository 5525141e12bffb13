#include "core/inspector/scopes.h"

#include <algorithm>

namespace borescope::inspector {
namespace {

using heap::EdgeKind;
using Kind = record::PromiseKind;

// Calls `enter` on a wait and, for as long as that returns true, on what each waits for.
void descend(Wait* start, const auto& enter) {
  for (std::vector<Wait*> next = {start}; !next.empty();) {
    Wait* wait = next.back();
    next.pop_back();
    if (!wait || !enter(*wait)) continue;
    next.push_back(wait->parent);
    next.append_range(wait->owned);
  }
}

class ScopeFinder {
 public:
  ScopeFinder(const Snapshot& heap, const std::vector<Scope>& scopes) : heap_(heap) {
    for (const Scope& scope : scopes) {
      for (const std::uint32_t object : scope.objects) scope_of_object_[object] = scope.id;
    }
  }

  // A call works for the scope that one of its variables holds, itself or as in `reply.raw`.
  std::uint64_t scope_of(const Wait& wait) const {
    if (scope_of_object_.empty() || (!wait.generator && wait.kind != Kind::kThen)) return 0;
    const std::vector<const Object*> variables = variables_of(wait);
    for (const Object* variable : variables) {
      if (const std::uint64_t scope = find(variable)) return scope;
    }
    for (const Object* variable : variables) {
      if (variable->kind != heap::NodeKind::kObject) continue;
      for (const auto& property : variable->references | std::views::take(kMaxProperties)) {
        if (property.kind == EdgeKind::kProperty && find(property.to)) return find(property.to);
      }
    }
    return 0;
  }

 private:
  static constexpr std::size_t kMaxProperties = 100;

  std::uint64_t find(const Object* object) const {
    const auto found = scope_of_object_.find(object->id);
    return found == scope_of_object_.end() ? 0 : found->second;
  }

  std::vector<const Object*> variables_of(const Wait& wait) const {
    std::vector<const Object*> variables;
    if (const Object* self = heap_.field(wait.generator, "receiver")) variables.push_back(self);
    if (const Object* registers = heap_.field(wait.generator, "parameters_and_registers")) {
      for (const Snapshot::Reference& slot : registers->references) variables.push_back(slot.to);
    }
    const Object* scope = heap_.field(wait.generator ? wait.generator : wait.function, "context");
    for (; scope; scope = heap_.field(scope, "previous")) {
      for (const Snapshot::Reference& variable : scope->references) {
        if (variable.kind != EdgeKind::kVariable) continue;
        if (heap_.is_module_variable(Snapshot::as_edge(variable))) return variables;
        variables.push_back(variable.to);
      }
    }
    return variables;
  }

  const Snapshot& heap_;
  std::unordered_map<std::uint32_t, std::uint64_t> scope_of_object_;
};

// Waiters come first. A cycle that nothing else waits for is entered anywhere.
std::vector<Wait*> waiters_first(Waits& waits) {
  std::vector<Wait*> order;
  std::unordered_set<const Wait*> seen;
  const auto enter = [&](Wait& wait) {
    return seen.insert(&wait).second && order.emplace_back(&wait);
  };
  for (Wait& wait : waits.all) {
    if (!wait.is_awaited && !wait.owner) descend(&wait, enter);
  }
  for (Wait& wait : waits.all) descend(&wait, enter);
  return order;
}

}  // namespace

std::vector<Scope> running_tests(const Snapshot& heap, const Waits& waits) {
  constexpr int kMaxNesting = 32;
  std::vector<const Object*> tests;
  std::unordered_set<const Object*> parents;
  for (const Wait& wait : waits.all) {
    const Object* test = heap.field(wait.generator, "receiver");
    if (!test || test->name != "Test" || wait.function->name != "run") continue;
    if (heap.field(test, "subtests")) tests.push_back(test);
    parents.insert(heap.field(test, "parent"));
  }
  std::vector<Scope> scopes;
  for (const Object* test : tests) {
    std::string name;
    const Object* part = test;
    for (int depth = 0; depth < kMaxNesting; ++depth, part = heap.field(part, "parent")) {
      const Object* own_name = heap.field(part, "name");
      if (!own_name || !heap.field(heap.field(part, "parent"), "subtests")) break;
      name = std::string(own_name->name) + (name.empty() ? "" : " > ") + name;
    }
    if (name.empty() || parents.contains(test)) continue;
    scopes.push_back({.kind = record::ScopeKind::kTest, .name = name, .objects = {test->id}});
  }
  return scopes;
}

std::vector<Wait*> arrange_waits(const Snapshot& heap, Waits& waits,
                                 const std::vector<Scope>& scopes,
                                 const std::function<bool(const Wait&)>& is_programs) {
  const std::vector<Wait*> order = waiters_first(waits);
  const ScopeFinder finder(heap, scopes);
  for (Wait* wait : order) {
    const std::uint64_t scope = wait->scope == 0 ? finder.scope_of(*wait) : 0;
    if (scope == 0) continue;
    const bool is_await = wait->kind == Kind::kAwait && wait->owner;
    descend(is_await && wait->owner->scope == 0 ? wait->owner : wait,
            [&](Wait& below) { return below.scope == 0 && (below.scope = scope) != 0; });
  }

  const auto is_call = [&](const Wait& wait) {
    return wait.kind == Kind::kAsync && is_programs(wait);
  };
  std::unordered_set<const Wait*> inner;
  for (Wait* wait : order) {
    if (wait->kind != Kind::kModule && !is_call(*wait)) continue;
    for (Wait* owned : wait->owned) {
      descend(owned, [&](Wait& below) { return inner.insert(&below).second; });
    }
  }
  std::unordered_set<const Wait*> accounted_for;
  for (const bool in_cycles : {false, true}) {
    for (Wait* wait : order) {
      const bool is_outermost = is_call(*wait) && (in_cycles || !inner.contains(wait));
      if (accounted_for.contains(wait) || (wait->kind != Kind::kModule && !is_outermost)) continue;
      wait->is_outermost_call = is_outermost && wait->scope == 0;
      descend(wait, [&](Wait& below) { return accounted_for.insert(&below).second; });
    }
  }
  return order;
}

}  // namespace borescope::inspector
