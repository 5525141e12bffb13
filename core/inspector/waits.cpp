#include "core/inspector/waits.h"

#include <algorithm>
#include <ranges>

namespace borescope::inspector {
namespace {

using heap::EdgeKind;
using heap::NodeKind;
using Kind = record::PromiseKind;
using Link = record::PromiseLink;
using State = record::PromiseState;

bool is_record(const Object* object, std::string_view type) {
  constexpr std::string_view kPrefix = "system / ";
  return object && object->kind != NodeKind::kObject && object->name.starts_with(kPrefix) &&
         object->name.substr(kPrefix.size()) == type;
}

// The first thing that `object` points at and that is `wanted`.
const Object* find_in(const Object* object, const auto& wanted) {
  if (!object) return nullptr;
  for (const Snapshot::Reference& reference : object->references) {
    if (reference.kind != EdgeKind::kWeak && wanted(reference.to)) return reference.to;
  }
  return nullptr;
}

const Object* record_in(const Object* object, std::string_view type) {
  return find_in(object, [&](const Object* each) { return is_record(each, type); });
}

void set_owner(Wait& wait, Wait* owner, Link link) {
  wait.link = link;
  wait.owner = owner;
  if (owner) owner->owned.push_back(&wait);
}

}  // namespace

bool Wait::needs_resolver() const {
  return kind == Kind::kMade && state == State::kPending &&
         std::ranges::all_of(owned, [](const Wait* each) { return each->link == Link::kExecutor; });
}

Waits::Waits(const Snapshot& heap, bool is_drained) : heap_(heap) {
  std::vector<const Object*> generators;
  std::vector<const Object*> jobs;
  for (const Object& object : heap.objects()) {
    if (object.kind != NodeKind::kObject) {
      if (is_record(&object, "SourceTextModule")) modules_.push_back(&object);
      if (object.name.starts_with("system / Promise") && object.name.ends_with("JobTask")) {
        jobs.push_back(&object);
      }
    } else if (is_generator(&object)) {
      generators.push_back(&object);
    } else {
      for (const Object* next = first_reaction(&object); next && explained_.insert(next).second;) {
        const Reaction reaction = read_reaction(*next);
        add_reaction(promise(&object), reaction);
        next = reaction.next;
      }
    }
  }
  has_microtasks = !jobs.empty();
  for (const Object* job : jobs) note_queued(*job, is_drained);
  for (const Object* generator : generators) {
    if (!calls_.contains(generator) && !promises_of_call(*generator).empty()) {
      unexplained.push_back(generator);
    }
  }
}

bool Waits::is_promise(const Object* object) const {
  constexpr int kMaxSubclasses = 8;
  if (object->kind != NodeKind::kObject) return false;
  for (int depth = 0; object && depth < kMaxSubclasses; ++depth) {
    if (object->name == "Promise") return true;
    object = heap_.field(object, "__proto__");
  }
  return false;
}

bool Waits::is_generator(const Object* object) const {
  const Object* registers = heap_.field(object, "parameters_and_registers");
  return registers && registers->kind != NodeKind::kObject && heap_.field(object, "function");
}

const Object* Waits::first_reaction(const Object* promise) const {
  const Object* first = heap_.field(promise, "reactions_or_result");
  return is_record(first, "PromiseReaction") ? first : nullptr;
}

Waits::Reaction Waits::read_reaction(const Object& node) const {
  Reaction reaction{&node};
  std::uint32_t last_handler = 0;
  for (const auto& [_, to, index, kind] : node.references) {
    const Object* derived = to;
    if (is_record(to, "PromiseCapability")) {
      derived = find_in(to, [&](const Object* each) { return is_promise(each); });
    }
    if (is_record(to, "PromiseReaction")) {
      reaction.next = to;
    } else if (to->kind == NodeKind::kClosure || is_generator(to)) {
      reaction.handlers.push_back(to);
      last_handler = index;
    } else if (derived && is_promise(derived)) {
      reaction.derived = derived;
      // The handler of fulfilment lies between that of rejection and the promise.
      reaction.only_catches =
          kind == EdgeKind::kHidden && reaction.handlers.size() == 1 && last_handler + 2 == index;
    }
  }
  return reaction;
}

const Object* Waits::generator_resumed_by(const Object* handler) const {
  if (is_generator(handler)) return handler;
  if (handler->kind != NodeKind::kClosure || !heap_.is_builtin(*handler)) return nullptr;
  const Object* extension = heap_.field(heap_.field(handler, "context"), "extension");
  return is_generator(extension) ? extension : nullptr;
}

// An async function has one. An async generator has one for each request, oldest first.
std::vector<const Object*> Waits::promises_of_call(const Object& generator) const {
  constexpr std::size_t kMaxRequests = 100'000;
  std::vector<const Object*> promises;
  for (const Object* holder = &generator; holder && promises.size() < kMaxRequests;
       holder = record_in(holder, "AsyncGeneratorRequest")) {
    for (const Snapshot::Reference& reference : holder->references | std::views::reverse) {
      const bool is_own = reference.kind == EdgeKind::kHidden || heap_.key(reference) == "promise";
      if (!is_own || !is_promise(reference.to)) continue;
      promises.push_back(reference.to);
      break;
    }
  }
  return promises;
}

bool Waits::is_resolver(const Object* function) const {
  return function->kind == NodeKind::kClosure &&
         heap_.runs_builtin(*function, "PromiseCapabilityDefault");
}

// Null once that has settled, as far as the heap shows it.
const Object* Waits::promise_settled_by(const Object* builtin) const {
  const Object* context = heap_.field(builtin, "context");
  const Object* capability = record_in(context, "PromiseCapability");
  const Object* promise = find_in(capability ? capability : context,
                                  [&](const Object* each) { return is_promise(each); });
  const bool has_result = heap_.field(promise, "reactions_or_result") && !first_reaction(promise);
  return has_result ? nullptr : promise;
}

Wait& Waits::promise(const Object* node) {
  Wait*& known = promises_[node];
  if (!known) known = &all.emplace_back(node);
  return *known;
}

Wait& Waits::add_link(const Object* node, Wait& parent) {
  Wait& link = node && is_promise(node) ? promise(node) : all.emplace_back(node);
  link.kind = Kind::kThen;
  link.parent = &parent;
  parent.is_awaited = true;
  return link;
}

void Waits::add_reaction(Wait& parent, const Reaction& reaction) {
  if (reaction.handlers.empty()) {
    if (!reaction.derived) return;
    // This is how V8 has one promise follow another, when no hook can see the difference.
    promise(reaction.derived).state = State::kAdopted;
    set_owner(add_link(reaction.node, parent), &promise(reaction.derived), Link::kAdoption);
    return;
  }
  const Object* handler = reaction.handlers.back();
  if (const Object* generator = generator_resumed_by(handler)) {
    add_await(add_link(reaction.node, parent), *generator);
    return;
  }
  Wait& then = add_link(reaction.derived ? reaction.derived : reaction.node, parent);
  if (reaction.only_catches) then.builtin = record::Builtin::kCatch;
  if (heap_.is_builtin(*handler)) return add_builtin_handler(then, reaction, handler);
  while (const Object* target = heap_.field(handler, "bound_function")) handler = target;
  add_own_handler(then, handler);
  if (then.link == Link::kNone && is_resolver(reaction.handlers[0])) {
    const Object* rejected = promise_settled_by(reaction.handlers[0]);
    set_owner(then, rejected ? &promise(rejected) : nullptr, Link::kExecutor);
  }
}

void Waits::add_builtin_handler(Wait& then, const Reaction& reaction, const Object* handler) {
  if (heap_.runs_builtin(*handler, "Finally")) {
    then.builtin = record::Builtin::kFinally;
    then.function = find_in(heap_.field(handler, "context"),
                            [&](const Object* each) { return heap_.start_of(*each).has_value(); });
    return;
  }
  const bool counts = heap_.runs_builtin(*reaction.handlers[0], "ElementClosure") ||
                      heap_.runs_builtin(*handler, "ElementClosure");
  if (!counts && !is_resolver(handler)) return;
  const Object* settled = promise_settled_by(handler);
  // Whoever waited for a race has moved on.
  if (!counts && !first_reaction(settled)) settled = nullptr;
  Wait* owner = settled ? &promise(settled) : nullptr;
  set_owner(then, owner, counts || reaction.handlers.size() == 2 ? Link::kMember : Link::kExecutor);
  if (!owner || then.link != Link::kMember || !is_resolver(handler)) return;
  owner->builtin = counts ? record::Builtin::kAny : record::Builtin::kRace;
}

// A handler that has a resolver in scope is probably there to call it. If it has a generator
// too, it is what a compiler made of an `await`.
void Waits::add_own_handler(Wait& then, const Object* handler) {
  constexpr int kNearScopes = 2;
  then.function = handler;
  const Object* resolver = nullptr;
  const Object* generator = nullptr;
  const Object* scope = heap_.field(handler, "context");
  for (int depth = 0; scope && depth < kNearScopes; ++depth) {
    const Object* outer = heap_.field(scope, "previous");
    if (!outer || outer->name.starts_with("system / NativeContext")) break;
    for (const Snapshot::Reference& variable : scope->references) {
      if (variable.kind != EdgeKind::kVariable) continue;
      if (!resolver && is_resolver(variable.to)) resolver = variable.to;
      if (!generator && is_generator(variable.to)) generator = variable.to;
    }
    scope = outer;
  }
  const Object* settled = resolver ? promise_settled_by(resolver) : nullptr;
  if (!settled || settled == then.parent->node) return;
  Wait& owner = promise(settled);
  if (!generator || !promises_of_call(*generator).empty()) {
    return set_owner(then, &owner, Link::kExecutor);
  }
  owner.kind = Kind::kAsync;
  then.kind = Kind::kAwait;
  then.generator = generator;
  owner.function = then.function = heap_.field(generator, "function");
  set_owner(then, &owner, Link::kAwait);
}

Wait* Waits::add_call(const Object& generator) {
  const std::vector<const Object*> promises = promises_of_call(generator);
  Wait*& call = calls_[&generator];
  if (call || promises.empty()) return call;
  call = &promise(promises[0]);
  call->kind = Kind::kAsync;
  call->function = heap_.field(&generator, "function");
  // A generator serves one request at a time.
  for (const Object* queued : promises | std::views::drop(1)) {
    set_owner(add_link(nullptr, *call), &promise(queued), Link::kAdoption);
  }
  return call;
}

Wait& Waits::add_await(Wait& wait, const Object& generator) {
  wait.kind = Kind::kAwait;
  wait.generator = &generator;
  wait.function = heap_.field(&generator, "function");
  set_owner(wait, add_call(generator), Link::kAwait);
  return wait;
}

Wait& Waits::add_abandoned(const Object& generator) {
  Wait& awaited = all.emplace_back();
  awaited.collected = true;
  return add_await(add_link(nullptr, awaited), generator);
}

void Waits::add_running(const Object& generator) {
  if (Wait* call = add_call(generator)) call->state = State::kRunning;
}

void Waits::note_queued(const Object& job, bool is_stranded) {
  for (const Snapshot::Reference& reference : job.references) {
    const Object* generator = generator_resumed_by(reference.to);
    if (generator && is_stranded) {
      add_await(all.emplace_back(), *generator);
    } else if (generator) {
      add_running(*generator);
    }
    const auto about_to_move = promises_.find(reference.to);
    if (about_to_move != promises_.end() && about_to_move->second->needs_resolver()) {
      about_to_move->second->state = is_stranded ? State::kAdopted : State::kRunning;
    }
  }
}

// The evaluation of a module waits for each module that it imports, however indirectly.
void Waits::link_modules() {
  std::unordered_map<const Object*, Wait*> waiting;
  for (const Object* module : modules_) {
    const auto call = calls_.find(find_in(module, [&](auto* each) { return is_generator(each); }));
    if (call == calls_.end() || !call->second) continue;
    (waiting[module] = call->second)->kind = Kind::kModule;
  }
  for (const Object* module : modules_) {
    const auto evaluation =
        promises_.find(find_in(module, [&](auto* each) { return is_promise(each); }));
    if (evaluation == promises_.end()) continue;
    evaluation->second->kind = Kind::kNative;
    std::unordered_set<const Object*> seen = {module};
    for (std::vector<const Object*> next = {module}; !next.empty();) {
      const Object* imported = next.back();
      next.pop_back();
      if (waiting.contains(imported)) {
        set_owner(add_link(nullptr, *waiting[imported]), evaluation->second, Link::kAdoption);
        continue;
      }
      for (const Snapshot::Reference& list : imported->references) {
        if (list.to->kind != NodeKind::kArray) continue;
        for (const Snapshot::Reference& entry : list.to->references) {
          if (is_record(entry.to, "SourceTextModule") && seen.insert(entry.to).second) {
            next.push_back(entry.to);
          }
        }
      }
    }
  }
}

heap::Paths::Promises Waits::for_paths() const {
  heap::Paths::Promises ids;
  for (const auto& [node, _] : promises_) ids.pending.push_back(node->id);
  std::ranges::sort(ids.pending);
  std::vector<std::uint32_t>& hosts = ids.hosts.emplace();
  for (const auto& [wait, _] : held_by_the_host()) hosts.push_back(wait->node->id);
  return ids;
}

void Waits::classify(const heap::Paths& paths) {
  for (auto& [node, wait] : promises_) {
    if (wait->builtin != record::Builtin::kRace) continue;
    // `then(resolve, reject)` is how a race is run, and also how a promise is followed.
    const bool has_rival = paths.is_reached_from_roots(node->id) && wait->kind == Kind::kMade;
    if (!has_rival && std::ranges::count(wait->owned, Link::kMember, &Wait::link) > 1) continue;
    wait->builtin = record::Builtin::kOther;
    if (!has_rival) wait->state = State::kAdopted;
    for (Wait* member : wait->owned) {
      if (member->link == Link::kMember)
        member->link = has_rival ? Link::kExecutor : Link::kAdoption;
    }
  }
  mark_native_promises(paths);
}

// C++ settles a promise with no resolver, so that having none does not make it a dropped one.
void Waits::mark_native_promises(const heap::Paths& paths) {
  for (const auto& [wait, builtin] : held_by_the_host()) {
    if (!wait->needs_resolver() || paths.has_resolver(wait->node->id)) continue;
    wait->kind = Kind::kNative;
    wait->builtin = builtin;
  }
}

std::vector<std::pair<Wait*, record::Builtin>> Waits::held_by_the_host() const {
  std::vector<std::pair<Wait*, record::Builtin>> waits;
  const auto mark = [&](const Object* holder, record::Builtin builtin) {
    for (const Snapshot::Reference& reference : holder->references) {
      const auto held = promises_.find(reference.to);
      if (held != promises_.end() && held->second->needs_resolver())
        waits.emplace_back(held->second, builtin);
    }
  };
  for (const Object& object : heap_.objects()) {
    if (object.name.starts_with("system / NativeContext")) {
      const Object* waiters = heap_.field(&object, "atomics_waitasync_promises");
      if (waiters) mark(waiters, record::Builtin::kWaitAsync);
    } else if (object.kind == NodeKind::kSynthetic ||
               (object.kind == NodeKind::kNative && !object.name.starts_with("system / ")) ||
               (object.kind == NodeKind::kObject && heap_.field(&object, "javascript_to_native"))) {
      mark(&object, record::Builtin::kOther);
    }
  }
  return waits;
}

}  // namespace borescope::inspector
