#include "probes/v8/promise_tracker.h"

#include <unordered_set>
#include <utility>

namespace borescope::probe {

using Kind = Tracked::Kind;
using Link = Tracked::Link;
using State = Tracked::State;

PromiseTracker::PromiseTracker(v8::Isolate* isolate, std::uint64_t isolate_id, const Host& host,
                               bool write_all)
    : stacks(isolate, host),
      table(isolate, isolate_id),
      notes(isolate, isolate_id, stacks),
      isolate_(isolate),
      write_all_(write_all) {}

void PromiseTracker::on_init(v8::Local<v8::Promise> promise, v8::Local<v8::Value> parent_value) {
  ++promises_made;
  last_await_ = {};
  if (table.is_crowded() && !being_read) table.fold(promises_in_use());
  if (parent_value->IsUndefined()) {
    check_resolved();
    const StackTable::Capture capture = stacks.capture();
    if (capture.caller == StackTable::Caller::kScript && !capture.stack->frames.empty()) {
      add_async_call(promise, capture.stack);
    } else {
      add_made(promise, capture);
    }
    return;
  }

  const auto parent_promise = parent_value.As<v8::Promise>();
  Tracked* parent = table.find(parent_promise);
  if (parent && parent->wraps_awaited_value) {
    Tracked& wait = add(promise, parent->stack, Kind::kAwait);
    wait.set_parent(parent);
    wait.set_owner(parent->owner, Link::kAwait);
    parent->set_owner({}, Link::kNone);
    check_resolved();
    return;
  }
  const StackTable::Capture capture = stacks.capture();
  if (!parent && parent_promise->State() == v8::Promise::kPending) {
    // It was made before the probe attached.
    parent = &add(parent_promise, capture.stack, Kind::kNative);
  }
  const TrackedRef waited_for = parent;
  check_resolved();
  if (capture.caller == StackTable::Caller::kScript) {
    add_await(promise, waited_for, capture.stack);
  } else {
    add_then(promise, waited_for, capture.stack);
  }
}

Tracked& PromiseTracker::add(v8::Local<v8::Promise> promise, Stack* stack, Kind kind) {
  Tracked& tracked = table.add(promise, stack);
  tracked.set_kind(kind);
  tracked.epoch = epoch_;
  (*tracked.slot)[Tracked::Field::kScope] = tracked.scope = scope;
  return tracked;
}

void PromiseTracker::add_made(v8::Local<v8::Promise> promise, StackTable::Capture capture) {
  const bool native = capture.caller == StackTable::Caller::kNative;
  Tracked& made = add(promise, capture.stack, native ? Kind::kNative : Kind::kMade);
  if (capture.stack->frames.empty()) return;
  if (Tracked* enclosing = enclosing_builtin(*capture.stack)) {
    made.set_owner(enclosing, Link::kNested);
  }
  mark_if_top_level(made);
  if (native) {
    last_natives_[made.id % std::size(last_natives_)] = &made;
    return;
  }
  CallPath& site = *capture.stack->paths[0];
  site.made_before = std::exchange(site.last_made, &made);
  last_made_ = &made;
}

void PromiseTracker::add_async_call(v8::Local<v8::Promise> promise, Stack* stack) {
  // A module is entered while it is linked, and then rests without an await until it is evaluated.
  if (stack->frames[0]->starts_script) {
    stack->frames[0]->script->module = &add(promise, stack, Kind::kModule);
    return;
  }
  Tracked& call = add(promise, stack, Kind::kAsync);
  if (Tracked* enclosing = enclosing_builtin(*stack)) call.set_owner(enclosing, Link::kExecutor);
  mark_if_top_level(call);
  async_calls_.emplace_back(&call);
}

void PromiseTracker::add_await(v8::Local<v8::Promise> promise, TrackedRef parent, Stack* stack) {
  Tracked& wait = add(promise, stack, Kind::kAwait);
  wait.set_parent(parent);
  wait.set_owner(suspending_function(*stack), Link::kAwait);
  if (!reactions_.empty() && reactions_.back().module.id() == wait.owner.id()) {
    reactions_.back().module = {};
  }
  last_await_ = &wait;
}

// The promise of the async function, generator or module that awaits at the top of `stack`.
TrackedRef PromiseTracker::suspending_function(const Stack& stack) {
  if (stack.frames.empty()) return {};
  const Site& here = *stack.frames[0];
  const auto caller_of = [](const Stack& of) {
    return of.frames.size() > 1 ? of.frames[1] : nullptr;
  };
  const std::size_t floor = reactions_.empty() ? 0 : reactions_.back().outer_calls;
  for (std::size_t index = async_calls_.size(); index-- > floor;) {
    Tracked* call = async_calls_[index].get();
    if (call && call->stack->frames[0]->same_function(here) &&
        caller_of(*call->stack) == caller_of(stack)) {
      async_calls_.resize(index);
      return call;
    }
  }
  if (caller_of(stack) && stack.paths[1]->last_made.get()) return stack.paths[1]->last_made;
  const Tracked* resumed = running_reaction();
  if (resumed && resumed->kind == Kind::kAwait && !resumed->stack->frames.empty() &&
      resumed->stack->frames[0]->same_function(here)) {
    return resumed->owner;
  }
  return here.function == 0 ? here.script->module : TrackedRef();
}

void PromiseTracker::add_then(v8::Local<v8::Promise> promise, TrackedRef parent, Stack* stack) {
  Tracked& derived = add(promise, stack, Kind::kThen);
  derived.set_parent(parent);
  CallPath* site = stack->paths.empty() ? nullptr : stack->paths[0];
  // Promise.all and its kin wrap each input that is no promise, at their own site.
  if (site && parent.id() != 0 && site->last_made.id() == parent.id()) {
    site->last_made = site->made_before;
  }
  Tracked* reaction = running_reaction();
  if (site && site->last_made.get()) {
    derived.set_owner(site->last_made, Link::kMember);
  } else if (Tracked* enclosing = enclosing_builtin(*stack)) {
    // In a recursion, the latest promise from that place is the callee's.
    derived.set_owner(enclosing == parent.get() ? enclosing->owner : enclosing, Link::kExecutor);
  } else if (reaction && reaction->state == State::kAdopted) {
    derived.set_owner(reaction, Link::kAdoption);
  } else if (reaction && reaction->link == Link::kExecutor && reaction->kind == Kind::kThen) {
    // A reaction that an executor set up goes on working for it, as a compiled `await` does.
    derived.set_owner(reaction->owner, Link::kExecutor);
  } else {
    mark_if_top_level(derived);
  }
}

Tracked* PromiseTracker::running_reaction() const {
  return reactions_.empty() ? nullptr : reactions_.back().promise.get();
}

Tracked* PromiseTracker::enclosing_builtin(const Stack& stack) {
  for (std::size_t index = 1; index < stack.frames.size(); ++index) {
    if (Tracked* made = stack.paths[index]->last_made.get()) return made;
  }
  return nullptr;
}

void PromiseTracker::mark_if_top_level(Tracked& tracked) {
  if (!async_calls_.empty() || tracked.link != Link::kNone) return;
  const Site* top_level = tracked.stack->top_level;
  const Tracked* reaction = running_reaction();
  const Tracked* resumed = reaction ? reaction->owner.get() : nullptr;
  if (!top_level && (reaction ? resumed && resumed->kind == Kind::kModule : in_host_script)) {
    for (const Site* frame : tracked.stack->frames) {
      if (!frame->script->is_runtime()) top_level = frame;
    }
    if (top_level && top_level->function != 0) return;
  }
  if (!top_level) return;
  tracked.top_level = true;
  (*tracked.slot)[Tracked::Field::kTopLevel] = top_level->id;
}

void PromiseTracker::on_resolve(v8::Local<v8::Promise> promise) {
  Tracked* tracked = table.find(promise);
  const bool just_awaited = tracked && std::exchange(last_await_, {}).get() == tracked;
  const TrackedRef resolved = tracked;
  check_resolved();
  if (!resolved.get()) return;
  if (just_awaited) {
    // `await value` makes a promise for the value, and names the function's own as its parent.
    tracked->wraps_awaited_value = true;
    tracked->set_kind(Kind::kMade);
    const Tracked* guessed = tracked->owner.get();
    if (tracked->parent.get() && !(guessed && guessed->kind == Kind::kModule)) {
      tracked->set_owner(tracked->parent, Link::kAwait);
    }
    tracked->set_parent({});
  } else if (tracked->state != State::kAdopted) {
    // From here on, rounds count the calls of a thenable's `then`.
    (*tracked->slot)[Tracked::Field::kRounds] = tracked->rounds = 0;
  } else {
    // A thenable that keeps passing on thenables would otherwise cost a note each time.
    if (tracked->rounds >= 64 && (tracked->rounds & (tracked->rounds - 1)) == 0) {
      notes.about(*tracked, {.what = record::NoteKind::kResolvedAgain,
                             .stack = stacks.capture().stack->id,
                             .count = tracked->rounds / 2});
    }
  }
  if (!async_calls_.empty() && async_calls_.back().get() == tracked) async_calls_.pop_back();
  tracked->set_state(State::kResolving);
  resolving_ = tracked;
}

void PromiseTracker::check_resolved() {
  if (Tracked* tracked = std::exchange(resolving_, {}).get()) check_state(*tracked);
}

void PromiseTracker::check_state(Tracked& tracked) {
  const v8::HandleScope handles(isolate_);
  const v8::Local<v8::Promise> promise = tracked.handle.Get(isolate_);
  if (promise.IsEmpty() && tracked.state != State::kResolving) {
    (*tracked.slot)[Tracked::Field::kCollected] = 1;
    return;
  }
  const auto state = promise.IsEmpty() ? v8::Promise::kFulfilled : promise->State();
  if (state == v8::Promise::kPending) {
    if (tracked.state == State::kResolving) tracked.set_state(State::kAdopted);
    return;
  }
  tracked.set_state(state == v8::Promise::kRejected ? State::kRejected : State::kFulfilled);
  if (state == v8::Promise::kRejected) notes.rejected(tracked, promise->Result());
  const bool outlived_a_drain = tracked.epoch != epoch_;
  if (tracked.kind == Kind::kAsync || (tracked.kind == Kind::kThen && tracked.top_level) ||
      (tracked.kind == Kind::kMade && !tracked.wraps_awaited_value)) {
    notes.settled(tracked, outlived_a_drain ? record::now() : tracked.slot->start);
  }
  table.remove(tracked, write_all_ || outlived_a_drain);
}

void PromiseTracker::on_before(v8::Local<v8::Promise> promise) {
  ++reactions_run;
  last_await_ = {};
  check_resolved();
  Tracked* tracked = table.find(promise);
  reactions_.push_back({tracked, scope, async_calls_.size()});
  scope = tracked ? tracked->scope : 0;
  if (tracked && tracked->state == State::kAdopted) tracked->count_round();
  if (!tracked || tracked->state != State::kPending) return;
  tracked->set_state(State::kRunning);
  Tracked* resumed = tracked->link == Link::kMember ? nullptr : tracked->owner.get();
  if (resumed && resumed->state == State::kPending) resumed->count_round();
  if (resumed && resumed->kind == Kind::kModule) reactions_.back().module = resumed;
}

void PromiseTracker::on_after() {
  last_await_ = {};
  check_resolved();
  if (reactions_.empty()) return;
  const Reaction finished = reactions_.back();
  reactions_.pop_back();
  scope = finished.outer_scope;
  async_calls_.resize(std::min(async_calls_.size(), finished.outer_calls));
  if (Tracked* module = finished.module.get()) {
    // V8 settles another promise in its place.
    module->set_state(State::kFulfilled);
    table.remove(*module, /*on_timeline=*/true);
  }
  // Some reactions have a promise only for the hook's sake, and nothing resolves it.
  Tracked* tracked = finished.promise.get();
  if (tracked && tracked->state == State::kRunning) table.remove(*tracked, write_all_);
}

void PromiseTracker::on_boundary() {
  check_resolved();
  ++epoch_;
  last_made_ = {};
  constexpr std::size_t kMaxLaterCalls = 1000;
  table.sweep_if_grown([&, later_calls = std::size_t{0}](const Tracked& tracked) mutable {
    return tracked.top_level || tracked.kind == Kind::kModule ||
           open_roots.contains(tracked.scope) ||
           (is_programs_own_call(tracked) && ++later_calls <= kMaxLaterCalls);
  });
}

bool PromiseTracker::is_programs_own_call(const Tracked& tracked) {
  return tracked.scope == 0 && tracked.kind != Kind::kMade && tracked.stack->has_program_frame &&
         tracked.stack->frames[0]->script->author == Host::Author::kProgram;
}

std::vector<TrackedRef> PromiseTracker::promises_in_use() const {
  std::vector<TrackedRef> used = async_calls_;
  for (const Reaction& reaction : reactions_) used.push_back(reaction.promise);
  return used;
}

void PromiseTracker::refresh() {
  check_resolved();
  if (table.has_crowds()) table.regroup(promises_in_use());
  table.for_each([&](Tracked& tracked) { check_state(tracked); });
}

void PromiseTracker::forget_resting_modules() {
  std::unordered_set<std::uint64_t> waiting;
  table.for_each([&](const Tracked& tracked) {
    const Tracked* owner = tracked.owner.get();
    if (owner && owner->kind == Kind::kModule) waiting.insert(owner->id);
  });
  table.for_each([&](Tracked& tracked) {
    if (tracked.kind == Kind::kModule && !waiting.contains(tracked.id))
      table.remove(tracked, false);
  });
}

Tracked* PromiseTracker::being_set_up() {
  if (last_made_.id() == 0) return nullptr;
  check_resolved();
  const Stack& stack = *stacks.capture().stack;
  // What a runtime wires up inside its own objects says nothing about the program's promise.
  for (const Site* frame : stack.frames) {
    if (!frame->script->is_runtime()) break;
    if (!frame->adds_listeners) return nullptr;
  }
  if (Tracked* enclosing = enclosing_builtin(stack)) return enclosing;
  Tracked* made = last_made_.get();
  if (!made || made->state != State::kPending) return nullptr;
  for (const Site* frame : stack.frames) {
    if (frame->same_function(*made->stack->frames[0])) return made;
    if (!frame->script->is_runtime()) break;
  }
  return nullptr;
}

Tracked* PromiseTracker::mark_native(v8::Local<v8::Promise> promise, record::Builtin builtin) {
  Tracked* tracked = table.find(promise);
  if (!tracked) return nullptr;
  if (!async_calls_.empty() && async_calls_.back().get() == tracked) async_calls_.pop_back();
  tracked->set_kind(Kind::kNative);
  tracked->stack = &stacks.calling(*tracked->stack, builtin);
  (*tracked->slot)[Tracked::Field::kStack] = tracked->stack->id;
  // V8 makes more promises in the same call, for its own use.
  for (const TrackedRef made : last_natives_) {
    if (made.get() && made.id() > tracked->id) table.remove(*made.get(), /*on_timeline=*/false);
  }
  return tracked;
}

}  // namespace borescope::probe
